#include "lib/graph/axes.hpp"

namespace lazy::detail {

node_ref slice_axis(node_ref source, std::size_t axis, std::int64_t start, std::int64_t count, std::int64_t step) {
    shape extents = source->extents;
    if (start == 0 && step == 1 && count == extents[axis]) return source;
    index_map map = index_map::identity(extents.size());
    map.start(axis) = count > 0 ? start : 0;
    map.step(axis, axis) = step;
    extents[axis] = count;
    return make_view(std::move(source), map, std::move(extents));
}

node_ref insert_axis(node_ref source, std::size_t axis, std::int64_t extent) {
    shape extents = source->extents;
    index_map map(extents.size(), extents.size() + 1);
    for (std::size_t each = 0; each < extents.size(); ++each) map.step(each, each < axis ? each : each + 1) = 1;
    extents.insert_at(axis, extent);
    return make_view(std::move(source), map, std::move(extents));
}

node_ref move_axis(node_ref source, std::size_t from, std::size_t to) {
    if (from == to) return source;
    shape order;
    for (std::size_t axis = 0; axis < source->extents.size(); ++axis) {
        if (axis != from) order.push_back(static_cast<std::int64_t>(axis));
    }
    order.insert_at(to, static_cast<std::int64_t>(from));
    index_map map(order.size(), order.size());
    shape extents;
    for (const std::int64_t axis : order) {
        map.step(axis, extents.size()) = 1;
        extents.push_back(source->extents[axis]);
    }
    return make_view(std::move(source), map, std::move(extents));
}

node_ref previous_along(node_ref source, std::size_t axis) {
    if (source->extents[axis] < 2) return source;
    const shape extents = source->extents;
    shape origin;
    origin.resize(extents.size(), 0);
    origin[axis] = 1;
    return make_overhang(slice_axis(std::move(source), axis, 0, extents[axis] - 1), origin, extents);
}

}  // namespace lazy::detail
