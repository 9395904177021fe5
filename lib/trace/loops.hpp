#pragma once

#include <cstdint>

#include "lib/graph/node.hpp"

namespace lazy::detail {

/// Part `position` of the state of the loop at `level`, or for -1 its counter.
node_ref make_carried(int level, std::int64_t position, type_id type);
/// Part `position` of a loop's final state; the inputs are as for `node_kind::loop`.
node_ref make_loop(int level, std::int64_t position, node_list inputs);

/// The roots with each reduction that depends on the variables of `bits` turned into a loop over its elements, as
/// inside a loop or an algorithm's function it must be. The first `depth` levels belong to the loops around the roots.
node_list reductions_as_loops(const node_list& roots, std::uint8_t bits, int depth);

}  // namespace lazy::detail
