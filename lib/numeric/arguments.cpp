#include "lib/numeric/arguments.hpp"

#include <fmt/format.h>

#include <optional>
#include <vector>

#include <lazy_array/detail/common_type.hpp>
#include <lazy_array/elementwise.hpp>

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

}  // namespace lazy::detail
