#pragma once

#include "lib/core/memory_notes.hpp"
#include "lib/runtime/queue.hpp"

// Getting at a storage's bytes from either side. A CPU device works in the host's memory. Beside another, memory that
// starts on the host gets a buffer, and a copy of its bytes, when a kernel first needs it.
namespace lazy::detail {

/// Whether the bytes are at `host`, or will be once the queue has finished.
inline bool is_on_host(const storage& memory) { return memory.current != storage::side::device; }
/// Whether queued work may be using the bytes at `host`.
inline bool is_in_use_by_device(const storage& memory) {
    return memory.current == storage::side::shared && (memory.buffer != nullptr || memory.is_borrowed) &&
           memory.owner->is_busy();
}
/// The bytes of memory that is on the host, after waiting for the device if need be.
inline std::byte* host_bytes(const storage& memory) {
    if (is_in_use_by_device(memory)) memory.owner->finish();
    return memory.host;
}
inline void note_host_write(const storage& memory) {
    forget_contents(memory);
    if (memory.current == storage::side::both) memory.current = storage::side::host;
}

/// The buffer, with the bytes in it or on their way by the owner's queue. Neither waits. Null if there is no memory.
_cl_mem* buffer_to_read(const storage& memory);
_cl_mem* buffer_to_write(const storage& memory);

}  // namespace lazy::detail
