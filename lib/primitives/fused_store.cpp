#include "lib/primitives/fused_store.hpp"

#include <algorithm>

#include "lib/trace/rewrite.hpp"

namespace lazy::detail {
namespace {

bool is_elementwise(node_kind kind) {
    return kind == node_kind::elementwise || kind == node_kind::cast || kind == node_kind::call;
}

}  // namespace

std::optional<fused_store> find_fused_store(const walk& nodes, const node& result) {
    const auto entries = nodes.entries();
    const auto is_private = [](const walk::entry& entry) {
        return !entry.is_root && entry.target->references == entry.uses;
    };
    if (!is_private(entries[result.walk_position])) return std::nullopt;
    std::vector<node_ref> copies(entries.size());
    copies[result.walk_position] = make_parameter(0, result.type.id());
    const auto copy_of = [&](const node_ref& input) -> const node_ref& { return copies[input->walk_position]; };
    // Whether a node has to wait for another primitive, or a write. Its work is then left for that one to fuse.
    std::vector<bool> waits(entries.size());
    std::optional<fused_store> found;
    for (const walk::entry& entry : entries.subspan(result.walk_position + 1)) {
        const node& user = *entry.target;
        const node_kind kind = user.kind();
        waits[user.walk_position] =
            kind == node_kind::primitive || kind == node_kind::leaf || kind == node_kind::update ||
            std::ranges::any_of(user.inputs, [&](const node_ref& input) { return bool(waits[input->walk_position]); });
        if (std::ranges::none_of(user.inputs, [&](const node_ref& input) { return bool(copy_of(input)); })) continue;
        if (found || user.open || waits[user.walk_position] || !is_elementwise(kind) || user.extents != result.extents)
            return std::nullopt;
        if (!entry.is_root && !is_private(entry)) return std::nullopt;
        node_list inputs;
        for (const node_ref& input : user.inputs) inputs.push_back(copy_of(input) ? copy_of(input) : input);
        const node_ref& copy = copies[user.walk_position] = with_inputs(user, inputs);
        if (entry.is_root) found = {node_ref(entry.target), copy};
    }
    return found;
}

}  // namespace lazy::detail
