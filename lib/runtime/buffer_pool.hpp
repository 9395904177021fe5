#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "lib/core/storage.hpp"

namespace lazy::detail {

/// Keeps freed buffers for reuse, because a fresh one costs a driver call and page faults. Before it makes a new one it
/// releases the longest unused, down to as much as has been in use at once. A loop that asks for them again earns room.
class buffer_pool {
public:
    explicit buffer_pool(queue& owner) : owner_(owner) {}

    /// Uninitialised memory. When there is no room, it calls `make_room` and tries again before throwing.
    /// The host can fill memory that is `on_host` without waiting for the device.
    std::shared_ptr<storage> allocate(std::int64_t bytes, bool on_host = false);
    /// The same for a caller that must not wait, and so has only the pools emptied.
    std::shared_ptr<storage> allocate_at_once(std::int64_t bytes, bool on_host = false);
    /// A buffer for memory that started on the host, beside a device with memory of its own.
    _cl_mem* buffer_for(const storage& memory);
    /// Releases what the pool holds.
    void trim() noexcept;

private:
    friend class storage;

    /// Where the device shares the host's memory it has `host`, and perhaps a buffer over that; else only a buffer.
    struct block {
        _cl_mem* buffer = nullptr;
        std::byte* host = nullptr;

        explicit operator bool() const { return buffer != nullptr || host != nullptr; }
    };
    struct idle_block {
        block memory;
        std::uint64_t serial;
    };
    /// The buffers of one capacity, oldest first.
    struct size_class {
        std::vector<idle_block> idle;
        /// How many were released unused and not yet asked for again, and `evicted_` just after the last of them.
        std::int64_t missed = 0;
        std::int64_t evicted_at = 0;
    };

    block find_block(std::int64_t capacity, bool without_buffer);
    /// Empty if there is none, after making way for a new one.
    block take(std::int64_t capacity, bool without_buffer);
    block create(std::int64_t capacity);
    [[noreturn]] void refuse(std::int64_t bytes) const;
    void give_back(const storage& memory) noexcept;
    void release(block unwanted, std::int64_t capacity) noexcept;
    // These two need `mutex_`.
    void note_use(std::int64_t capacity) noexcept;
    void shrink_to(std::int64_t bytes) noexcept;

    queue& owner_;
    std::mutex mutex_;
    std::map<std::int64_t, size_class> sizes_;
    std::uint64_t returns_ = 0;
    // Capacities, in bytes. The last three count from the latest `trim`.
    std::int64_t pooled_ = 0;
    std::int64_t in_use_ = 0;
    std::int64_t peak_ = 0;
    std::int64_t evicted_ = 0;
    std::int64_t earned_ = 0;
};

/// Waits for every queue, so that the driver can free what has been released, and empties the pools.
void make_room();

}  // namespace lazy::detail
