#pragma once

#include <cstddef>
#include <string_view>

#include <lazy_array/detail/op_table.hpp>
#include <lazy_array/dtype.hpp>

#include "lib/host/loop_table.hpp"
#include "lib/host/plane_loops.hpp"

// The loops for this processor. They take a bool as a byte that is 0 or 1, and a float16 as a float.
namespace lazy::detail::host {

/// The bytes of one element in a loop's operands.
constexpr std::size_t held_size(type_id type) { return type == type_id::float16 ? sizeof(float) : size_of(type); }

/// `type` is that of the last operand, which the op takes.
const loop& loop_for(op operation, type_id type);
const loop& loop_for(type_id from, type_id to);
/// Null unless it is among `calls::signatures`.
const loop* loop_for(std::string_view call, type_id type);

const plane_loops& best_planes();

}  // namespace lazy::detail::host
