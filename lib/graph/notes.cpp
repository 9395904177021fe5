#include "lib/graph/notes.hpp"

#include <algorithm>

#include "lib/graph/attributes.hpp"
#include "lib/graph/axes.hpp"
#include "lib/graph/deferred_work.hpp"
#include "lib/graph/walk.hpp"

namespace lazy::detail {
namespace {

/// Whether a node's values follow from its key alone, however it is fused.
bool is_settled_by_key(const node& each) {
    using enum node_kind;
    if (each.is_stored())
        return each.memory->owner != nullptr && !each.memory->is_shared() && each.memory->writable_mappings == 0;
    constexpr node_kind plain[] = {constant, literal, position, elementwise, cast, call, view, reshape, gather};
    return std::ranges::count(plain, each.kind()) > 0 && each.source == 0 && !each.fast_math;
}

}  // namespace

note_place::note_place(std::string_view topic, const node_list& values, std::initializer_list<std::int64_t> numbers) {
    // What a trace may do must not depend on what ran before it.
    if (is_tracing_function()) return;
    {
        const std::lock_guard lock(graph_mutex());
        walk nodes;
        nodes.run(addresses_of(values), keep_held::none);
        if (!std::ranges::all_of(nodes.entries(),
                                 [](const walk::entry& each) { return is_settled_by_key(*each.target); }))
            return;
        structural_key& words = key_.words;
        words.add_list(topic);
        words.add_list(numbers);
        for (const walk::entry& entry : nodes.entries()) {
            const node& each = *entry.target;
            words.add(each.kind(), each.type.id(), each.inputs.size());
            words.add_list(each.extents);
            words.add_list(each.numbers);
            if (each.is_stored()) {
                words.add_address(each.memory.get());
            } else {
                words.add(each.operation, each.bits);
                words.add_address(each.text);
            }
            for (const node_ref& input : each.inputs) words.add(input->walk_position);
        }
        for (const node_ref& each : values) words.add(each->walk_position);
        for (const walk::buffer_entry& each : nodes.buffers()) key_.sources.push_back(*each.memory);
    }
    if (can_keep()) found_ = find_note(key_).value_or(memory_note{});
}

node_list note_place::arrays() const {
    node_list found;
    for (const auto& [memory, type, size] : found_.arrays)
        found.push_back(make_stored(memory, type, size, dense_layout(size, size_of(type))));
    return found;
}

void note_place::keep(std::vector<std::int64_t> numbers, const node_list& arrays) const {
    if (!can_keep()) return;
    memory_note note{std::move(numbers)};
    for (const node_ref& each : arrays) {
        // A note that held one of its sources would never be freed.
        if (each->memory->owner == nullptr || std::ranges::count(key_.sources, each->memory) > 0 ||
            as_stored(*each).offset != 0 || !is_dense(*each))
            return;
        note.arrays.push_back({each->memory, each->type.id(), each->extents[0]});
    }
    keep_note(key_, std::move(note));
}

}  // namespace lazy::detail
