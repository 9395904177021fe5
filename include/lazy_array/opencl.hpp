#pragma once

// Sharing contexts, queues and buffers with an application's own OpenCL code. No other header includes OpenCL.
#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif
#include <CL/cl.h>

#include <lazy_array/kernel.hpp>
#include <lazy_array/lazy_array.hpp>

namespace lazy {
namespace detail {
handle wrap(cl_mem buffer, dtype type, const shape& extents, const device& owner);
}

/// A device that works in the context and on the in-order queue of the application's, which it retains for good.
device adopt(cl_command_queue queue);

/// A device's OpenCL objects. They are not retained for the caller, and live until the process ends.
cl_context native_context(const device& owner);
cl_command_queue native_queue(const device& owner);

/// A row-major array over the application's buffer, which it retains. Expressions read the buffer when they run,
/// not when they are written, and writes to the array reach it.
template <class T>
lazy_array<T> wrap(cl_mem buffer, const shape& extents, const device& owner = current_device()) {
    return {detail::unchecked, detail::wrap(buffer, dtype::of<T>(), extents, owner)};
}
inline any_array wrap(cl_mem buffer, const shape& extents, dtype type, const device& owner = current_device()) {
    return {detail::unchecked, detail::wrap(buffer, type, extents, owner)};
}

/// Queues `array` on `native_queue(device_of(array))`, gives it a row-major buffer of its own, and returns that;
/// null if it has no elements. From then on it behaves like a wrapped array. Retain the buffer to outlive the array.
cl_mem native_buffer(detail::handle& array);

}  // namespace lazy
