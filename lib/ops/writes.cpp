// Assignment to arrays and their parts. Each write makes a node for the array's next version: an expression where
// that says it all, an `update` for a region, and a scatter for any other positions.
#include "lib/ops/writes.hpp"

#include <fmt/format.h>

#include <algorithm>

#include <lazy_array/elementwise.hpp>

#include "lib/core/numpy_class.hpp"
#include "lib/core/storage.hpp"
#include "lib/core/structs.hpp"
#include "lib/graph/parts.hpp"
#include "lib/graph/primitive.hpp"
#include "lib/ops/assigned_value.hpp"
#include "lib/ops/conversion.hpp"
#include "lib/ops/fused_writes.hpp"
#include "lib/ops/indexing.hpp"
#include "lib/ops/masks.hpp"
#include "lib/ops/regions.hpp"
#include "lib/ops/retyping.hpp"
#include "lib/ops/small_arrays.hpp"
#include "lib/ops/versions.hpp"

namespace lazy::detail {
namespace {

using step_span = std::span<const access_step>;

struct write_manner : write_options {
    /// Whether the array may simply become an expression, which then fuses with what follows.
    bool may_be_expression = true;
};

void write_steps(handle& array, step_span steps, node_ref value, write_manner manner);

/// Whether an array that became an expression of `operand` could be lost: to a bad index in it, or with borrowed
/// memory.
bool is_fragile(const node& operand) {
    return may_fault(operand) || (operand.is_stored() ? operand.memory->is_shared() : operand.reads_shared);
}

node_ref follow(handle array, step_span steps) {
    for (const access_step& step : steps) array = read_part(std::move(array), step);
    return node_of(std::move(array));
}

bool is_field(const access_step& step) { return std::holds_alternative<field_step>(step); }

bool keeps_every_element(const access_step& step) {
    return std::holds_alternative<transpose_step>(step) || std::holds_alternative<reshape_step>(step);
}

/// As in NumPy, a value may have more axes than its target if the extra ones have extent 1.
node_ref trimmed(node_ref value, const shape& extents) {
    value = settle(std::move(value));
    shape rest = value->extents;
    while (rest.size() > extents.size() && rest[0] == 1) rest.erase_at(0);
    if (!broadcasts_to(rest, extents)) {
        throw shape_error(fmt::format("assignment: a value of shape {} does not broadcast to {}",
                                      to_string(value->extents), to_string(extents)));
    }
    return make_reshape(std::move(value), rest);
}

node_ref fit(node_ref value, const shape& extents) {
    return make_broadcast(trimmed(std::move(value), extents), extents);
}

/// Whether `value` is the very part of `base` that it would be written to.
bool is_in_place_already(const node_ref& base, const region& place, const node_ref& value) {
    if (value->type != base->type || value->extents != place.extents || place.seen != base->extents) return false;
    if (value->is_stored()) {
        return base->is_stored() && value->memory == base->memory &&
               as_stored(*value) == as_stored(*base).through(place.map, place.extents.size());
    }
    const std::lock_guard lock(graph_mutex());
    return value->kind() == node_kind::view && value->inputs[0] == base && value->numbers == place.map.numbers();
}

void write_region(handle& array, located_part part, node_ref value, const write_manner& manner) {
    const shape extents = part.place.part_extents();
    value = trimmed(std::move(value), extents);
    node_ref base = node_of(array);
    if (extents.elements() == 0 || (part.offsets.empty() && is_in_place_already(base, part.place, value))) return;
    if (is_shared(array) && !can_write_in_place(part.place, as_stored(*base), base->type, base->extents))
        throw value_error(
            "assignment: this borrowed array's elements share memory, or lie in an order that a reshape loses");
    // The old version must not count as held if the array is evaluated as it is assigned.
    base = {};
    const update_attributes written{std::move(part.place), std::move(part.leaf_offsets), is_shared(array),
                                    manner.passes_faults};
    if (manner.may_be_expression && !manner.passes_faults && write_patch(array, written, value)) return;
    node_list leaves = leaves_of(std::exchange(value, {}));
    // Staging stores the leaves, which must not change what a node of the user's is.
    for (node_ref& each : leaves) {
        if (each->kind() != node_kind::constant) each = make_copy(std::move(each));
    }
    node_ref next = make_update(node_of(array), written, std::move(leaves), std::move(part.offsets));
    take_version(array, std::move(next), manner.at_once);
}

/// Writes through any steps, by following them from an array of row-major positions.
void write_scattered(handle& array, step_span steps, node_ref value, const write_manner& manner) {
    const shape extents = array.shape();
    const std::int64_t size = extents.elements();
    handle positions = handle_of(make_reshape(make_position(size), extents));
    dtype type = array.dtype();
    std::int64_t offset = 0;
    for (const access_step& step : steps) {
        if (const auto* const chosen = std::get_if<field_step>(&step)) {
            const field_info& field = type.fields()[chosen->position];
            offset += static_cast<std::int64_t>(field.offset);
            type = field.type;
        } else {
            positions = read_part(std::move(positions), step);
        }
    }
    node_ref places = node_of(std::move(positions));
    const std::int64_t count = places->extents.elements();
    value = make_reshape(fit(std::move(value), places->extents), count);
    places = make_reshape(std::move(places), count);
    if (count == 0) return;
    std::optional<handle> copy = copy_for_scatter(array);
    handle& target = copy ? *copy : array;
    take_version(target, make_scatter(node_of(target), std::move(places), std::move(value), offset), manner.at_once);
    if (copy) write_whole(array, std::move(*copy));
}

/// Changes the whole array as `count` transposes and reshapes show it, and then takes those back.
void write_rearranged(handle& array, step_span steps, std::size_t count, node_ref value, const write_manner& manner) {
    std::vector<access_step> back;
    handle shown = array;
    for (const access_step& step : steps.first(count)) {
        const shape extents = shown.shape();
        back.emplace_back(reshape_step{extents});
        if (const auto* const order = std::get_if<transpose_step>(&step)) {
            const index_map map = resolve_transpose(extents, order->permutation).map;
            shape inverse;
            for (std::size_t source = 0; source < extents.size(); ++source) {
                inverse.push_back(0);
                while (map.step(source, inverse.back()) == 0) ++inverse.back();
            }
            back.back() = transpose_step{inverse};
        }
        shown = read_part(std::move(shown), step);
    }
    write_steps(shown, steps.subspan(count), std::move(value), manner);
    std::ranges::reverse(back);
    array = handle_of(follow(std::move(shown), back));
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
void write_in_two_stages(handle& array, step_span steps, std::size_t count, node_ref value, write_manner manner) {
    handle part = handle_of(make_copy(follow(array, steps.first(count))));
    write_steps(part, steps.subspan(count), std::move(value), manner);
    write_steps(array, steps.first(count), node_of(std::move(part)), manner);
}

/// Writes to a copy of the bytes under the type that step `at` gives them, and then writes those back.
void write_retyped(handle& array, step_span steps, std::size_t at, node_ref value, write_manner manner) {
    const node_ref old = follow(array, steps.first(at));
    handle shown = handle_of(make_copy(retyped_node(old, std::get<retype_step>(steps[at]).type)));
    write_steps(shown, steps.subspan(at + 1), std::move(value), manner);
    write_steps(array, steps.first(at), with_changed_bytes(old, node_of(std::move(shown))), manner);
}

/// `old` with `value` where the mask is true, if that needs no count: for one value, or values under the same mask.
node_ref with_mask_replaced(const node_ref& old, const placed_mask& placed, node_ref value) {
    const node_ref& mask = placed.mask;
    const shape row(std::span(old->extents).subspan(placed.axis + mask->extents.size()));
    const bool is_masked = value->kind() == node_kind::masked;
    const std::size_t axis = is_masked ? pending_axis(*value) : 0;
    if (node_list parts = is_masked ? inputs_of(*value) : node_list(); !parts.empty()) {
        if (parts[1] != mask || parts[0]->extents != old->extents || axis != placed.axis) return {};
        value = std::move(parts[0]);
    } else if (!broadcasts_to(value->extents, row)) {
        return {};
    }
    shape padded = mask->extents;
    padded.resize(old->extents.size() - placed.axis, 1);
    return node_of(where(array_of(make_reshape(mask, padded)), array_of(std::move(value)), array_of(old)));
}

/// `old` with one field replaced, as a pack of leaves. This is also how an operator changes a struct.
node_ref with_field_replaced(const node_ref& old, std::size_t position, const node_ref& value) {
    node_list leaves;
    for (std::size_t i = 0; i < old->type.fields().size(); ++i)
        leaves.append(leaves_of(i == position ? fit(value, old->extents) : make_field(old, i)));
    return make_pack(old->type, std::move(leaves));
}

/// Makes the array an expression of `value`, if the steps allow that at no cost.
bool write_expression(handle& array, step_span steps, node_ref& value, const write_manner& manner) {
    const node& old = *handle_access::raw(array);
    if (steps.empty()) {
        const bool stays_masked = value->kind() == node_kind::masked && old.kind() == node_kind::masked;
        if (stays_masked) return array = handle_of(std::move(value)), true;
        write_all_elements(array, fit(std::move(value), array.shape()));
    } else if (std::ranges::all_of(steps, keeps_every_element)) {
        write_rearranged(array, steps, steps.size(), std::move(value), manner);
    } else {
        const bool is_open = old.open != 0 || value->open != 0;
        if (!std::ranges::all_of(steps, is_field) || (!is_open && (old.is_stored() || is_write(old)))) return false;
        if (old.open == 0 && first_field_with_axes(old.type, steps) < steps.size()) return false;
        const step_span outer = steps.first(steps.size() - 1);
        value = with_field_replaced(follow(array, outer), std::get<field_step>(steps.back()).position, value);
        return write_expression(array, outer, value, manner);
    }
    return true;
}

/// Strides can say more about a part of the user's memory than a region, which knows nothing of its layout.
bool write_shared_part(handle& array, step_span steps, node_ref& value, const write_manner& manner) {
    if (!is_shared(array) || std::ranges::any_of(steps, has_index_arrays)) return false;
    node_ref target = stored_form(follow(array, steps));
    if (!target->is_stored() || !has_distinct_elements(as_stored(*target), target->extents, target->type.itemsize()))
        return false;
    handle part(target.release());
    write_region(part, *locate_part(part.dtype(), part.shape(), {}), std::move(value), manner);
    return true;
}

void write_steps(handle& array, step_span steps, node_ref value, write_manner manner) {
    const auto retypes = [](const access_step& step) { return std::holds_alternative<retype_step>(step); };
    if (const auto found = std::ranges::find_if(steps, retypes); found != steps.end())
        return write_retyped(array, steps, static_cast<std::size_t>(found - steps.begin()), std::move(value), manner);
    if (!steps.empty() && has_mask(steps.back())) {
        const step_span outer = steps.first(steps.size() - 1);
        const node_ref old = follow(array, outer);
        const std::optional<placed_mask> chosen = sole_mask(steps.back(), old->extents);
        if (node_ref whole = chosen ? with_mask_replaced(old, *chosen, value) : node_ref()) {
            // Fused with the next round of a loop, a choice of rows would compute its mask again for each column.
            const bool takes_rows = value->kind() == node_kind::masked && value->extents.size() > chosen->axis + 1;
            manner.may_be_expression = manner.may_be_expression && !is_fragile(*chosen->mask) && !takes_rows;
            value = std::move(whole);
            steps = outer;
        }
    }
    const bool is_open = handle_access::raw(array)->open != 0 || value->open != 0;
    const bool may_be_expression = (manner.may_be_expression || is_open) && !is_shared(array);
    if (may_be_expression && write_expression(array, steps, value, manner)) return;
    if (write_at_once(array, steps, value) || write_shared_part(array, steps, value, manner)) return;
    if (std::optional<located_part> part = locate_part(array.dtype(), array.shape(), steps))
        return write_region(array, std::move(*part), std::move(value), manner);
    // Positions in the array cannot tell the elements of a field with a shape apart.
    if (const std::size_t field = first_field_with_axes(array.dtype(), steps); field < steps.size())
        return write_in_two_stages(array, steps, field + 1 < steps.size() ? field + 1 : field, std::move(value),
                                   manner);
    const auto leading = static_cast<std::size_t>(std::ranges::find_if_not(steps, keeps_every_element) - steps.begin());
    if (leading > 0 && !is_shared(array) && std::ranges::none_of(steps, has_index_arrays))
        return write_rearranged(array, steps, leading, std::move(value), manner);
    write_scattered(array, steps, std::move(value), manner);
}

void write_along(const part_path& path, node_ref value, const write_manner& manner) {
    handle* const array = path.source->array();
    if (array == nullptr || handle_access::raw(*array) == nullptr)
        throw value_error("assignment: the array that this is a part of is gone");
    write_steps(*array, path.steps, std::move(value), manner);
}

void write_all(handle& array, node_ref value, const write_manner& manner) {
    const part_path* const part = aliased_part(array);
    return part != nullptr ? write_along(*part, std::move(value), manner)
                           : write_steps(array, {}, std::move(value), manner);
}

write_manner manner_for(const node& operand, write_options options = {}) {
    return {options, !options.at_once && !is_fragile(operand)};
}

write_manner manner_for(const operand& given) { return given.weak ? write_manner{} : manner_for(*peek(given.array)); }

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

}  // namespace

void write(handle& array, step_span steps, node_ref value, write_options options) {
    const write_manner manner = manner_for(*value, options);
    write_steps(array, steps, std::move(value), manner);
}

void write(const part_path& path, node_ref value, write_options options) {
    const write_manner manner = manner_for(*value, options);
    write_along(path, std::move(value), manner);
}

void write_whole(handle& array, operand value) {
    const write_manner manner = manner_for(value);
    node_ref source = settle(assigned_as("assignment", std::move(value), array.dtype()));
    write_all(array, std::move(source), manner);
}

void update_whole(handle& array, op operation, operand value) {
    const write_manner manner = manner_for(value);
    node_ref source = updated(array, operation, std::move(value));
    write_all(array, std::move(source), manner);
}

void write_part(const part_ref& path, handle snapshot, operand value) {
    const dtype type = peek(std::move(snapshot))->type;
    const write_manner manner = manner_for(value);
    node_ref source = assigned_as("assignment", std::move(value), type);
    write_along(*path, std::move(source), manner);
}

void update_part(const part_ref& path, handle snapshot, op operation, operand value) {
    const write_manner manner = manner_for(value);
    node_ref source = updated(std::move(snapshot), operation, std::move(value));
    write_along(*path, std::move(source), manner);
}

}  // namespace lazy::detail
