#include "lib/exec/pending_versions.hpp"

#include <algorithm>

#include "lib/core/cut_tuning.hpp"
#include "lib/core/storage.hpp"
#include "lib/graph/pending.hpp"
#include "lib/graph/update.hpp"

namespace lazy::detail {
namespace {

/// Each costs every evaluation a walk.
constexpr std::size_t most_considered = 32;

bool is_large(const node& each) { return each.extents.elements() >= cut_tuning.least_fused_elements; }

}  // namespace

node_list versions_beside(engine_turn& turn, std::span<node* const> roots) {
    node_list chosen = current_versions(most_considered);
    if (chosen.empty()) return chosen;
    const walk& own = turn.walk_from(roots, keep_held::none);
    const std::size_t own_count = own.entries().size();
    const std::size_t own_buffers = own.buffers().size();
    const queue* const owner = own_buffers > 0 ? (*own.buffers()[0].memory)->owner : nullptr;
    // A bad index spoils all that its kernel stores.
    const auto is_risky = [&](const node& each) {
        return may_fault(each) || is_write(each) || each.kind() == node_kind::primitive ||
               each.kind() == node_kind::leaf || each.kind() == node_kind::step ||
               (each.is_stored() && each.memory->owner != owner);
    };
    const auto is_pass = [](const walk::entry& each) { return !each.target->is_stored() && is_large(*each.target); };
    const auto reduces = [](const walk::entry& each) { return each.target->kind() == node_kind::reduce; };
    if (std::ranges::any_of(own.entries(), [&](const walk::entry& each) { return is_risky(*each.target); }) ||
        (std::ranges::none_of(own.entries(), is_pass) && std::ranges::none_of(own.entries(), reduces)))
        return {};

    std::vector<node*> all(roots.begin(), roots.end());
    for (const node_ref& each : chosen) all.push_back(each.get());
    struct finding {
        bool is_connected;
        bool is_risky;
    };
    std::vector<finding> findings;
    for (const walk::entry& entry : turn.walk_from(all, keep_held::none).entries()) {
        const node& each = *entry.target;
        const bool is_shared = entry.buffer >= 0 ? static_cast<std::size_t>(entry.buffer) < own_buffers
                                                 : findings.size() < own_count && !each.inputs.empty();
        finding found{is_shared && is_large(each), is_risky(each)};
        for (const node_ref& input : each.inputs) {
            found.is_connected |= findings[input->walk_position].is_connected;
            found.is_risky |= findings[input->walk_position].is_risky;
        }
        findings.push_back(found);
    }
    node_list beside;
    for (node_ref& each : chosen) {
        const finding found = findings[each->walk_position];
        if (each->walk_position >= own_count && found.is_connected && !found.is_risky)
            beside.push_back(std::move(each));
    }
    return beside;
}

node_list versions_below_primitive(const walk& nodes) {
    const auto entries = nodes.entries().first(nodes.first_deferred()->walk_position + 1);
    const auto is_wanted = [](const walk::entry& each) { return each.is_root && each.target->is_version; };
    node_list found;
    if (std::ranges::none_of(entries, is_wanted)) return found;
    std::vector<bool> is_read(entries.size());
    for (std::size_t i = entries.size(); i-- > 0;) {
        if (is_read[i] && is_wanted(entries[i])) found.push_back(node_ref(entries[i].target));
        if (!is_read[i] && i + 1 < entries.size()) continue;
        for (const node_ref& input : entries[i].target->inputs) is_read[input->walk_position] = true;
    }
    return found;
}

}  // namespace lazy::detail
