// Assignment to arrays and their parts. A write goes in place when nothing else can read the memory.
#include "lib/ops/writes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include <lazy_array/elementwise.hpp>

#include "lib/core/numpy_class.hpp"
#include "lib/core/structs.hpp"
#include "lib/exec/evaluate.hpp"
#include "lib/graph/primitive.hpp"
#include "lib/ops/assigned_value.hpp"
#include "lib/ops/conversion.hpp"
#include "lib/ops/indexing.hpp"
#include "lib/ops/masks.hpp"

namespace lazy::detail {
namespace {

using step_span = std::span<const access_step>;

node_ref follow(handle array, step_span steps) {
    for (const access_step& step : steps) array = read_part(std::move(array), step);
    return node_of(std::move(array));
}

bool is_field(const access_step& step) { return std::holds_alternative<field_step>(step); }

bool is_external(const handle& array) {
    const node& value = *handle_access::raw(array);
    return value.is_stored() && value.memory->is_external;
}

/// Whether no two elements of a stored node share memory, as those of a broadcast or of windows do.
bool has_distinct_elements(const node& stored) {
    small_vector<std::pair<std::int64_t, std::int64_t>, 4> steps;
    for (std::size_t axis = 0; axis < stored.extents.size(); ++axis) {
        if (stored.extents[axis] > 1) steps.push_back({std::abs(stored.numbers[axis + 1]), stored.extents[axis]});
    }
    std::sort(steps.begin(), steps.end());
    auto span = static_cast<std::int64_t>(stored.type.itemsize());
    for (const auto& [stride, extent] : steps) {
        if (stride < span) return false;
        span += stride * (extent - 1);
    }
    return true;
}

/// As in NumPy, a value may have more axes than its target if the extra ones have extent 1.
node_ref fit(node_ref value, const shape& extents) {
    value = settle(std::move(value));
    shape trimmed = value->extents;
    while (trimmed.size() > extents.size() && trimmed[0] == 1) trimmed.erase_at(0);
    if (!broadcasts_to(trimmed, extents)) {
        throw shape_error(fmt::format("assignment: a value of shape {} does not broadcast to {}",
                                      to_string(value->extents), to_string(extents)));
    }
    return make_broadcast(make_reshape(std::move(value), trimmed), extents);
}

void replace_with_copy(handle& array) {
    node_ref copy = make_copy(node_of(array));
    // The old value is let go first, so that the copy can take its memory if nothing else has it.
    array = handle(node_ref(copy).release());
    evaluate(copy);
}

/// `value` is moved into the writes, so that this function's own reference does not count as an observer.
write_outcome try_in_place(handle& array, step_span steps, node_ref& value, bool may_stage) {
    node_list writes;
    {
        const node_list targets = leaves_of(follow(array, steps));
        const node_list sources = leaves_of(value);
        for (std::size_t i = 0; i < targets.size(); ++i) {
            writes.push_back(make_node(node_kind::assign, targets[i]->type, targets[i]->extents));
            add_input(*writes.back(), make_copy(sources[i]));
            add_input(*writes.back(), targets[i]);
        }
    }
    small_vector<node*, 4> roots;
    for (const node_ref& each : writes) roots.push_back(each.get());
    const dtype type = value->type;
    const shape extents = value->extents;
    value = {};
    const write_outcome outcome = write_in_place(*handle_access::raw(array), roots, may_stage);
    if (outcome == write_outcome::done) return outcome;
    node_list leaves;
    for (const node_ref& each : writes) leaves.push_back(inputs_of(*inputs_of(*each)[0])[0]);
    value = make_broadcast(make_pack(type, std::move(leaves)), extents);
    return outcome;
}

/// If the part is a box of unit-step slices, the array with `value` inside that box, as one expression.
node_ref with_box_replaced(const node_ref& old, step_span steps, const node_ref& value) {
    const index_list* items = steps.size() == 1 ? std::get_if<index_list>(&steps[0]) : nullptr;
    if (items == nullptr || value->extents.size() != old->extents.size()) return {};
    const std::size_t rank = old->extents.size();
    shape origin;
    origin.resize(rank, 0);
    node_ref inside;
    for (std::size_t axis = 0; axis < items->size(); ++axis) {
        const slice* given = std::get_if<slice>(&(*items)[axis]);
        if (given == nullptr || given->step.value_or(1) != 1) return {};
        const slice_range range = resolve_slice(*given, old->extents[axis]);
        origin[axis] = range.start;
        if (range.count == old->extents[axis]) continue;
        // As unsigned numbers, the positions before the start are past the count too.
        const any_array offset = array_of(make_position(old->extents[axis], axis, rank)) - range.start;
        node_ref within = node_of(offset.astype(integer_type(false, offset.dtype().itemsize())) < range.count);
        inside = inside ? make_elementwise(op::logical_and, {inside, within}) : within;
    }
    if (!inside) return value;
    return node_of(where(array_of(inside), array_of(make_overhang(value, origin, old->extents)), array_of(old)));
}

void write_view(handle& array, step_span steps, node_ref value) {
    node* const old = handle_access::raw(array);
    const bool external = is_external(array);
    // By proportion alone, so that a recording at one size holds the expression that another size evaluates.
    const bool is_large = !external && 2 * value->extents.elements() > old->extents.elements();
    if (old->is_stored() && has_distinct_elements(*old)) {
        write_outcome outcome = try_in_place(array, steps, value, !is_large);
        // A named value that still reads the array stops doing so once it is stored.
        if (outcome == write_outcome::observed && !value->is_stored() && value->references > 1) {
            evaluate(value);
            outcome = try_in_place(array, steps, value, !is_large);
        }
        if (outcome == write_outcome::done) return;
    }
    // When most of the array changes and it cannot be done in place, one pass writes the new array whole.
    if (node_ref whole = is_large ? with_box_replaced(node_ref(old), steps, value) : node_ref()) {
        value = {};
        array = handle(node_ref(whole).release());
        evaluate(whole);
        return;
    }
    if (!old->is_stored()) evaluate(node_ref(old));
    if (has_distinct_elements(*old) && try_in_place(array, steps, value, true) == write_outcome::done) return;
    if (external) throw value_error("assignment: elements of this borrowed array share memory");
    replace_with_copy(array);
    try_in_place(array, steps, value, true);
}

/// Writes through any steps, by following them from an array of row-major positions.
void write_scattered(handle& array, step_span steps, node_ref value) {
    const shape extents = array.shape();
    const std::int64_t size = extents.elements();
    handle positions = handle_of(make_reshape(make_position(size), extents));
    std::vector<access_step> fields;
    for (const access_step& step : steps) {
        if (is_field(step)) {
            fields.push_back(step);
        } else {
            positions = read_part(std::move(positions), step);
        }
    }
    node_ref places = node_of(std::move(positions));
    const std::int64_t count = places->extents.elements();
    value = make_reshape(fit(std::move(value), places->extents), count);
    places = make_reshape(std::move(places), count);
    if (count == 0) return;
    dtype type = array.dtype();
    std::int64_t offset = 0;
    for (const access_step& step : fields) {
        const field_info& field = type.fields()[std::get<field_step>(step).position];
        offset += static_cast<std::int64_t>(field.offset);
        type = field.type;
    }
    const node_ref next = make_scatter(node_of(array), std::move(places), std::move(value), offset);
    array = handle(node_ref(next).release());
    evaluate(next);
}

/// `old` with `value` where the mask is true, if that needs no count: for one value, or values under the same mask.
node_ref with_mask_replaced(const node_ref& old, const node_ref& mask, const node_ref& value) {
    check_mask(mask->extents, old->extents, 0);
    const auto parts = element_mask(*value);
    const shape row(std::span(old->extents).subspan(mask->extents.size()));
    if (parts ? parts->mask != mask || !row.empty()
              : value->kind() == node_kind::masked || !broadcasts_to(value->extents, row))
        return {};
    shape padded = mask->extents;
    padded.resize(old->extents.size(), 1);
    return node_of(where(array_of(make_reshape(mask, padded)), array_of(parts ? parts->values : value), array_of(old)));
}

node_ref updated(handle old, op operation, operand value) {
    const dtype type = old.dtype();
    const node_ref before = peek(old);
    operand operands[] = {std::move(old), std::move(value)};
    handle result = apply(operation, operands);
    if ((result.dtype().id() == type_id::vector) != (type.id() == type_id::vector) ||
        !casts_within_kind(component_type(result.dtype()).id(), component_type(type).id())) {
        throw also<type_error>(numpy_class::casting,
                               fmt::format("{}: a result of {} does not fit an array of {}", info(operation).name,
                                           result.dtype().name(), type.name()));
    }
    node_ref after = operand_as(info(operation).name, std::move(result), type);
    if (after->extents != before->extents) {
        throw shape_error(fmt::format("{}: a result of shape {} does not fit an array of shape {}",
                                      info(operation).name, to_string(after->extents), to_string(before->extents)));
    }
    return after;
}

/// Whether `value` is the very memory that the steps lead to, as at the end of Python's `a[1:] += b`.
bool is_in_place_already(const handle& array, step_span steps, const node& value) {
    const node& whole = *handle_access::raw(array);
    if (!whole.is_stored() || !value.is_stored() || whole.memory != value.memory) return false;
    if (std::any_of(steps.begin(), steps.end(), has_index_arrays)) return false;
    const node_ref part = follow(array, steps);
    return part->is_stored() && part->extents == value.extents && part->numbers == value.numbers;
}

/// The first step that adds a field's axes, or the number of steps.
std::size_t first_field_with_axes(dtype type, step_span steps) {
    for (std::size_t i = 0; i < steps.size(); ++i) {
        if (!is_field(steps[i])) continue;
        type = type.fields()[std::get<field_step>(steps[i]).position].type;
        if (sub_array_of(type) != nullptr) return i;
    }
    return steps.size();
}

/// Writes to a copy of the part that the first `count` steps lead to, and then writes that copy back.
void write_in_two_stages(handle& array, step_span steps, std::size_t count, node_ref value) {
    handle part = handle_of(make_copy(follow(array, steps.first(count))));
    write(part, steps.subspan(count), std::move(value));
    write(array, steps.first(count), node_of(std::move(part)));
}

/// Whether `write_view` can follow the steps: they lead to a strided part of the stored array.
bool is_strided_part(const handle& array, step_span steps) {
    if (std::any_of(steps.begin(), steps.end(), has_index_arrays)) return false;
    evaluate(node_of(array));
    return follow(array, steps)->is_stored();
}

void write_path(const part_path& path, node_ref value) {
    handle* const array = path.source->array();
    if (array == nullptr || handle_access::raw(*array) == nullptr)
        throw value_error("assignment: the array that this is a part of is gone");
    write(*array, path.steps, std::move(value));
}

void write_all(handle& array, node_ref value) {
    const part_path* const part = aliased_part(array);
    return part != nullptr ? write_path(*part, std::move(value)) : write(array, {}, std::move(value));
}

}  // namespace

node& make_writable(handle& array, bool dense) {
    evaluate(node_of(array));
    node& stored = *handle_access::raw(array);
    const bool has_layout = dense ? is_dense(stored) : has_distinct_elements(stored);
    if (!has_layout && is_external(array))
        throw value_error("this write needs a borrowed array to lie in row-major order without gaps");
    if (!has_layout || !is_sole_owner(stored)) replace_with_copy(array);
    return *handle_access::raw(array);
}

node& make_whole_buffer(handle& array) {
    if (aliased_part(array) != nullptr) throw value_error("an alias has no buffer of its own; pass its source");
    if (make_writable(array, true).numbers[0] != 0) {
        if (is_external(array))
            throw value_error("this borrowed array does not start at the start of a buffer; copy it");
        replace_with_copy(array);
    }
    return *handle_access::raw(array);
}

void write(handle& array, step_span steps, node_ref value) {
    if (is_in_place_already(array, steps, *value)) return;
    // Only a borrowed array's own writes may reach its memory.
    if (value->is_stored() && value->memory->is_external) value = make_copy(std::move(value));
    if (const handle* mask = steps.empty() ? nullptr : sole_mask(steps.back())) {
        const step_span outer = steps.first(steps.size() - 1);
        if (node_ref whole = with_mask_replaced(follow(array, outer), node_of(*mask), value)) {
            value = std::move(whole);
            steps = outer;
        }
    }
    // Positions in the array cannot tell the elements of a field with a shape apart.
    if (const std::size_t field = first_field_with_axes(array.dtype(), steps);
        field < steps.size() && peek(array)->open == 0 && !is_strided_part(array, steps)) {
        return write_in_two_stages(array, steps, field + 1 < steps.size() ? field + 1 : field, std::move(value));
    }
    // A field of a pending value is replaced in the graph, which is also how an operator changes a struct.
    while (!steps.empty() && std::all_of(steps.begin(), steps.end(), is_field) && !node_of(array)->is_stored()) {
        const node_ref outer = follow(array, steps.first(steps.size() - 1));
        const std::size_t position = std::get<field_step>(steps.back()).position;
        node_list leaves;
        for (std::size_t i = 0; i < outer->type.fields().size(); ++i) {
            leaves.append(leaves_of(i == position ? fit(value, outer->extents) : make_field(outer, i)));
        }
        value = make_pack(outer->type, std::move(leaves));
        steps = steps.first(steps.size() - 1);
    }
    if (steps.empty() && !is_external(array)) {
        const bool stays_pending = value->kind() == node_kind::masked && peek(array)->kind() == node_kind::masked;
        array = handle_of(stays_pending ? std::move(value) : fit(std::move(value), array.shape()));
        return;
    }
    const auto is_reshape = [](const access_step& step) { return std::holds_alternative<reshape_step>(step); };
    const bool is_row_major = array.is_evaluated() && is_dense(*handle_access::raw(array));
    if (!is_row_major && std::any_of(steps.begin(), steps.end(), is_reshape)) make_writable(array, true);
    if (std::any_of(steps.begin(), steps.end(), has_index_arrays))
        return write_scattered(array, steps, std::move(value));
    node_ref part = follow(handle_of(node_of(array)), steps);
    if (!part->is_stored() && array.is_evaluated()) {
        part = {};
        return write_scattered(array, steps, std::move(value));
    }
    value = fit(std::move(value), std::exchange(part, {})->extents);
    if (value->extents.elements() > 0) write_view(array, steps, std::move(value));
}

void write_whole(handle& array, operand value) {
    node_ref source = settle(assigned_as("assignment", std::move(value), array.dtype()));
    write_all(array, std::move(source));
}

void update_whole(handle& array, op operation, operand value) {
    node_ref source = updated(array, operation, std::move(value));
    write_all(array, std::move(source));
}

void write_part(const part_ref& path, handle snapshot, operand value) {
    const dtype type = peek(std::move(snapshot))->type;
    node_ref source = assigned_as("assignment", std::move(value), type);
    write_path(*path, std::move(source));
}

void update_part(const part_ref& path, handle snapshot, op operation, operand value) {
    node_ref source = updated(std::move(snapshot), operation, std::move(value));
    write_path(*path, std::move(source));
}

}  // namespace lazy::detail
