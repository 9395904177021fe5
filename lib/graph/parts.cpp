#include "lib/graph/parts.hpp"

#include <algorithm>

#include "lib/core/leaves.hpp"
#include "lib/core/storage.hpp"
#include "lib/graph/attributes.hpp"
#include "lib/graph/build.hpp"

namespace lazy::detail {
namespace {

node_ref make_listed_view(node_ref source, const index_map& map, const shape& extents) {
    const storage* const memory = source->is_stored() && !source->memory->is_external ? source->memory.get() : nullptr;
    node_ref part = make_mapped(node_kind::view, std::move(source), map, extents);
    memory != nullptr ? list_part_of(*memory, *part) : list_small_result(*part);
    return part;
}

/// This and the next two need `graph_mutex`.
node_ref stored_real(const node& value) {
    small_vector<const node*, 4> steps;
    const node* source = &value;
    for (; only_rearranges(source->kind()); source = source->inputs[0].get()) steps.push_back(source);
    if (!source->is_stored()) return {};
    node_ref result = make_stored(source->memory, source->type, source->extents, as_stored(*source));
    for (std::size_t i = steps.size(); i-- > 0 && result->is_stored();) {
        const node& step = *steps[i];
        if (step.kind() == node_kind::view) {
            result = make_view(std::move(result), as_view(step), step.extents);
        } else if (step.kind() == node_kind::reshape) {
            result = make_reshape(std::move(result), step.extents);
        } else {
            stored_layout layout = as_stored(*result);
            layout.offset += static_cast<std::int64_t>(leaves_of(result->type)[as_leaf(step).position].offset);
            result = make_stored(result->memory, step.type, step.extents, layout);
        }
    }
    return result->is_stored() ? result : node_ref();
}

/// The leaves of a part of a compound array lie side by side, as those of a stored element do.
node_ref stored_compound(const node& pack) {
    const auto leaves = leaves_of(pack.type);
    node_ref result;
    for (std::size_t i = 0; i < leaves.size(); ++i) {
        // A pack of stored leaves is a copy that is yet to be made.
        const node& part = *pack.inputs[i];
        const node_ref stored = part.is_stored() || part.extents != pack.extents ? node_ref() : stored_real(part);
        if (!stored) return {};
        stored_layout layout = as_stored(*stored);
        layout.offset -= static_cast<std::int64_t>(leaves[i].offset);
        if (!result) result = make_stored(stored->memory, pack.type, pack.extents, layout);
        if (stored->memory != result->memory || layout != as_stored(*result)) return {};
    }
    // Fields that happen to lie like the pack's leaves need not leave room for its padding, or align it.
    const stored_layout layout = as_stored(*result);
    const auto size = static_cast<std::int64_t>(pack.type.itemsize());
    const auto is_aligned = [&](std::int64_t bytes) { return bytes % size == 0; };
    const bool is_whole = is_aligned(layout.offset) && is_aligned(result->memory->bytes) &&
                          std::ranges::all_of(layout.strides, is_aligned);
    return is_whole ? result : node_ref();
}

node_ref find_stored_form(const node& value) {
    return value.kind() == node_kind::pack ? stored_compound(value) : stored_real(value);
}

}  // namespace

node_ref make_part(node_ref source, const index_map& map, shape extents) {
    const auto bytes = extents.elements() * static_cast<std::int64_t>(source->type.itemsize());
    const bool is_stored = source->is_stored();
    const bool is_small = is_small_part(bytes, is_stored ? source->memory->bytes : source->bytes());
    const bool is_external = is_stored && source->memory->is_external;
    const bool stays_pending = is_external ? source->references > 1 || source->memory.use_count() > 1 : is_small;
    if (!stays_pending || bytes == 0 || source->open != 0 || source->kind() == node_kind::constant)
        return make_view(std::move(source), map, std::move(extents));
    return map_leaves(source, source->type, [&](node_ref leaf) {
        const bool is_constant = leaf->kind() == node_kind::constant;
        return is_constant ? make_view(std::move(leaf), map, extents) : make_listed_view(std::move(leaf), map, extents);
    });
}

node_ref stored_form(node_ref value) {
    if (!may_have_stored_form(*value)) return value;
    std::unique_lock lock(graph_mutex());
    node_ref stored = find_stored_form(*value);
    lock.unlock();
    return stored ? stored : value;
}

void store_in_stored_form(node& value) {
    const node_ref stored = may_have_stored_form(value) ? find_stored_form(value) : node_ref();
    if (stored && !stored->memory->is_external) become_stored(value, stored->memory, stored->numbers);
}

}  // namespace lazy::detail
