#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>

struct _cl_mem;  // NOLINT(bugprone-reserved-identifier): OpenCL's own name

namespace lazy::detail {

class queue;
class index_checks;

/// The memory of arrays. Its last owner returns it to its queue's pool. lib/runtime/residence.hpp gets at the bytes.
class storage {
public:
    /// Where the bytes are. `shared` is host memory that the buffer lies over, and `both` two equal copies.
    enum class side : std::uint8_t { device, shared, host, both };

    storage(queue* home, _cl_mem* memory, std::int64_t size, std::int64_t room, std::byte* address = nullptr,
            side holder = side::device)
        : owner(home), buffer(memory), host(address), current(holder), bytes(size), capacity(room) {}
    storage(const storage&) = delete;
    storage& operator=(const storage&) = delete;
    ~storage();

    /// The queue whose order protects it. Null when there is no memory: for no elements, or for a stand-in.
    queue* const owner;
    /// Null until the device needs it, unless the memory started there.
    mutable std::atomic<_cl_mem*> buffer;
    std::byte* const host;
    mutable std::atomic<side> current;
    const std::int64_t bytes;
    /// The size allocated; 0 for memory that came from outside.
    const std::int64_t capacity;
    /// Whether others can write it: it is then never pooled, overwritten by a result, or copied on write.
    bool is_external = false;
    /// Whether it is the user's constant memory, which every write must copy first.
    bool is_read_only = false;
    /// Whether it is host memory of the user's, which the device must be done with when this is destroyed.
    bool is_borrowed = false;
    /// Whether it is small, and nothing has written it but the host, from memory of the same kind. The host can read it
    /// without waiting, and unlike where other work ran, that never depends on timing.
    mutable std::atomic<bool> is_from_host{false};
    /// Whatever must live as long as the memory is used.
    std::shared_ptr<void> keeper;
    /// The device-side index checks that its values depend on. Guarded by the graph's mutex.
    std::shared_ptr<const index_checks> checks;
    /// Whether one of those may yet show the values to be wrong. It can be read without the lock.
    std::atomic<bool> is_unverified{false};
    /// Whether a note may be on its contents, which every write must then drop; see `memory_notes.hpp`.
    mutable std::atomic<bool> has_notes{false};
    /// How many mappings can write it at any moment.
    std::atomic<int> writable_mappings{0};

    /// Whether the user can change or free it behind the library's back.
    bool is_shared() const noexcept { return is_external || is_borrowed; }
};

}  // namespace lazy::detail
