#pragma once

#include "lib/graph/node.hpp"

namespace lazy::detail {

/// An op on settled operands of one complex type, apart from the bool condition of `where`, built from real ops.
node_ref apply_complex(op operation, const node_list& operands);
/// The product of a settled complex node over `axes`.
node_ref complex_product(const node_ref& values, std::uint64_t axes, bool keepdims);

}  // namespace lazy::detail
