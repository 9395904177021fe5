#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

struct _cl_mem;  // NOLINT(bugprone-reserved-identifier): OpenCL's own name

namespace lazy::detail {

class queue;
class index_checks;

/// One buffer of device memory. Its last owner returns it to its queue's pool.
class storage {
public:
    storage(queue* home, _cl_mem* memory, std::int64_t size, std::int64_t room)
        : owner(home), buffer(memory), bytes(size), capacity(room) {}
    storage(const storage&) = delete;
    storage& operator=(const storage&) = delete;
    ~storage();

    /// The queue whose order protects it. Null when there is no memory: for no elements, or for a stand-in.
    queue* const owner;
    _cl_mem* const buffer;
    const std::int64_t bytes;
    /// The size allocated; 0 for memory that came from outside.
    const std::int64_t capacity;
    /// Whether others can write it: it is then never pooled, overwritten by a result, or copied on write.
    bool is_external = false;
    /// Whether it is the user's constant memory, which every write must copy first.
    bool is_read_only = false;
    /// Whether it is host memory of the user's, which the device must be done with when this is destroyed.
    bool is_borrowed = false;
    /// Whatever must live as long as the memory is used.
    std::shared_ptr<void> keeper;
    /// The device-side index checks that its values depend on. Guarded by the graph's mutex.
    std::shared_ptr<const index_checks> checks;
};

/// Keeps freed buffers for reuse, because a fresh one costs a driver call and page faults.
class buffer_pool {
public:
    explicit buffer_pool(queue& owner) : owner_(owner) {}

    /// Uninitialised memory. When there is no room, empties every pool and tries again before throwing.
    std::shared_ptr<storage> allocate(std::int64_t bytes);
    /// Releases what the pool holds.
    void trim() noexcept;

private:
    friend class storage;
    _cl_mem* take(std::int64_t capacity);
    _cl_mem* create(std::int64_t capacity);
    void give_back(const storage& memory) noexcept;
    void release(_cl_mem* buffer, std::int64_t capacity) noexcept;

    queue& owner_;
    std::mutex mutex_;
    std::map<std::int64_t, std::vector<_cl_mem*>> free_;
    std::int64_t pooled_ = 0;
};

}  // namespace lazy::detail
