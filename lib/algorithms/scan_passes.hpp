#pragma once

#include "lib/algorithms/operands.hpp"

namespace lazy::detail {

/// Queues the inclusive scan of `values`, which has elements, along `axis`, and gives it stored as `type`.
/// It starts afresh wherever `heads`, if given, is true.
node_ref scan_now(const node_ref& values, const binary_function& combine, node_ref heads, std::size_t axis, dtype type);

}  // namespace lazy::detail
