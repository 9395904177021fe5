#include "lib/ops/small_arrays.hpp"

#include <algorithm>
#include <vector>

#include "lib/core/host_tuning.hpp"
#include "lib/exec/evaluate.hpp"
#include "lib/exec/shortcuts.hpp"
#include "lib/exec/transfer.hpp"
#include "lib/graph/parts.hpp"
#include "lib/graph/update.hpp"
#include "lib/ops/indexing.hpp"
#include "lib/runtime/residence.hpp"

namespace lazy::detail {
namespace {

bool is_real(const node& value) { return !is_compound(value.type.id()); }

/// Whether evaluating it would most likely leave it at hand.
bool may_come_to_hand(const node& value) {
    if (value.is_stored()) return is_at_hand(value);
    return !value.reads_device && !value.may_fault && value.open == 0 && value.kind() != node_kind::masked &&
           value.bytes() <= host_tuning.small_bytes;
}

bool is_mapping(const access_step& step) {
    return std::holds_alternative<transpose_step>(step) ||
           (std::holds_alternative<index_list>(step) && !has_index_arrays(step));
}

struct placed_part {
    shape extents;
    stored_layout layout;
};

placed_part follow_layout(const node& stored, std::span<const access_step> steps) {
    placed_part part{stored.extents, as_stored(stored)};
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

/// `layout` is that of an array of shape `own`, which broadcasts to `extents`.
stored_layout broadcast_layout(const stored_layout& layout, const shape& own, const shape& extents) {
    stored_layout wide{layout.offset};
    wide.strides.resize(extents.size() - own.size(), 0);
    for (std::size_t axis = 0; axis < own.size(); ++axis)
        wide.strides.push_back(own[axis] == 1 ? 0 : layout.strides[axis]);
    return wide;
}

stored_layout dense_from_start(const shape& extents, std::size_t itemsize) {
    return {0, dense_strides(extents, itemsize)};
}

/// A copy whose axes lie in memory in the same order.
node_ref copy_at_hand(const node& stored) {
    const stored_layout layout = as_stored(stored);
    const std::size_t size = stored.type.itemsize();
    const bool fills_memory =
        stored.bytes() == stored.memory->bytes && has_distinct_elements(layout, stored.extents, size);
    const stored_layout own = fills_memory ? layout : dense_from_start(stored.extents, size);
    std::shared_ptr<storage> memory = stored.memory->owner->pool().allocate(stored.bytes(), true);
    if (fills_memory) {
        std::copy_n(stored.memory->host, memory->bytes, memory->host);
    } else {
        copy_elements(size, stored.extents, memory->host, own, stored.memory->host, layout);
    }
    return make_stored(std::move(memory), stored.type, stored.extents, own);
}

}  // namespace

std::optional<std::int64_t> element_offset(const node& stored, std::span<const std::int64_t> positions) {
    if (positions.size() != stored.extents.size()) return std::nullopt;
    const stored_layout layout = as_stored(stored);
    std::int64_t offset = layout.offset;
    for (std::size_t axis = 0; axis < positions.size(); ++axis) {
        const std::int64_t position = positions[axis] + (positions[axis] < 0 ? stored.extents[axis] : 0);
        if (position < 0 || position >= stored.extents[axis]) return std::nullopt;
        offset += position * layout.strides[axis];
    }
    return offset;
}

node_ref element_at_hand(const node& array, const index_list& items) {
    if (items.size() != array.extents.size() || !is_at_hand(array) || !is_real(array)) return {};
    shape positions;
    for (const index_item& item : items) {
        const auto* const position = std::get_if<std::int64_t>(&item);
        if (position == nullptr) return {};
        positions.push_back(*position);
    }
    const std::optional<std::int64_t> offset = element_offset(array, positions);
    return offset && takes_shortcuts() ? load_element(array, *offset) : node_ref();
}

bool store_element(node& array, std::span<const std::int64_t> positions, const node& constant) {
    const std::size_t size = array.type.itemsize();
    if (!is_at_hand(array) || !is_sole_owner(array) || is_in_use_by_device(*array.memory) || !takes_shortcuts() ||
        !has_distinct_elements(as_stored(array), array.extents, size))
        return false;
    const std::optional<std::int64_t> offset = element_offset(array, positions);
    if (!offset) return false;
    const std::uint64_t bits = stored_bits(constant);
    std::copy_n(reinterpret_cast<const std::byte*>(&bits), size, array.memory->host + *offset);
    note_host_write(*array.memory);
    array.index_bound = 0;
    return true;
}

bool write_at_once(handle& array, std::span<const access_step> steps, node_ref& value) {
    node*& held = handle_access::raw(array);
    if (!is_real(*held) || held->bytes() > host_tuning.small_bytes || held->bytes() == 0 || !may_come_to_hand(*held) ||
        !may_come_to_hand(*value) || !std::ranges::all_of(steps, is_mapping) || !takes_shortcuts())
        return false;
    if (!held->is_stored()) evaluate(std::array{held});
    if (!is_at_hand(*held)) return false;
    placed_part part = follow_layout(*held, steps);
    if (!broadcasts_to(value->extents, part.extents) || part.extents.elements() == 0) return false;

    const std::size_t size = held->type.itemsize();
    std::uint64_t bits = 0;
    const auto* source = reinterpret_cast<const std::byte*>(&bits);
    stored_layout from;
    std::vector<std::byte> staged;
    if (value->kind() == node_kind::constant) {
        bits = stored_bits(*value);
        from.strides.resize(part.extents.size(), 0);
    } else {
        value = stored_form(std::move(value));
        // What the user holds of it would otherwise keep reading the array.
        if (!value->is_stored()) evaluate(value, keep_held::all);
        if (!is_at_hand(*value) || &value->memory->owner->device() != &held->memory->owner->device()) return false;
        source = value->memory->host;
        from = broadcast_layout(as_stored(*value), value->extents, part.extents);
    }

    const bool reads_array = value->is_stored() && value->memory == held->memory;
    const bool has_one_reader =
        reads_array && value->references == 1 && held->references == 1 && held->memory.use_count() == 2;
    if (!(has_one_reader || is_sole_owner(*held)) || !has_distinct_elements(as_stored(*held), held->extents, size)) {
        if (held->bytes() > host_tuning.copied_bytes) return false;
        array = handle(copy_at_hand(*held).release());
        part = follow_layout(*held, steps);
    } else if (reads_array) {
        const stored_layout dense = dense_from_start(value->extents, size);
        staged.resize(value->bytes());
        copy_elements(size, value->extents, staged.data(), dense, source, as_stored(*value));
        source = staged.data();
        from = broadcast_layout(dense, value->extents, part.extents);
    }
    copy_elements(size, part.extents, host_bytes(*held->memory), part.layout, source, from);
    note_host_write(*held->memory);
    held->index_bound = 0;
    return true;
}

}  // namespace lazy::detail
