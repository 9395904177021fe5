#pragma once

#include <cstddef>
#include <cstdint>

#include "lib/ops/handles.hpp"

// Views along one axis of a settled node. They trust their arguments.
namespace lazy::detail {

/// `count` elements from `start` on. A step of 0 repeats one element.
node_ref slice_axis(node_ref source, std::size_t axis, std::int64_t start, std::int64_t count, std::int64_t step = 1);
/// A new axis, along which the source repeats.
node_ref insert_axis(node_ref source, std::size_t axis, std::int64_t extent = 1);
/// The source at one position of an axis, without that axis.
node_ref pick_from_axis(node_ref source, std::size_t axis, std::int64_t position);
/// The source with leading axes of extent 1 added until it has `rank` of them.
node_ref with_rank(node_ref source, std::size_t rank);

}  // namespace lazy::detail
