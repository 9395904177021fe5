#include "lib/numeric/arguments.hpp"

#include <fmt/format.h>

#include <optional>
#include <vector>

#include <lazy_array/detail/common_type.hpp>
#include <lazy_array/elementwise.hpp>

#include <lazy_array/manipulation.hpp>
#include "lib/core/extents.hpp"
#include "lib/ops/conversion.hpp"
#include "lib/ops/value_checks.hpp"

namespace lazy::detail {

dtype own_type(const operand& value) { return value.weak ? dtype(value.value.id()) : value.array.dtype(); }

int rank_of(const operand& value) { return value.weak ? 0 : value.array.ndim(); }

shape shape_of(const operand& value) { return value.weak ? shape() : value.array.shape(); }

dtype common_type(std::span<const operand> values) {
    std::vector<operand_type> numbers;
    std::optional<dtype> compound;
    for (const operand& each : values) {
        const dtype type = own_type(each);
        if (type.id() < type_id::vector) {
            numbers.push_back({type.id(), each.weak});
        } else {
            compound = promote_types(compound.value_or(type), type);
        }
    }
    return compound.value_or(promote_together(numbers));
}

dtype common_type(dtype first, dtype second, bool is_weak) {
    if (!is_weak || first.id() >= type_id::vector) return is_weak ? first : promote_types(first, second);
    return promote_together(std::array{operand_type{first.id()}, operand_type{second.id(), true}});
}

any_array as_array(std::string_view name, operand value, dtype type) {
    return array_of(operand_as(name, std::move(value), type));
}

any_array as_array(operand value) {
    if (!value.weak) return untyped(std::move(value.array));
    return array_of(constant_of("asarray", value.value, value.value.id()));
}

any_array as_float(handle array) {
    const type_id type = array.dtype().id();
    return untyped(is_whole(type) ? astype(std::move(array), inexact_of(type)) : std::move(array));
}

any_array as_real_float(std::string_view name, handle array) {
    if (const dtype type = array.dtype(); is_complex(type.id()) || type.id() == type_id::record)
        throw type_error(fmt::format("{}: takes real numbers, not {}", name, type.name()));
    return as_float(std::move(array));
}

any_array checked_positions(std::string_view name, handle positions, std::int64_t extent) {
    if (const dtype type = positions.dtype(); !is_whole(type.id()))
        throw type_error(fmt::format("{}: indices are integers, not {}", name, type.name()));
    const any_array wide = array_of(make_cast(node_of(std::move(positions)), type_id::int64));
    return array_of(checked_value(node_of(wide), node_of(wide < 0 || wide >= extent), value_fault::position));
}

any_array combined(op operation, operand x, operand y) {
    operand both[] = {std::move(x), std::move(y)};
    return untyped(apply(operation, both));
}

std::pair<any_array, any_array> as_real_floats(std::string_view name, operand x, operand y) {
    const std::array types{operand_type{own_type(x).id(), x.weak}, operand_type{own_type(y).id(), y.weak}};
    if (is_compound(types[0].id) || is_compound(types[1].id)) {
        throw type_error(
            fmt::format("{}: takes real numbers, not {} and {}", name, own_type(x).name(), own_type(y).name()));
    }
    const dtype type = resolve(op::copysign, types).result;
    any_array first = as_array(name, std::move(x), type);
    return {std::move(first), as_array(name, std::move(y), type)};
}

void require_integers(std::string_view name, dtype type, bool takes_bool) {
    if (is_integer(type.id()) || (takes_bool && type == type_id::bool_)) return;
    throw type_error(fmt::format("{}: takes integers, not {}", name, type.name()));
}

any_array positions_in_mode(std::string_view name, handle positions, std::int64_t extent, index_mode mode) {
    if (mode == index_mode::raise) return untyped(std::move(positions));
    require_integers(name, positions.dtype(), true);
    any_array wide = untyped(astype(std::move(positions), type_id::int64));
    if (extent == 0) return wide;
    return mode == index_mode::wrap ? std::move(wide) % extent : lazy::clip(std::move(wide), 0, extent - 1);
}

any_array sliced(any_array array, std::size_t axis, const slice& range) {
    index_list items(axis, slice());
    items.push_back(range);
    return untyped(read_part(std::move(array), items));
}

any_array with_trailing_axes(any_array array, int count) {
    index_list items{ellipsis};
    for (int added = 0; added < count; ++added) items.push_back(newaxis);
    return untyped(read_part(std::move(array), items));
}

shape axes_in_order(std::string_view name, const axes& chosen, int rank) {
    normalize_axes(name, chosen, rank);
    shape list;
    for (std::size_t i = 0; i < (chosen.all() ? static_cast<std::size_t>(rank) : chosen.list().size()); ++i)
        list.push_back(static_cast<std::int64_t>(chosen.all() ? i : normalize_axis(name, chosen.list()[i], rank)));
    return list;
}

std::int64_t length_along(std::string_view name, const handle& array, optional_integer axis) {
    return axis ? array.shape()[normalize_axis(name, *axis, array.ndim())] : array.size();
}

any_array weights_for(std::string_view name, any_array weights, const shape& extents, const axes& axis) {
    if (weights.shape() == extents) return weights;
    if (axis.all()) {
        throw type_error(fmt::format("{}: weights of shape {} for shape {} need an axis", name,
                                     to_string(weights.shape()), to_string(extents)));
    }
    const shape chosen = axes_in_order(name, axis, static_cast<int>(extents.size()));
    shape wanted;
    for (const std::int64_t each : chosen) wanted.push_back(extents[each]);
    if (weights.shape() != wanted) {
        throw shape_error(fmt::format("{}: weights of shape {} do not match axes {} of {}", name,
                                      to_string(weights.shape()), to_string(chosen), to_string(extents)));
    }
    const shape own = axes_in_order(name, none, weights.ndim());
    const int others = static_cast<int>(extents.size() - chosen.size());
    return lazy::moveaxis(with_trailing_axes(std::move(weights), others), own, chosen);
}

}  // namespace lazy::detail
