#pragma once

#include <functional>

#include "lib/graph/node.hpp"

namespace lazy::detail {

/// The values that a parameter takes, or null if it is not being bound. Its own axes come last; those before them are
/// batch axes, and the batch axes of all parameters broadcast.
using parameter_values = std::function<node_ref(const node& parameter)>;

/// The roots for all values of the parameters at once. Each gains, in front, the batch axes that it varies along, so
/// that its own reductions and indices go on meaning its own axes.
node_list batch(const node_list& roots, const parameter_values& values_of);

/// `batched`, whose last `own_rank` axes are its own, with axes of extent 1 before those until they are `rank`.
node_ref with_own_rank(node_ref batched, std::size_t own_rank, std::size_t rank);

}  // namespace lazy::detail
