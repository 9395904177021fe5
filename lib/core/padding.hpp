#pragma once

#include <cstddef>
#include <span>

#include <lazy_array/dtype.hpp>

// Kernels write only an element's leaves, so the bytes between them hold whatever had the memory before.
// Every way from the device to the host therefore clears them.
namespace lazy::detail {

bool has_padding(dtype type);
/// Whether the padding of these elements is all zero.
bool is_padding_clear(std::span<const std::byte> elements, dtype type);
void clear_padding(std::span<std::byte> elements, dtype type);

}  // namespace lazy::detail
