#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string>

#include "lib/core/device_traits.hpp"

namespace lazy::detail {

/// One device in one OpenCL context, or the host. Kernels and buffers are shared among its queues.
class hardware {
public:
    struct driver_objects;

    /// The context is made at the first use, unless `objects` brings one.
    explicit hardware(std::unique_ptr<driver_objects> objects);
    /// The host itself, which has no driver.
    hardware();
    ~hardware();

    /// The traits under the current schedule setting.
    device_traits traits() const;
    /// Throws as `require_usable` does.
    driver_objects& driver();

    /// Why this device is not used; empty if it is. The first call checks a driver that is not a tested one, and
    /// throws if that reaches no verdict.
    const std::string& refusal();
    /// Throws `device_error` with the refusal, if there is one.
    void require_usable();
    /// Lowers the size of work-groups. No evaluation may be under way on this device.
    void narrow_groups(int widest) { widest_group_ = widest; }

    std::string name, platform, driver_version;
    /// Everything about the device that a binary depends on.
    std::string identity;
    std::string build_options;
    bool is_gpu = false;
    bool is_host = false;
    /// Whether its buffers can lie in the host's memory.
    bool shares_memory = false;
    /// Whether it keeps subnormal floats; whether it rounds division, square root and fma correctly; and whether it
    /// gives every op the bits that the host does.
    bool has_subnormals = true;
    bool has_exact_division = true;
    bool has_hosts_math = true;
    std::int64_t memory_bytes = 0;
    std::int64_t largest_buffer = 0;
    /// The most work-items in one launch.
    std::uint64_t most_work_items = 0;
    /// Bytes in use and pooled.
    std::atomic<std::int64_t> allocated{0};

private:
    device_traits traits_;
    std::atomic<int> widest_group_;
    std::unique_ptr<driver_objects> objects_;
    std::once_flag opened_;
    std::mutex judging_;
    std::atomic<bool> is_judged_{false};
    std::string refusal_;
};

}  // namespace lazy::detail
