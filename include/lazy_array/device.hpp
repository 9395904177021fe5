#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace lazy {

namespace detail {
class queue;
}

/// An OpenCL device with one queue of work. Copies refer to the same queue.
class device {
public:
    explicit device(detail::queue& queue) noexcept : queue_(&queue) {}

    std::string name() const;
    std::string platform() const;
    std::string driver_version() const;
    bool is_gpu() const;
    bool supports_float64() const;
    int compute_units() const;
    std::int64_t memory_bytes() const;
    std::int64_t largest_buffer_bytes() const;

    /// The same device with another queue. Arrays pass freely between the queues of one device.
    device new_queue() const;
    /// Waits for the work on this queue.
    void synchronize() const;

    detail::queue& internal() const noexcept { return *queue_; }
    friend bool operator==(const device&, const device&) = default;

private:
    detail::queue* queue_;
};

/// Every OpenCL device of every platform; empty if there is none.
std::vector<device> devices();
/// The device that "gpu", "cpu", an index into `devices()`, or part of a name selects. Throws `device_error`.
/// "host" is the device without a driver, whose work all runs on the host.
device find_device(std::string_view selector);
/// Where this thread's new arrays go: the innermost `device_scope`, else the device from `set_device`, else
/// `LAZY_ARRAY_DEVICE`, else the best GPU with float64, else the CPU. A device whose driver is refused is passed over.
device current_device();
/// Sets the default device of all threads. Existing arrays stay where they are.
void set_device(const device& chosen);
inline void set_device(std::string_view selector) { set_device(find_device(selector)); }

/// Makes a device, and its queue, current on this thread while it lives.
class device_scope {
public:
    explicit device_scope(const device& chosen) noexcept;
    device_scope(const device_scope&) = delete;
    device_scope& operator=(const device_scope&) = delete;
    ~device_scope();

private:
    detail::queue* outer_;
};

}  // namespace lazy
