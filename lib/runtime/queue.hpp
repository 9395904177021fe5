#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "lib/runtime/buffer_pool.hpp"
#include "lib/runtime/hardware.hpp"

// Devices and queues live until the process ends, so that arrays with static lifetime can outlive anything.
namespace lazy::detail {

/// An in-order queue. Its buffers are pooled with it: queued work that used a buffer precedes whatever reuses it.
class queue {
public:
    struct driver_objects;

    /// A new queue on `device`. The driver's queue is made at the first use, unless `objects` brings one.
    static queue& make(hardware& device, std::unique_ptr<driver_objects> objects);
    static queue& make(hardware& device);
    /// Every queue so far.
    static std::vector<queue*> all();

    hardware& device() const { return device_; }
    buffer_pool& pool() { return pool_; }
    bool is_open() const { return is_open_; }
    driver_objects& driver();

    /// Copies to or from the host, after the work queued so far, and waits.
    void write(const storage& target, std::int64_t offset, std::span<const std::byte> bytes);
    void read(const storage& source, std::int64_t offset, std::span<std::byte> bytes);
    /// Queues setting the first `bytes`, a multiple of 4, to zero.
    void clear(const storage& target, std::int64_t bytes);
    /// Makes later work here wait for what `other`, on the same hardware, has queued so far.
    void follow(queue& other);
    /// Hands the queued work to the device.
    void flush();
    void finish();
    /// Called for each launch: waits now and then, so that queued commands cannot fill the host's memory.
    void limit_backlog();

private:
    queue(hardware& device, std::unique_ptr<driver_objects> objects);

    hardware& device_;
    buffer_pool pool_;
    std::unique_ptr<driver_objects> objects_;
    std::once_flag opened_;
    std::atomic<bool> is_open_{false};
    std::atomic<std::uint32_t> launches_{0};
    std::mutex batch_mutex_;
};

/// The queue of `current_device()`.
queue& current_queue();
/// Whether this process was forked after the driver had started, so that calling the driver would hang.
bool is_forked_child() noexcept;
/// Throws `device_error` if so.
void refuse_forked_child();
/// Notes that the driver has started, and arranges for queued work to finish before the process exits.
void note_driver_started();

}  // namespace lazy::detail
