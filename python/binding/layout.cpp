#include "python/binding/layout.hpp"

#include <algorithm>
#include <cstdlib>

#include "lib/core/extents.hpp"
#include "lib/core/structs.hpp"
#include "lib/graph/index_map.hpp"
#include "lib/ops/indexing.hpp"
#include "lib/ops/retyping.hpp"

namespace lazy::python {
namespace {

using namespace detail;

/// The same elements, ready to be given other axes.
layout without_axes(const layout& whole) { return {{{}, {}, whole.itemsize}, whole.type, whole.offset}; }

void add_axis(layout& part, std::int64_t extent, std::int64_t stride) {
    part.extents.push_back(extent);
    part.strides.push_back(stride);
}

void advance(layout& part, std::int64_t bytes) {
    if (part.offset) *part.offset += bytes;
}

layout after(const layout& whole, const index_list& items) {
    const auto names_axis = [](const index_item& item) {
        return !std::holds_alternative<none_t>(item) && !std::holds_alternative<ellipsis_t>(item);
    };
    layout part = without_axes(whole);
    std::size_t axis = 0;
    const auto keep_axes = [&](std::size_t count) {
        for (; count > 0; --count, ++axis) add_axis(part, whole.extents[axis], whole.strides[axis]);
    };
    for (const index_item& item : items) {
        if (const auto* const position = std::get_if<std::int64_t>(&item)) {
            advance(part, whole.strides[axis] * (*position < 0 ? *position + whole.extents[axis] : *position));
        } else if (const auto* const given = std::get_if<slice>(&item)) {
            const slice_range range = resolve_slice(*given, whole.extents[axis]);
            if (range.count > 0) advance(part, whole.strides[axis] * range.start);
            // Only a step that is never taken can be so large that this overflows.
            std::int64_t stride = 0;
            if (range.count == 0 || __builtin_mul_overflow(whole.strides[axis], range.step, &stride))
                stride = whole.strides[axis];
            add_axis(part, range.count, stride);
        } else if (std::holds_alternative<none_t>(item)) {
            add_axis(part, 1, 0);
        } else if (std::holds_alternative<ellipsis_t>(item)) {
            keep_axes(whole.extents.size() - std::ranges::count_if(items, names_axis));
        } else {
            part.offset.reset();
        }
        axis += names_axis(item) ? 1 : 0;
    }
    keep_axes(whole.extents.size() - axis);
    return part;
}

layout after(const layout& whole, const field_step& field) {
    layout part = whole;
    advance(part, static_cast<std::int64_t>(declared_offset(whole.type, field.position)));
    part.type = whole.type.fields()[field.position].type;
    if (const sub_array* const inner = sub_array_of(part.type)) {
        part.type = inner->element;
        part.extents.append(inner->extents);
        part.strides.append(dense_strides(inner->extents, declared_size(inner->element)));
    }
    part.itemsize = numpy_itemsize(part.type);
    return part;
}

layout after(const layout& whole, const transpose_step& step) {
    layout part = without_axes(whole);
    const std::size_t rank = whole.extents.size();
    for (std::size_t axis = 0; axis < rank; ++axis) {
        const std::size_t from =
            step.permutation.all() ? rank - 1 - axis : normalize_axis("transpose", step.permutation.list()[axis], rank);
        add_axis(part, whole.extents[from], whole.strides[from]);
    }
    return part;
}

layout after(const layout& whole, const reshape_step& step) {
    return {{step.extents, reshaped_strides(whole, step.extents).value(), whole.itemsize}, whole.type, whole.offset};
}

layout after(const layout& whole, const map_step& step) {
    const index_map map(step.map, step.extents.size());
    layout part = without_axes(whole);
    for (const std::int64_t extent : step.extents) add_axis(part, extent, 0);
    for (std::size_t source = 0; source < whole.extents.size(); ++source) {
        advance(part, whole.strides[source] * map.start(source));
        for (std::size_t axis = 0; axis < step.extents.size(); ++axis)
            part.strides[axis] += whole.strides[source] * map.step(source, axis);
    }
    return part;
}

layout after(const layout& whole, const retype_step& step) {
    layout part{{retyped_extents(whole.extents, whole.type, step.type), whole.strides, numpy_itemsize(step.type)},
                step.type,
                whole.offset};
    if (part.itemsize != whole.itemsize) part.strides.back() = part.itemsize;
    return part;
}

/// The coordinates of the element that starts at a byte of the memory, if one does.
std::optional<shape> element_at(const layout& whole, __int128_t byte) {
    __int128_t rest = byte - whole.offset.value();
    shape coordinates;
    coordinates.resize(whole.extents.size(), 0);
    for (const std::int64_t axis : order_by_stride(whole)) {
        if (whole.extents[axis] == 1) continue;
        if (rest < 0 || rest / whole.strides[axis] >= whole.extents[axis]) return std::nullopt;
        coordinates[axis] = static_cast<std::int64_t>(rest / whole.strides[axis]);
        rest %= whole.strides[axis];
    }
    return rest == 0 ? std::optional(coordinates) : std::nullopt;
}

}  // namespace

std::int64_t numpy_itemsize(dtype type) {
    return static_cast<std::int64_t>(type.id() == type_id::record ? declared_size(type) : type.itemsize());
}

bool is_packed(dtype type) {  // NOLINT(misc-no-recursion): as deep as structs are nested
    if (const sub_array* const inner = sub_array_of(type)) return is_packed(inner->element);
    if (type.id() != type_id::record) return false;
    for (std::size_t position = 0; position < type.fields().size(); ++position) {
        const field_info& field = type.fields()[position];
        if (declared_offset(type, position) != field.offset || is_packed(field.type)) return true;
    }
    return declared_size(type) != type.itemsize();
}

layout dense_layout(dtype type, const shape& extents, const axis_order& order) {
    layout made{{extents, extents, numpy_itemsize(type)}, type, 0};
    // A new array without elements has no strides in NumPy.
    std::int64_t stride = extents.elements() > 0 ? made.itemsize : 0;
    for (std::size_t place = extents.size(); place-- > 0;) {
        const std::size_t axis = order.empty() ? place : static_cast<std::size_t>(order[place]);
        made.strides[axis] = std::exchange(stride, stride * extents[axis]);
    }
    return made;
}

layout part_of(const layout& whole, const access_step& step) {
    return std::visit([&](const auto& each) { return after(whole, each); }, step);
}

std::optional<shape> reshaped_strides(const spacing& array, const shape& extents) {
    if (extents == array.extents) return array.strides;
    shape strides = extents;
    if (is_contiguous(array, order::row_major)) {
        std::int64_t stride = array.itemsize;
        for (std::size_t axis = extents.size(); axis-- > 0;)
            strides[axis] = std::exchange(stride, stride * std::max<std::int64_t>(extents[axis], 1));
        return strides;
    }
    // From the last axis on, `run` elements remain of the source's current run of evenly spaced ones.
    std::size_t source = array.extents.size();
    while (array.extents[source - 1] == 1) --source;
    std::int64_t run = 1;
    std::int64_t stride = array.strides[source - 1];
    for (std::size_t axis = extents.size(); axis-- > 0;) {
        while (run % extents[axis] != 0) {
            if (array.extents[--source] == 1) continue;
            if (run == 1) stride = array.strides[source];
            if (array.strides[source] != stride * run) return std::nullopt;
            run *= array.extents[source];
        }
        strides[axis] = std::exchange(stride, stride * extents[axis]);
        run /= extents[axis];
    }
    return strides;
}

bool is_contiguous(const spacing& array, order direction) {
    if (array.extents.elements() == 0) return true;
    std::int64_t expected = array.itemsize;
    const std::size_t rank = array.extents.size();
    for (std::size_t place = 0; place < rank; ++place) {
        const std::size_t axis = direction == order::row_major ? rank - 1 - place : place;
        if (array.extents[axis] != 1 && array.strides[axis] != expected) return false;
        expected *= array.extents[axis];
    }
    return true;
}

axis_order order_by_stride(const spacing& array) {
    axis_order sorted;
    for (std::int64_t axis = 0; axis < std::ssize(array.extents); ++axis) sorted.push_back(axis);
    std::ranges::sort(sorted, {}, [&](std::int64_t axis) { return std::pair(-std::abs(array.strides[axis]), axis); });
    return sorted;
}

byte_range reach_of(const spacing& array) {
    byte_range reach{0, array.itemsize};
    for (std::size_t axis = 0; axis < array.extents.size(); ++axis)
        (array.strides[axis] < 0 ? reach.start : reach.end) +=
            __int128_t{array.strides[axis]} * (array.extents[axis] - 1);
    return reach;
}

std::optional<map_step> step_between(const layout& whole, const layout& part) {
    const std::size_t rank = part.extents.size();
    index_map map(whole.extents.size(), rank);
    if (part.extents.elements() == 0) return map_step{part.extents, map.numbers()};
    const std::optional<shape> first = element_at(whole, part.offset.value());
    if (!first) return std::nullopt;
    // The first element's neighbours give the steps, which must then keep every corner of the part inside.
    shape lowest = *first;
    shape highest = *first;
    for (std::size_t axis = 0; axis < rank; ++axis) {
        if (part.extents[axis] == 1) continue;
        const std::optional<shape> next = element_at(whole, __int128_t{part.offset.value()} + part.strides[axis]);
        if (!next) return std::nullopt;
        for (std::size_t source = 0; source < first->size(); ++source) {
            const std::int64_t step = (*next)[source] - (*first)[source];
            if (step != 0 && part.extents[axis] - 1 > whole.extents[source] / std::abs(step)) return std::nullopt;
            (step < 0 ? lowest : highest)[source] += step * (part.extents[axis] - 1);
            if (lowest[source] < 0 || highest[source] >= whole.extents[source]) return std::nullopt;
            map.step(source, axis) = step;
        }
    }
    for (std::size_t source = 0; source < first->size(); ++source) map.start(source) = (*first)[source];
    return map_step{part.extents, map.numbers()};
}

}  // namespace lazy::python
