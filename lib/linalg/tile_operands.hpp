#pragma once

#include "lib/algorithms/skeleton_call.hpp"

namespace lazy::detail {

/// Gives a call the function `load_NAME` and the option `NAME_SEGMENT` for an operand of tiles. The sum runs along the
/// rows of a left operand. An expression is computed in the loads, unless that would cost more than storing it, as the
/// kernel loads each element `times`.
void add_operand(executor& place, skeleton_call& call, std::string_view name, node_ref operand, bool is_left,
                 std::int64_t times);

/// A stack with each matrix transposed. It may have fewer than two axes.
node_ref transposed_matrices(node_ref stack);

}  // namespace lazy::detail
