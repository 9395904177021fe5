#include "lib/ops/mapped_parts.hpp"

#include <fmt/format.h>

#include <algorithm>

#include <lazy_array/error.hpp>

#include "lib/core/extents.hpp"
#include "lib/graph/index_map.hpp"

namespace lazy::detail {

void check_broadcast(dtype type, const shape& extents, const shape& wanted) {
    check_shape("broadcast_to", wanted, type.itemsize());
    if (!broadcasts_to(extents, wanted)) {
        throw shape_error(
            fmt::format("broadcast_to: shape {} does not broadcast to {}", to_string(extents), to_string(wanted)));
    }
}

map_step broadcast_part(dtype type, const shape& extents, const shape& wanted) {
    check_broadcast(type, extents, wanted);
    index_map map(extents.size(), wanted.size());
    for (std::size_t source = 0; source < extents.size(); ++source) {
        if (extents[source] != 1) map.step(source, source + wanted.size() - extents.size()) = 1;
    }
    return {wanted, map.numbers()};
}

map_step diagonal_part(const shape& extents, std::int64_t offset, std::int64_t first, std::int64_t second) {
    const std::size_t rank = extents.size();
    const axis_set paired = normalize_axes("diagonal", {first, second}, rank);
    const std::size_t rows = normalize_axis("diagonal", first, rank);
    const std::size_t columns = normalize_axis("diagonal", second, rank);
    offset = std::clamp(offset, -extents[rows], extents[columns]);
    const std::int64_t row = std::max<std::int64_t>(-offset, 0);
    const std::int64_t column = std::max<std::int64_t>(offset, 0);
    shape kept = extents_in(extents, ~paired);
    kept.push_back(std::min(extents[rows] - row, extents[columns] - column));
    index_map map(rank, rank - 1);
    for (std::size_t axis = 0, next = 0; axis < rank; ++axis) {
        map.step(axis, contains(paired, axis) ? rank - 2 : next++) = 1;
    }
    if (kept.back() > 0) {
        map.start(rows) = row;
        map.start(columns) = column;
    }
    return {kept, map.numbers()};
}

map_step windows_part(dtype type, const shape& extents, const shape& window, const axes& axis) {
    constexpr std::string_view name = "sliding_window_view";
    const std::size_t rank = extents.size();
    shape along;
    for (std::size_t i = 0; i < (axis.all() ? rank : axis.list().size()); ++i)
        along.push_back(static_cast<std::int64_t>(axis.all() ? i : normalize_axis(name, axis.list()[i], rank)));
    if (along.size() != window.size()) {
        throw shape_error(
            fmt::format("{}: window {} needs an extent for each of {} axes", name, to_string(window), along.size()));
    }
    shape starts = extents;
    index_map map(rank, rank + window.size());
    for (std::size_t each = 0; each < rank; ++each) map.step(each, each) = 1;
    for (std::size_t i = 0; i < window.size(); ++i) {
        if (window[i] < 0 || window[i] > starts[along[i]]) {
            throw shape_error(
                fmt::format("{}: window {} does not fit shape {}", name, to_string(window), to_string(extents)));
        }
        starts[along[i]] -= window[i] - 1;
        map.step(along[i], rank + i) = 1;
    }
    starts.append(window);
    check_shape(name, starts, type.itemsize());
    return {starts, map.numbers()};
}

}  // namespace lazy::detail
