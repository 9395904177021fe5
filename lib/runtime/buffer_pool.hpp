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
    std::shared_ptr<storage> allocate(std::int64_t bytes);
    /// The same for a caller that must not wait, and so has only the pools emptied.
    std::shared_ptr<storage> allocate_at_once(std::int64_t bytes);
    /// Releases what the pool holds.
    void trim() noexcept;

private:
    friend class storage;

    struct idle_buffer {
        _cl_mem* buffer;
        std::uint64_t serial;
    };
    /// The buffers of one capacity, oldest first.
    struct size_class {
        std::vector<idle_buffer> idle;
        /// How many were released unused and not yet asked for again, and `evicted_` just after the last of them.
        std::int64_t missed = 0;
        std::int64_t evicted_at = 0;
    };

    /// Null if there is none, after making way for a new one.
    _cl_mem* take(std::int64_t capacity);
    _cl_mem* create(std::int64_t capacity);
    void give_back(const storage& memory) noexcept;
    void release(_cl_mem* buffer, std::int64_t capacity) noexcept;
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
