// Functions whose result depends on where an element lies: padding, triangles and differences.
#include <fmt/format.h>

#include <algorithm>

#include <lazy_array/assembly.hpp>
#include <lazy_array/creation.hpp>
#include <lazy_array/elementwise.hpp>
#include <lazy_array/operators.hpp>

#include "lib/graph/patch.hpp"
#include "lib/ops/assigned_value.hpp"
#include "lib/ops/conversion.hpp"
#include "lib/ops/joining.hpp"
#include "lib/ops/manipulation.hpp"

namespace lazy::detail {
namespace {

using sides = pad_widths::sides;

node_ref pad_with_value(const node_ref& inner, const std::vector<sides>& widths, const shape& extents, node_ref value) {
    if (inner->extents.elements() == 0) return make_broadcast(std::move(value), extents);
    if (inner->extents == extents) return inner;
    patch_attributes box{{}, inner->extents};
    for (const sides& each : widths) box.starts.push_back(each.before);
    return make_patch(std::move(value), inner, box, extents);
}

/// Borders no wider than the array, as slices of it.
node_ref pad_with_slices(const node_ref& inner, std::size_t axis, sides width, pad_mode mode) {
    const std::int64_t last = inner->extents[axis] - 1;
    const std::int64_t skipped = mode == pad_mode::reflect ? 1 : 0;
    const auto joined = [&](std::int64_t before_from, std::int64_t after_from, std::int64_t step) {
        return select_between({slice_axis(inner, axis, before_from, width.before, step), inner,
                               slice_axis(inner, axis, after_from, width.after, step)},
                              axis);
    };
    if (mode == pad_mode::edge) return joined(0, last, 0);
    if (mode == pad_mode::wrap) return joined(last + 1 - width.before, 0, 1);
    return joined(width.before - 1 + skipped, last - skipped, -1);
}

/// The position that each element of an axis comes from, where the array is repeated or mirrored more than once.
any_array source_positions(const any_array& offset, std::int64_t extent, pad_mode mode) {
    if (mode == pad_mode::wrap) return offset % extent;
    const std::int64_t period = mode == pad_mode::reflect ? 2 * extent - 2 : 2 * extent;
    const any_array phase = offset % period;
    return minimum(phase, (mode == pad_mode::reflect ? period : period - 1) - phase);
}

node_ref pad_axis(node_ref inner, std::size_t axis, sides width, pad_mode mode) {
    const std::int64_t extent = inner->extents[axis];
    const std::size_t rank = inner->extents.size();
    if (extent == 1) mode = pad_mode::edge;
    if (mode == pad_mode::edge || std::max(width.before, width.after) < extent)
        return pad_with_slices(inner, axis, width, mode);
    shape extents = inner->extents;
    extents[axis] += width.before + width.after;
    const type_id type = extents[axis] <= INT32_MAX / 4 ? type_id::int32 : type_id::int64;
    const any_array offset = array_of(make_cast(make_position(extents[axis], axis, rank), type)) - width.before;
    shape sources;
    for (std::size_t each = 0; each < rank; ++each) sources.push_back(each == axis ? -1 : static_cast<int>(each));
    return make_gather(std::move(inner), {node_of(source_positions(offset, extent, mode))}, sources, extents, false);
}

handle triangle(std::string_view name, handle array, std::int64_t k, bool is_lower) {
    const any_array value = array_of(node_of(std::move(array)));
    const shape extents = value.shape();
    if (extents.empty()) throw shape_error(fmt::format("{}: a 0-d array has no diagonals", name));
    const std::int64_t rows = extents[extents.size() - std::min<std::size_t>(extents.size(), 2)];
    const any_array above = array_of(make_position(extents.back())) - array_of(make_position(rows, 0, 2));
    return where(is_lower ? above <= k : above >= k, value, lazy::zeros({}, value.dtype()));
}

}  // namespace

handle pad(handle array, const pad_widths& widths, pad_mode mode, std::optional<operand> value) {
    node_ref inner = node_of(std::move(array));
    shape extents = inner->extents;
    std::vector<sides> each_axis = widths.list;
    if (each_axis.size() == 1) each_axis.assign(extents.size(), widths.list[0]);
    if (each_axis.size() != extents.size()) {
        throw shape_error(
            fmt::format("pad: {} pairs of widths do not match shape {}", each_axis.size(), to_string(extents)));
    }
    for (std::size_t axis = 0; axis < extents.size(); ++axis) {
        const auto [before, after] = each_axis[axis];
        if (std::min(before, after) < 0 || std::max(before, after) > INT64_MAX / 4) {
            throw value_error(fmt::format("pad: the widths ({}, {}) are negative or too large", before, after));
        }
        if (mode != pad_mode::constant && extents[axis] == 0 && before + after > 0) {
            throw shape_error(fmt::format("pad: axis {} is empty, so only a constant can extend it", axis));
        }
        extents[axis] += before + after;
    }
    check_shape("pad", extents, inner->type.itemsize());
    if (mode == pad_mode::constant) {
        node_ref border = value ? settle(assigned_as("pad", std::move(*value), inner->type))
                                : node_of(detail::zeros({}, inner->type));
        if (!border->extents.empty()) {
            throw shape_error(fmt::format("pad: the constant has shape {}, not ()", to_string(border->extents)));
        }
        return handle_of(pad_with_value(inner, each_axis, extents, std::move(border)));
    }
    if (value) throw value_error("pad: this mode takes no value");
    if (extents.elements() == 0) return detail::zeros(extents, inner->type);
    for (std::size_t axis = 0; axis < extents.size(); ++axis) {
        if (extents[axis] != inner->extents[axis]) inner = pad_axis(std::move(inner), axis, each_axis[axis], mode);
    }
    return handle_of(std::move(inner));
}

handle tril(handle array, std::int64_t k) { return triangle("tril", std::move(array), k, true); }
handle triu(handle array, std::int64_t k) { return triangle("triu", std::move(array), k, false); }

handle diff(handle array, std::int64_t n, std::int64_t axis) {
    if (n < 0) throw value_error(fmt::format("diff: the order {} is negative", n));
    node_ref value = node_of(std::move(array));
    const std::size_t along = normalize_axis("diff", axis, value->extents.size());
    const op difference = component_type(value->type) == type_id::bool_ ? op::not_equal : op::subtract;
    if (n >= value->extents[along]) {
        const any_array none_left = array_of(slice_axis(std::move(value), along, 0, 0));
        return n > 0 && none_left.dtype().is_date() ? none_left - none_left : none_left;
    }
    for (std::int64_t round = 0; round < n; ++round) {
        const std::int64_t count = value->extents[along] - 1;
        operand operands[] = {array_of(slice_axis(value, along, 1, count)),
                              array_of(slice_axis(value, along, 0, count))};
        value = node_of(apply(difference, operands));
    }
    return handle_of(std::move(value));
}

handle diff_between(handle array, std::int64_t n, std::int64_t axis, std::optional<operand> prepend,
                    std::optional<operand> append) {
    dtype type = array.dtype();
    for (const std::optional<operand>& end : {prepend, append}) {
        if (end) type = fold_type(no_elements(type), *end);
    }
    shape slab = array.shape();
    slab[normalize_axis("diff", axis, slab.size())] = 1;
    std::vector<handle> parts;
    const auto add_end = [&](std::optional<operand>& end) {
        if (!end || n == 0) return;
        node_ref values = settle(operand_as("diff", std::move(*end), type));
        parts.push_back(handle_of(values->extents.empty() ? make_broadcast(values, slab) : values));
    };
    add_end(prepend);
    parts.push_back(astype(std::move(array), type));
    add_end(append);
    return diff(concatenate(std::move(parts), axis), n, axis);
}

}  // namespace lazy::detail
