#pragma once

#include "lib/algorithms/executor.hpp"

namespace lazy::detail {

/// Adds `values[i]` to the stored `target[positions[i]]`, as the primitive `scatter_add` does. All have one axis.
void scatter_add(executor& place, const node_ref& target, const node_ref& positions, const node_ref& values);

}  // namespace lazy::detail
