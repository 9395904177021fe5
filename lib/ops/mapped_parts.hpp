#pragma once

#include <cstdint>

#include <lazy_array/detail/access.hpp>

// The steps to parts that no index spells. Each checks its arguments against the array's type and extents.
namespace lazy::detail {

/// Throws `shape_error` unless an array can be broadcast to `wanted`.
void check_broadcast(dtype type, const shape& extents, const shape& wanted);
map_step broadcast_part(dtype type, const shape& extents, const shape& wanted);
map_step diagonal_part(const shape& extents, std::int64_t offset, std::int64_t first, std::int64_t second);
map_step windows_part(dtype type, const shape& extents, const shape& window, const axes& axis);

}  // namespace lazy::detail
