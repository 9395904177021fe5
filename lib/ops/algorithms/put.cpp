#include <fmt/format.h>

#include <algorithm>

#include <lazy_array/elementwise.hpp>
#include <lazy_array/scatter.hpp>

#include "lib/core/leaves.hpp"
#include "lib/graph/axes.hpp"
#include "lib/graph/primitive.hpp"
#include "lib/ops/assigned_value.hpp"
#include "lib/ops/conversion.hpp"
#include "lib/ops/primitives.hpp"
#include "lib/ops/versions.hpp"

namespace lazy::detail {
namespace {

/// The row-major positions that an index picks from an array of this shape.
node_ref positions_at(const shape& extents, const index_list& indices) {
    return node_of(read_part(handle_of(make_reshape(make_position(extents.elements()), extents)), indices));
}

/// Gives each array its next version. An alias is changed as a value, which is then written back.
void write_through(std::span<handle* const> arrays, const primitive_attributes& how, node_list operands,
                   const node_list& functions = {}) {
    std::vector<std::optional<handle>> values;
    for (const handle* each : arrays) {
        std::optional<handle> copy = copy_for_scatter(*each);
        values.push_back(copy || aliased_part(*each) == nullptr ? std::move(copy) : std::optional(*each));
    }
    std::vector<handle*> targets;
    node_list versions;
    for (std::size_t i = 0; i < arrays.size(); ++i)
        versions.push_back(node_of(*targets.emplace_back(values[i] ? &*values[i] : arrays[i])));
    versions = make_scatter(how, versions, operands[0], sublist(operands, 1, arrays.size()), functions);
    operands.clear();
    take_versions(targets, std::move(versions), false);
    for (std::size_t i = 0; i < arrays.size(); ++i) {
        if (values[i]) write_whole(*arrays[i], std::move(*values[i]));
    }
}

/// `count` of the values, which start again when they run out.
node_ref repeated(const node_ref& values, std::int64_t count) {
    const std::int64_t size = values->extents[0];
    if (size == 0) throw shape_error("put: there are indices but no values");
    if (size == 1 || size >= count) return slice_axis(values, 0, 0, count, size == 1 ? 0 : 1);
    return slice_axis(flatten(insert_axis(values, 0, divide_up(count, size))), 0, 0, count);
}

/// The type in which values are added to the elements of an array. Each sum is then converted to the array's type.
dtype type_to_add(dtype array, const operand& value) {
    const dtype given = value.weak ? value.value.id() : value.array.dtype();
    const type_id own = component_type(array).id();
    const type_id other = component_type(given).id();
    if (own == type_id::record || other == type_id::record || (is_complex(other) && !is_complex(own))) {
        throw type_error(
            fmt::format("add_at: values of {} cannot be added to an array of {}", given.name(), array.name()));
    }
    // Integers wrap to the same result whether they are converted first or last.
    if (is_integer(own) && kind_of(other) < 2) return array;
    const operand_type both[] = {{own}, {other, value.weak}};
    return with_components(array, promote(both));
}

/// How many of the first axes an index picks from, if it leaves the others whole. Else, all of them.
std::size_t axes_picked_from(const index_list& indices, std::size_t rank) {
    std::size_t picked = 0;
    std::size_t items = 0;
    for (; items < indices.size(); ++items) {
        if (const auto* const array = std::get_if<handle>(&indices[items])) {
            picked += array->dtype() == type_id::bool_ ? array->ndim() : 1;
        } else if (std::holds_alternative<std::int64_t>(indices[items])) {
            ++picked;
        } else {
            break;
        }
    }
    const auto is_whole = [](const index_item& each) {
        const auto* const range = std::get_if<slice>(&each);
        return range != nullptr ? !range->start && !range->stop && range->step.value_or(1) == 1
                                : std::holds_alternative<ellipsis_t>(each);
    };
    return picked > 0 && std::ranges::all_of(std::span(indices).subspan(items), is_whole) ? std::min(picked, rank)
                                                                                          : rank;
}

/// Folds values into the elements that an index picks. If those are whole rows, there is a position for each row.
void fold_into(std::string_view name, handle& array, const index_list& indices, node_ref values,
               const node_list& function) {
    const shape extents = array.shape();
    const std::size_t picked = axes_picked_from(indices, extents.size());
    const shape row = std::span(extents).subspan(picked);
    shape rows = leading(extents, row.size());
    rows.resize(extents.size(), 1);
    const bool has_rows = row.elements() > 1;
    node_ref positions = positions_at(has_rows ? rows : extents, indices);
    const shape part = has_rows ? joined(leading(positions->extents, row.size()), row) : positions->extents;
    if (!broadcasts_to(values->extents, part)) {
        throw shape_error(fmt::format("{}: values of shape {} do not broadcast to {}", name, to_string(values->extents),
                                      to_string(part)));
    }
    if (part.elements() == 0) return;
    const std::int64_t count = positions->extents.elements();
    node_list operands{
        flatten(std::exchange(positions, {})),
        make_reshape(make_broadcast(std::move(values), part), has_rows ? shape{count, row.elements()} : shape{count})};
    write_through(std::array{&array}, scatter_add_attributes{}, std::move(operands), function);
}

}  // namespace

void put(std::span<handle* const> arrays, const index_item& indices, std::span<operand> values) {
    if (arrays.size() != values.size()) {
        throw value_error(fmt::format("put: {} arrays need as many values, not {}", arrays.size(), values.size()));
    }
    if (arrays.empty()) return;
    const std::int64_t size = arrays[0]->size();
    node_list operands{flatten(positions_at(size, {indices}))};
    const std::int64_t count = operands[0]->extents[0];
    for (std::size_t i = 0; i < arrays.size() && count > 0; ++i) {
        if (arrays[i]->size() != size) {
            throw shape_error(
                fmt::format("put: arrays that share indices have {} and {} elements", size, arrays[i]->size()));
        }
        operands.push_back(
            repeated(flatten(settle(assigned_as("put", std::move(values[i]), arrays[i]->dtype()))), count));
    }
    if (count == 0) return;
    write_through(arrays, scatter_attributes{}, std::move(operands));
}

void add_at(handle& array, const index_list& indices, operand value) {
    const dtype type = type_to_add(array.dtype(), value);
    if (value.weak && is_integer(value.value.id()) && is_integer(type.id()))
        value = handle_of(make_constant(value.value, type.id()));
    fold_into("add_at", array, indices, settle(operand_as("add_at", std::move(value), type)), {});
}

void fold_at(const traced_function& combine, handle& array, const index_list& indices, operand value) {
    const dtype type = combine.parameters[0].dtype();
    node_ref values = settle(operand_as("at", std::move(value), type));
    if (leaves_of(type).size() == leaves_of(array.dtype()).size())
        return fold_into("at", array, indices, std::move(values), function_of(combine, type));
    // Between real and complex numbers no kernel converts part by part, so the folds are made in a copy.
    handle folds = astype(handle(array), type);
    fold_into("at", folds, indices, std::move(values), function_of(combine, type));
    operand written[] = {astype(read_part(std::move(folds), indices), array.dtype())};
    put(std::array{&array}, handle_of(positions_at(array.shape(), indices)), written);
}

}  // namespace lazy::detail
