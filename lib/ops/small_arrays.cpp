#include "lib/ops/small_arrays.hpp"

#include <algorithm>

#include "lib/core/host_tuning.hpp"
#include "lib/exec/evaluate.hpp"
#include "lib/exec/old_readers.hpp"
#include "lib/exec/pending_writes.hpp"
#include "lib/exec/shortcuts.hpp"
#include "lib/exec/small_work.hpp"
#include "lib/exec/tiers.hpp"
#include "lib/graph/parts.hpp"
#include "lib/graph/update.hpp"
#include "lib/ops/conversion.hpp"
#include "lib/ops/indexing.hpp"
#include "lib/ops/sliced_parts.hpp"
#include "lib/runtime/devices.hpp"
#include "lib/runtime/residence.hpp"

namespace lazy::detail {
namespace {

bool is_real(const node& value) { return !is_compound(value.type.id()); }

bool is_mapping(const access_step& step) {
    return std::holds_alternative<transpose_step>(step) ||
           (std::holds_alternative<index_list>(step) && !has_index_arrays(step));
}

struct placed_part {
    shape extents;
    stored_layout layout;
};

placed_part follow_layout(placed_part part, std::span<const access_step> steps) {
    for (const access_step& step : steps) {
        const auto* const items = std::get_if<index_list>(&step);
        mapped_part next = items != nullptr
                               ? resolve_index(part.extents, *items)
                               : resolve_transpose(part.extents, std::get<transpose_step>(step).permutation);
        part.layout = part.layout.through(next.map, next.extents.size());
        part.extents = std::move(next.extents);
    }
    return part;
}

attempt write_placed(node& array, std::span<const access_step> steps, node& value) {
    if (!array.is_stored() || array.memory->host == nullptr || !has_own_elements(array)) return attempt::declined;
    const auto [extents, layout] = follow_layout({array.extents, as_stored(array)}, steps);
    written_part part{array, host::padded(extents), {array.memory->host + layout.offset, {}}};
    for (std::size_t axis = 0; axis < extents.size(); ++axis)
        part.elements.strides[host::most_axes - extents.size() + axis] = extents[axis] > 1 ? layout.strides[axis] : 0;
    return try_to_write(part, value);
}

/// Single elements take no loop, and so may be of any real type, in an array of any rank.
bool store_constant(node& array, std::span<const access_step> steps, const node& value) {
    if (!array.is_stored() || !is_real(array) || value.kind() != node_kind::constant || !value.extents.empty())
        return false;
    const placed_part part = follow_layout({array.extents, as_stored(array)}, steps);
    return part.extents.elements() == 1 && store_element(array, part.layout.offset, stored_bits(value));
}

/// A copy whose axes lie in memory in the same order.
node_ref copy_at_hand(const node& stored) {
    const std::size_t size = stored.type.itemsize();
    const bool fills_memory = stored.bytes() == stored.memory->bytes && has_own_elements(stored);
    node_ref copy = make_stored(stored.memory->owner->pool().allocate(stored.bytes(), true), stored.type,
                                stored.extents, fills_memory ? stored.numbers : dense_layout(stored.extents, size));
    if (fills_memory) {
        std::copy_n(stored.memory->host, stored.memory->bytes, copy->memory->host);
    } else {
        host::copy_array(size, host::padded(stored.extents), elements_of(*copy), elements_of(stored));
    }
    return copy;
}

/// Leaves the value stored outside the array's memory, or a constant. What the user holds of it would otherwise keep
/// reading the array.
void compute_apart(node_ref& value, const node& array) {
    if (value->kind() == node_kind::constant) return;
    value = stored_form(std::move(value));
    if (!value->is_stored()) evaluate(value, keep_held::all);
    if (value->memory != array.memory) return;
    value = make_copy(std::move(value));
    evaluate(value);
}

/// Gives whether nothing else can see the array's elements now. Its readers are copied out, or a small one is copied.
bool take_sole_use(handle& array) {
    node& held = *handle_access::raw(array);
    if (has_own_elements(held)) {
        if (is_sole_owner(held)) return true;
        if (held.bytes() > host_tuning.copied_bytes && (try_queued_writes(), claim_memory(held))) return true;
    }
    if (held.bytes() > host_tuning.small_bytes || !bring_to_hand(std::array{&held}, urgency::statement)) return false;
    array = handle(copy_at_hand(held).release());
    return true;
}

}  // namespace

bool has_own_elements(const node& stored) {
    return is_dense(stored) || has_distinct_elements(as_stored(stored), stored.extents, stored.type.itemsize());
}

node_ref element_at_hand(const node& array, const index_list& items) {
    if (items.size() != array.extents.size() || !is_at_hand(array) || !is_real(array)) return {};
    std::int64_t offset = array.numbers[0];
    for (std::size_t axis = 0; axis < items.size(); ++axis) {
        const auto* const position = std::get_if<std::int64_t>(&items[axis]);
        const std::int64_t extent = array.extents[axis];
        if (position == nullptr || *position < -extent || *position >= extent) return {};
        offset += (*position < 0 ? *position + extent : *position) * array.numbers[axis + 1];
    }
    if (!takes_shortcuts()) return {};
    node_ref element = make_node(node_kind::constant, array.type, {});
    element->bits = loaded_bits(array.type.id(), array.memory->host + offset);
    return element;
}

bool store_element(node& array, std::int64_t offset, std::uint64_t bits) {
    if (!is_within_reach(array) || !is_sole_owner(array) || is_in_use_by_device(*array.memory) ||
        !has_own_elements(array))
        return false;
    copy_element(array.type.itemsize(), array.memory->host + offset, &bits);
    note_host_write(*array.memory);
    array.index_bound = 0;
    return true;
}

bool write_at_once(handle& array, std::span<const access_step> steps, node_ref& value) {
    if (!takes_shortcuts()) return false;
    node*& held = handle_access::raw(array);
    if (held->bytes() > host_tuning.small_bytes && has_current_queue() && !current_queue().device().shares_memory)
        return false;
    const bool is_mapped = std::ranges::all_of(steps, is_mapping);
    if (!sliced_part::suits(*held) || !is_mapped) {
        if (is_mapped && store_constant(*held, steps, *value)) return true;
        if (held->bytes() > host_tuning.small_bytes) note_large_work();
        return false;
    }
    const shape extents = follow_layout({held->extents, {}}, steps).extents;
    if (extents.size() > host::most_axes || extents.elements() == 0 || value->type != held->type ||
        !broadcasts_to(value->extents, extents))
        return false;
    const bool is_made_first = !held->is_stored() && !is_write(*held);
    const double work = work_of_write(extents.elements() + (is_made_first ? held->extents.elements() : 0));
    const auto is_at_hand = [&] {
        return bring_to_hand(std::array{held, value.get()}, urgency::statement, true, work);
    };
    if (!is_at_hand()) return false;
    if (!held->is_stored() && (evaluate(std::array{held}), !is_at_hand())) return false;
    if (!has_own_elements(*held) && !take_sole_use(array)) return false;
    if (const attempt outcome = write_placed(*held, steps, *value); outcome != attempt::declined)
        return outcome == attempt::done;
    compute_apart(value, *held);
    return take_sole_use(array) && is_at_hand() && write_placed(*held, steps, *value) == attempt::done;
}

std::optional<type_id> result_on_host(op operation, type_id type) {
    if (operation == op::pow || is_compound(type) || !takes_shortcuts() || !has_current_queue() || fast_math_enabled())
        return std::nullopt;
    const hardware& device = current_queue().device();
    const bool has_bits = device.has_hosts_math || !is_floating(type) ||
                          (is_exact(operation, device) && (type != type_id::float64 || device.traits().has_float64));
    return has_bits && device.has_subnormals ? direct_result(operation, type) : std::nullopt;
}

node_ref small_product(const node_ref& a, const node_ref& b) {
    // With more terms, a product of two matrices may go to a BLAS.
    constexpr std::int64_t most_matrix_terms = (1 << 12) - 1;
    const auto suits = [](const node& each) {
        return sliced_part::suits(each) && (each.extents.size() == 1 || each.extents.size() == 2);
    };
    if (a->type != b->type || a->type == type_id::bool_ || !suits(*a) || !suits(*b) ||
        a->extents.back() != b->extents[0] || !takes_shortcuts())
        return {};
    const bool has_columns = b->extents.size() == 2;
    const double terms =
        static_cast<double>(a->extents.elements()) * static_cast<double>(has_columns ? b->extents[1] : 1);
    if (terms > (has_columns && a->extents.size() == 2 ? most_matrix_terms : host_tuning.unplanned_work / 4)) return {};
    shape padded = a->extents;
    if (has_columns) padded.push_back(1);
    node_list factors;
    factors.push_back(make_reshape(a, std::move(padded)));
    factors.push_back(b);
    return make_reduce(op::add, make_elementwise(op::multiply, std::move(factors)), axis_bit(a->extents.size() - 1),
                       false);
}

}  // namespace lazy::detail
