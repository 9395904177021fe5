#pragma once

#include <cstddef>

// PoCL and LLVM abort, crash or hang when an allocation or a write fails. So the room that a step takes is checked
// before the driver gets it. These throw `out_of_memory` for address space, and `io_error` for PoCL's own cache.
namespace lazy::detail {

class hardware;

/// The stack of a thread that asks for no other size, as those of PoCL do.
std::size_t default_stack_bytes();

void require_room_to_start();
void require_room_to_compile(const hardware& device, std::size_t source_bytes);
void require_room_to_load(const hardware& device, std::size_t binary_bytes);
/// Whether there is room to ask the driver for the binary of a compiled program.
bool has_room_for_binary(const hardware& device);
/// Before OpenBLAS is loaded, which tries for ever to map its buffers. Once this has passed, it checks nothing.
void require_room_for_blas();

}  // namespace lazy::detail
