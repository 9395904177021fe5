// Rearrangements that are one index map.
#include "lib/ops/manipulation.hpp"
#include "lib/exec/evaluate.hpp"

#include <fmt/format.h>

#include <algorithm>

#include <lazy_array/manipulation.hpp>

#include "lib/core/leaves.hpp"
#include "lib/graph/attributes.hpp"
#include "lib/ops/indexing.hpp"
#include "lib/ops/mapped_parts.hpp"

namespace lazy::detail {
namespace {

/// The axes in the order given, counted from the front.
shape axis_list(std::string_view name, const axes& chosen, std::size_t rank) {
    shape list;
    for (std::size_t i = 0; i < (chosen.all() ? rank : chosen.list().size()); ++i) {
        list.push_back(static_cast<std::int64_t>(chosen.all() ? i : normalize_axis(name, chosen.list()[i], rank)));
    }
    return list;
}

handle swap_axes(std::string_view name, handle array, std::int64_t first, std::int64_t second) {
    const std::size_t rank = array.ndim();
    shape order = axis_list(name, none, rank);
    std::swap(order[normalize_axis(name, first, rank)], order[normalize_axis(name, second, rank)]);
    return transpose(std::move(array), order);
}

/// The offsets of the first and the last element in memory, from the element at the origin.
std::pair<__int128_t, __int128_t> reach_of(const shape& extents, const shape& strides) {
    std::pair<__int128_t, __int128_t> reach;
    for (std::size_t axis = 0; axis < extents.size(); ++axis) {
        (strides[axis] < 0 ? reach.first : reach.second) += __int128_t{strides[axis]} * (extents[axis] - 1);
    }
    return reach;
}

}  // namespace

node_ref pick_from_axis(node_ref source, std::size_t axis, std::int64_t position) {
    shape extents = source->extents;
    extents.erase_at(axis);
    index_map map(extents.size() + 1, extents.size());
    for (std::size_t each = 0; each < extents.size(); ++each) map.step(each < axis ? each : each + 1, each) = 1;
    map.start(axis) = position;
    return make_view(std::move(source), map, std::move(extents));
}

node_ref with_rank(node_ref source, std::size_t rank) {
    shape extents = source->extents;
    while (extents.size() < rank) extents.insert_at(0, 1);
    return make_broadcast(std::move(source), extents);
}

handle matrix_transpose(handle array) { return swap_axes("matrix_transpose", std::move(array), -2, -1); }

handle swapaxes(handle array, std::int64_t first, std::int64_t second) {
    return swap_axes("swapaxes", std::move(array), first, second);
}

handle squeeze(handle array, const axes& axis) {
    node_ref value = node_of(std::move(array));
    const shape extents = value->extents;
    const axis_set chosen = normalize_axes("squeeze", axis, extents.size());
    for (std::size_t each = extents.size(); each-- > 0;) {
        if (!contains(chosen, each)) continue;
        if (extents[each] == 1) {
            value = pick_from_axis(std::move(value), each, 0);
        } else if (!axis.all()) {
            throw shape_error(fmt::format("squeeze: axis {} of shape {} is not of extent 1", each, to_string(extents)));
        }
    }
    return handle_of(std::move(value));
}

handle expand_dims(handle array, const axes& axis) {
    if (axis.all()) throw value_error("expand_dims: name the new axes");
    node_ref value = node_of(std::move(array));
    shape extents = value->extents;
    extents.resize(extents.size() + axis.list().size(), 1);
    check_shape("expand_dims", extents, 1);
    const axis_set added = normalize_axes("expand_dims", axis, extents.size());
    for (std::size_t each = 0; each < extents.size(); ++each) {
        if (contains(added, each)) value = insert_axis(std::move(value), each);
    }
    return handle_of(std::move(value));
}

handle moveaxis(handle array, const axes& source, const axes& destination) {
    const std::size_t rank = array.ndim();
    const axis_set moved = normalize_axes("moveaxis", source, rank);
    const axis_set filled = normalize_axes("moveaxis", destination, rank);
    const shape from = axis_list("moveaxis", source, rank);
    const shape to = axis_list("moveaxis", destination, rank);
    if (from.size() != to.size()) {
        throw shape_error(fmt::format("moveaxis: axes {} cannot move to {}", to_string(from), to_string(to)));
    }
    shape order;
    for (std::size_t place = 0, next = 0; place < rank; ++place) {
        while (contains(moved, next)) ++next;
        order.push_back(contains(filled, place) ? 0 : static_cast<std::int64_t>(next++));
    }
    for (std::size_t i = 0; i < from.size(); ++i) order[to[i]] = from[i];
    return transpose(std::move(array), order);
}

handle flip(handle array, const axes& axis) {
    node_ref value = node_of(std::move(array));
    const shape extents = value->extents;
    const axis_set chosen = normalize_axes("flip", axis, extents.size());
    for (std::size_t each = 0; each < extents.size(); ++each) {
        if (contains(chosen, each)) value = slice_axis(std::move(value), each, extents[each] - 1, extents[each], -1);
    }
    return handle_of(std::move(value));
}

handle broadcast_to(handle array, const shape& extents) {
    node_ref value = node_of(std::move(array));
    check_broadcast(value->type, value->extents, extents);
    return handle_of(make_broadcast(std::move(value), extents));
}

std::vector<handle> broadcast_arrays(std::vector<handle> arrays) {
    shape common;
    for (const handle& each : arrays) broadcast_into("broadcast_arrays", common, each.shape());
    std::vector<handle> results;
    results.reserve(arrays.size());
    for (handle& each : arrays) results.push_back(broadcast_to(std::move(each), common));
    return results;
}

std::vector<handle> meshgrid(std::vector<handle> arrays, indexing layout, bool sparse) {
    std::vector<handle> lines;
    for (std::size_t i = 0; i < arrays.size(); ++i) {
        shape extents;
        extents.resize(arrays.size(), 1);
        extents[layout == indexing::xy && arrays.size() > 1 && i < 2 ? 1 - i : i] = arrays[i].size();
        lines.push_back(reshape(std::move(arrays[i]), extents));
    }
    return sparse ? std::move(lines) : broadcast_arrays(std::move(lines));
}

handle diagonal(handle array, std::int64_t offset, std::int64_t first, std::int64_t second) {
    const access_step step = diagonal_part(array.shape(), offset, first, second);
    return read_part(std::move(array), step);
}

handle sliding_window_view(handle array, const shape& window, const axes& axis) {
    const access_step step = windows_part(array.dtype(), array.shape(), window, axis);
    return read_part(std::move(array), step);
}

handle as_strided(handle array, const shape& extents, const shape& strides) {
    node_ref value = shown_memory(node_of(std::move(array)));
    const dtype type = value->type;
    check_shape("as_strided", extents, type.itemsize());
    if (strides.size() != extents.size()) {
        throw shape_error(
            fmt::format("as_strided: strides {} do not match shape {}", to_string(strides), to_string(extents)));
    }
    if (extents.elements() == 0) return reshape(no_elements(type), extents);

    const bool is_row_major = !value->is_stored() || is_dense(*value);
    const shape own_strides = is_row_major ? dense_strides(value->extents, type.itemsize()) : as_stored(*value).strides;
    const auto own = reach_of(value->extents, own_strides);
    const auto wanted = reach_of(extents, strides);
    if (value->extents.elements() == 0 || wanted.first < own.first || wanted.second > own.second) {
        throw index_error(fmt::format("as_strided: shape {} with strides {} reaches outside shape {} with strides {}",
                                      to_string(extents), to_string(strides), to_string(value->extents),
                                      to_string(own_strides)));
    }
    std::size_t unit = is_row_major ? type.itemsize() : 1;
    for (const leaf part : leaves_of(type)) unit = std::max(unit, size_of(part.type));
    shape taken;
    for (std::size_t axis = 0; axis < extents.size(); ++axis) {
        const std::int64_t stride = extents[axis] == 1 ? 0 : strides[axis];
        if (stride % static_cast<std::int64_t>(unit) != 0) {
            throw value_error(fmt::format("as_strided: stride {} is no multiple of {} bytes", stride, unit));
        }
        taken.push_back(stride);
    }
    if (!is_row_major)
        return handle_of(make_stored(value->memory, type, extents, stored_layout{as_stored(*value).offset, taken}));
    index_map map(1, extents.size());
    for (std::size_t axis = 0; axis < extents.size(); ++axis)
        map.step(0, axis) = taken[axis] / static_cast<std::int64_t>(unit);
    const std::int64_t size = value->extents.elements();
    return handle_of(make_view(make_reshape(std::move(value), size), map, extents));
}

std::vector<handle> split_at(handle array, const shape& positions, std::int64_t axis) {
    const node_ref value = node_of(std::move(array));
    const std::size_t along = normalize_axis("split", axis, value->extents.size());
    std::vector<handle> parts;
    for (std::size_t i = 0; i <= positions.size(); ++i) {
        const slice between(i == 0 ? 0 : positions[i - 1], i == positions.size() ? INT64_MAX : positions[i]);
        const slice_range range = resolve_slice(between, value->extents[along]);
        parts.push_back(handle_of(slice_axis(value, along, range.start, range.count)));
    }
    return parts;
}

std::vector<handle> split_into(handle array, std::int64_t count, std::int64_t axis, bool equal) {
    const std::int64_t extent = array.shape()[normalize_axis("split", axis, array.ndim())];
    if (count <= 0 || count > INT32_MAX) throw value_error(fmt::format("split: cannot make {} parts", count));
    if (equal && extent % count != 0) {
        throw shape_error(
            fmt::format("split: extent {} has no {} equal parts; array_split allows unequal ones", extent, count));
    }
    shape positions;
    for (std::int64_t i = 1; i < count; ++i) positions.push_back(i * (extent / count) + std::min(i, extent % count));
    return split_at(std::move(array), positions, axis);
}

std::vector<handle> unstack(handle array, std::int64_t axis) {
    const node_ref value = node_of(std::move(array));
    const std::size_t along = normalize_axis("unstack", axis, value->extents.size());
    std::vector<handle> parts;
    for (std::int64_t i = 0; i < value->extents[along]; ++i)
        parts.push_back(handle_of(pick_from_axis(value, along, i)));
    return parts;
}

}  // namespace lazy::detail
