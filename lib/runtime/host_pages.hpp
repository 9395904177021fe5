#pragma once

#include <cstddef>
#include <cstdint>

// Host memory for arrays, aligned as any CPU driver wants it.
namespace lazy::detail {

/// Null if there is no room. `bytes` is a multiple of 256.
std::byte* allocate_host_memory(std::int64_t bytes) noexcept;
void free_host_memory(std::byte* start, std::int64_t bytes) noexcept;

}  // namespace lazy::detail
