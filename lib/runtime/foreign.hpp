#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "lib/runtime/queue.hpp"

// NOLINTBEGIN(bugprone-reserved-identifier): OpenCL's own names
struct _cl_command_queue;
struct _cl_context;
// NOLINTEND(bugprone-reserved-identifier)

// Memory and queues that the application owns or can see.
namespace lazy::detail {

/// Our queue for an in-order queue of the application's; the same one each time.
queue& adopt_queue(_cl_command_queue* commands);
_cl_command_queue* native_queue(queue& ours);
_cl_context* native_context(queue& ours);

/// A reference to the application's buffer, which belongs to the queue's context and has at least `bytes`.
std::shared_ptr<storage> wrap_buffer(queue& owner, _cl_mem* buffer, std::int64_t bytes);
/// A buffer over host memory. Unless it is `writable`, the driver is told so, and never copies anything back to it.
std::shared_ptr<storage> borrow_memory(queue& owner, void* start, std::int64_t bytes, bool writable);
/// Throws `value_error` if the driver keeps a copy of this borrowed memory, and another of memory that overlaps it.
void begin_write_to_borrowed(const storage& memory);
/// Whether it is borrowed memory of which the driver keeps a copy.
inline bool is_mirrored(const storage& memory) { return memory.is_borrowed && !memory.owner->device().shares_memory; }
/// Queues bringing that copy up to date, if there is one and it has no writes that the host's memory lacks.
void refresh_mirror(const storage& memory);
/// Waits for the queue, and for its writes to borrowed memory to reach the host from the driver's copy.
void finish_and_write_back(queue& owner);
/// A buffer for kernels to read that starts as a copy of `bytes`. Making it waits for nothing.
std::shared_ptr<storage> constant_buffer(queue& owner, std::span<const std::byte> bytes);
/// A buffer in page-locked host memory.
std::shared_ptr<storage> allocate_pinned(queue& owner, std::int64_t bytes);

/// Waits for the queue, and maps part of a buffer into host memory until the last copy of the result is gone.
std::shared_ptr<std::byte> map_to_host(const std::shared_ptr<storage>& memory, std::int64_t offset, std::int64_t bytes,
                                       bool writable);

/// A queued copy between a buffer and host memory; null if it has been made at once.
class pending_copy;
std::shared_ptr<pending_copy> start_write(const storage& target, const std::byte* from, std::int64_t bytes);
std::shared_ptr<pending_copy> start_read(const storage& source, std::int64_t offset, std::byte* to, std::int64_t bytes);
void wait_for(pending_copy& copy);

}  // namespace lazy::detail
