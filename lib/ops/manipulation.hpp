#pragma once

#include <cstddef>
#include <cstdint>

#include "lib/graph/axes.hpp"
#include "lib/ops/handles.hpp"

// More views along one axis of a settled node. They trust their arguments.
namespace lazy::detail {

/// The source at one position of an axis, without that axis.
node_ref pick_from_axis(node_ref source, std::size_t axis, std::int64_t position);
/// The source with leading axes of extent 1 added until it has `rank` of them.
node_ref with_rank(node_ref source, std::size_t rank);

}  // namespace lazy::detail
