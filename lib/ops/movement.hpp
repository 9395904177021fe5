#pragma once

#include "lib/graph/node.hpp"

// The two algorithms that indexing rests on. All nodes here have one axis, and any but `target` may be pending.
namespace lazy::detail {

/// The elements of `values` where the bool `mask` is true, in order, stored. Waits for the count.
node_ref compact(const node_ref& values, const node_ref& mask);

/// Queues writing `values[i]` to `target[positions[i]]`; among equal positions the last wins. The stored `target`
/// may be strided, and nothing else reads its memory. The positions are int32 or int64, and in range.
void scatter(const node_ref& target, const node_ref& positions, const node_ref& values);

}  // namespace lazy::detail
