#include "lib/runtime/residence.hpp"

#include <fmt/format.h>

#include "lib/runtime/opencl.hpp"

namespace lazy::detail {
namespace {

using side = storage::side;

cl_mem create_over(const storage& memory) {
    const std::int64_t bytes = memory.capacity > 0 ? memory.capacity : memory.bytes;
    const cl_mem_flags access = memory.is_read_only ? CL_MEM_READ_ONLY : CL_MEM_READ_WRITE;
    cl_int status = CL_SUCCESS;
    cl_mem buffer = clCreateBuffer(memory.owner->device().driver().context.get(), CL_MEM_USE_HOST_PTR | access, bytes,
                                   memory.host, &status);
    if (status != CL_SUCCESS) check_status(status, fmt::format("making a buffer of {} bytes in host memory", bytes));
    return buffer;
}

}  // namespace

cl_mem buffer_to_read(const storage& memory) {
    if (memory.owner == nullptr || (memory.current != side::host && memory.buffer != nullptr)) return memory.buffer;
    memory.owner->open();
    static std::mutex mutex;
    const std::lock_guard lock(mutex);
    if (memory.buffer == nullptr)
        memory.buffer = memory.current == side::shared ? create_over(memory) : memory.owner->pool().buffer_for(memory);
    if (memory.current == side::host) {
        memory.owner->upload(memory.buffer, {memory.host, static_cast<std::size_t>(memory.bytes)});
        memory.current = side::both;
    }
    return memory.buffer;
}

cl_mem buffer_to_write(const storage& memory) {
    cl_mem buffer = buffer_to_read(memory);
    forget_contents(memory);
    if (memory.current == side::both) memory.current = side::device;
    memory.is_from_host.store(false, std::memory_order_relaxed);
    return buffer;
}

}  // namespace lazy::detail
