#pragma once

#include "lib/algorithms/executor.hpp"
#include "lib/algorithms/operands.hpp"

namespace lazy::detail {

/// Queues the inclusive scan of `values`, which has elements, along `axis`, and gives it stored as `type`.
/// It starts afresh wherever `heads`, if given, is true. If `stored` is given, the result is that expression of the
/// values' shape instead, in which parameter 0 is an element of the scan.
node_ref scan_along(executor& place, const node_ref& values, const binary_function& combine, node_ref heads,
                    std::size_t axis, dtype type, const node_ref& stored = {});

}  // namespace lazy::detail
