#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "lib/graph/build.hpp"

// Views along one axis of a node whose extents are known, and parts of lists. They trust their arguments.
namespace lazy::detail {

/// `count` elements from `start` on. A step of 0 repeats one element.
node_ref slice_axis(node_ref source, std::size_t axis, std::int64_t start, std::int64_t count, std::int64_t step = 1);
/// A new axis, along which the source repeats.
node_ref insert_axis(node_ref source, std::size_t axis, std::int64_t extent = 1);
/// The source with axis `from` moved to `to`.
node_ref move_axis(node_ref source, std::size_t from, std::size_t to);
/// At each position along `axis`, the element before it; arbitrary at position 0.
node_ref previous_along(node_ref source, std::size_t axis);
inline node_ref flatten(const node_ref& source) { return make_reshape(source, source->extents.elements()); }

/// The extents without the last `count`.
inline shape leading(const shape& extents, std::size_t count) {
    return std::span(extents).first(extents.size() - count);
}
/// `first`, then `rest`.
inline shape joined(shape first, const shape& rest) {
    first.append(rest);
    return first;
}
/// `count` nodes of a list, from `first` on.
inline node_list sublist(const node_list& list, std::size_t first, std::size_t count) {
    node_list part;
    part.append(std::span(list).subspan(first, count));
    return part;
}
/// The nodes of a list, as a walk takes its roots.
inline small_vector<node*, 4> addresses_of(const node_list& list) {
    small_vector<node*, 4> addresses;
    for (const node_ref& each : list) addresses.push_back(each.get());
    return addresses;
}

}  // namespace lazy::detail
