#include "lib/ops/field_axes.hpp"

#include <fmt/format.h>

#include <lazy_array/elementwise.hpp>

#include "lib/core/leaves.hpp"
#include "lib/exec/evaluate.hpp"
#include "lib/graph/attributes.hpp"
#include "lib/ops/conversion.hpp"
#include "lib/ops/manipulation.hpp"

namespace lazy::detail {
namespace {

/// An expression computes every element of the field for each one that is read, so a larger field is stored first.
constexpr std::int64_t most_selected_elements = 16;

/// A pending field's elements along one last axis.
node_ref select_elements(const node_ref& field, const sub_array& inner) {
    const node_list leaves = leaves_of(field);
    const std::size_t width = leaves_of(inner.element).size();
    const std::int64_t count = inner.extents.elements();
    node_ref rows;
    for (std::int64_t i = 0; i < count; ++i) {
        node_list own;
        own.append(std::span(leaves).subspan(static_cast<std::size_t>(i) * width, width));
        const node_ref element = make_broadcast(make_pack(inner.element, std::move(own)), field->extents);
        const node_ref column = insert_axis(element, field->extents.size());
        const node_ref is_earlier = make_elementwise(op::less, {make_position(count), make_literal(i, type_id::int32)});
        rows = rows ? node_of(where(array_of(is_earlier), array_of(rows), array_of(column))) : column;
    }
    return rows;
}

}  // namespace

node_ref field_with_axes(const node_ref& value, std::size_t position) {
    node_ref field = make_field(value, position);
    const sub_array* const inner = sub_array_of(field->type);
    if (inner == nullptr || value->open != 0) return field;
    shape extents = field->extents;
    extents.append(inner->extents);
    check_shape("field", extents, inner->element.itemsize());
    if (!field->is_stored()) {
        if (inner->extents.elements() <= most_selected_elements)
            return make_reshape(select_elements(field, *inner), std::move(extents));
        evaluate(value);
        field = make_field(value, position);
    }
    stored_layout layout = as_stored(*field);
    layout.strides.append(dense_strides(inner->extents, inner->element.itemsize()));
    return make_stored(field->memory, inner->element, std::move(extents), layout);
}

node_ref field_from(operand given, dtype type) {
    const sub_array* const inner = sub_array_of(type);
    const bool is_whole = !given.weak && (given.array.dtype() == type || given.array.dtype().id() == type_id::vector);
    node_ref values = settle(operand_as("pack", std::move(given), is_whole ? type : field_element(type)));
    if (inner == nullptr || is_whole) return values;
    if (values->extents.empty()) {
        node_list leaves;
        for (std::int64_t i = 0; i < inner->extents.elements(); ++i) leaves.append(leaves_of(values));
        return make_pack(type, std::move(leaves));
    }
    const std::size_t rank = std::max(values->extents.size(), inner->extents.size()) - inner->extents.size();
    shape rows(std::span(values->extents).first(rank));
    shape extents = rows;
    extents.append(inner->extents);
    if (!broadcasts_to(values->extents, extents)) {
        throw shape_error(fmt::format("the last axes of shape {} do not broadcast to a field of shape {}",
                                      to_string(values->extents), to_string(inner->extents)));
    }
    rows.push_back(inner->extents.elements());
    values = make_reshape(make_broadcast(std::move(values), extents), rows);
    node_list leaves;
    for (std::int64_t i = 0; i < rows.back(); ++i) leaves.append(leaves_of(pick_from_axis(values, rank, i)));
    return make_pack(type, std::move(leaves));
}

node_ref part_of_field(const node_ref& field, const index_list& items) {
    sub_array part = *sub_array_of(field->type);
    std::int64_t first = 0;
    for (const index_item& item : items) {
        const std::int64_t* const position = std::get_if<std::int64_t>(&item);
        if (position == nullptr || part.extents.empty() || *position < -part.extents[0] ||
            *position >= part.extents[0]) {
            throw index_error(
                fmt::format("in an operator, a field of {} takes only integers within its shape", field->type.name()));
        }
        const std::int64_t extent = part.extents[0];
        part.extents.erase_at(0);
        first += (*position + extent) % extent * part.extents.elements();
    }
    const dtype type = dtype_of(part);
    const node_list all = leaves_of(field);
    node_list chosen;
    chosen.append(std::span(all).subspan(static_cast<std::size_t>(first) * leaves_of(part.element).size(),
                                         leaves_of(type).size()));
    return make_pack(type, std::move(chosen));
}

dtype field_element(dtype type) {
    const sub_array* const inner = sub_array_of(type);
    return inner != nullptr ? inner->element : type;
}

}  // namespace lazy::detail
