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
#include "lib/runtime/event_wait.hpp"
#include "lib/runtime/hardware.hpp"
#include "lib/runtime/held_launches.hpp"
#include "lib/runtime/process_life.hpp"

// Devices and queues live until the process ends, so that arrays with static lifetime can outlive anything.
namespace lazy::detail {

/// An in-order queue. Its buffers are pooled with it: queued work that used a buffer precedes whatever reuses it.
/// Its waits may be `interrupted`.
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
    /// The driver's queue, with all the work so far in it.
    driver_objects& driver();
    /// The same without the launches that are held, for whoever queues nothing or comes before them.
    driver_objects& open();

    /// Copies to or from the host, after the work queued so far, and waits.
    void write(const storage& target, std::int64_t offset, std::span<const std::byte> bytes);
    void read(const storage& source, std::int64_t offset, std::span<std::byte> bytes);
    /// Reads the first few bytes of each into its equal share of `bytes`, with one wait for them all.
    void read_each(std::span<const storage* const> sources, std::span<std::byte> bytes);
    /// Queues a copy of what `bytes` holds now.
    void upload(_cl_mem* target, std::span<const std::byte> bytes);
    /// Queues setting the first `bytes`, a multiple of 4, to zero.
    void clear(const storage& target, std::int64_t bytes);
    /// Makes later work here wait for what `other`, on the same hardware, has queued so far.
    void follow(queue& other);
    /// Hands the queued work to the device.
    void flush();
    void finish();
    /// For a wait that cannot be interrupted and is about to follow: waits for the launches so far, in a way that can.
    void wait_interruptibly();
    /// Whether a wait was interrupted, and none has ended since.
    bool has_abandoned_work() const { return has_abandoned_work_; }

    /// Whoever has queued a command that touches an array's memory calls this,
    void note_command() { ++commands_; }
    /// so that this can tell whether there has been one since the last `finish`.
    bool is_busy() const { return commands_ != finished_commands_; }

    // The launches of a loop may be held, to be rolled into few. Any other use of the queue releases them first.

    /// Takes a launch, unless that is long and would have to wait alone. Nothing has been taken if it throws.
    bool try_to_hold(const launch_request& launch);
    bool holds_launches() const { return !held_.is_empty(); }
    /// Gives them to the driver. After a failure, those that it has not taken are still held.
    void release_launches();
    void add_roll(rolled_program roll) { held_.add_roll(std::move(roll)); }
    /// Counts the calls of `driver`, which tells whether one came between two launches.
    std::uint64_t uses() const { return uses_.load(std::memory_order_relaxed); }

    // Launches form batches, and the host stays within two of the device, so that commands cannot fill its memory.

    /// Each launch calls one of these. The first never waits, and leaves it to the caller to `catch_up`.
    void count_launch();
    void limit_backlog();
    /// Adds an estimate of a launch's work: bytes times operations. On a thread that can be interrupted, much work that
    /// nobody has flushed ends a batch too, so that little is left to do after an interruption.
    void add_work(double amount) { unflushed_work_.store(unflushed_work_ + amount, std::memory_order_relaxed); }
    bool is_behind() const;
    void catch_up();

private:
    friend class held_launches;

    queue(hardware& device, std::unique_ptr<driver_objects> objects);

    void hold_filling(std::span<_cl_mem* const> buffers, const filling_arguments& filled);
    /// These two go ahead of what is held.
    void start_upload(_cl_mem* target, std::span<const std::byte> bytes);
    void start_clearing(_cl_mem* target, std::size_t bytes);

    bool has_much_work() const;
    void end_batch_if_full();
    void end_batch();
    /// Whether a wait could be both interrupted and long.
    bool needs_interruptible_wait() const;
    /// Waits for a command that follows the first `launches`.
    void wait_for(_cl_event* command, std::uint32_t launches, staging_bytes staging = nullptr);
    /// Memory for a copy that can outlast its caller; or null, once it is safe to copy directly.
    staging_bytes staging_for(std::size_t size);

    hardware& device_;
    buffer_pool pool_;
    held_launches held_;
    std::unique_ptr<driver_objects> objects_;
    std::once_flag opened_;
    std::atomic<bool> is_open_{false};
    std::atomic<std::uint64_t> commands_{0};
    std::atomic<std::uint64_t> finished_commands_{0};
    std::atomic<std::uint64_t> uses_{0};
    std::atomic<std::uint32_t> launches_{0};
    std::atomic<std::uint32_t> batch_start_{0};
    std::atomic<std::uint32_t> finished_launches_{0};
    std::atomic<double> unflushed_work_{0};
    std::atomic<bool> has_overdue_batch_{false};
    std::atomic<bool> has_abandoned_work_{false};
    std::mutex batch_mutex_;
    std::mutex upload_mutex_;
};

/// Releases the held launches of every queue. A failure shows again at that queue's next use.
void release_all_launches();

/// The queue of `current_device()`.
queue& current_queue();

}  // namespace lazy::detail
