#include "lib/ops/equal_masks.hpp"

#include <algorithm>

namespace lazy::detail {
namespace {

constexpr std::size_t most_recent_masks = 32;
constexpr int most_compared_nodes = 64;

/// The caller holds `graph_mutex`.
bool are_computed_alike(const node& first, const node& second) {
    small_vector<std::pair<const node*, const node*>, 8> pairs{{&first, &second}};
    for (int compared = 0; !pairs.empty(); ++compared) {
        const auto [a, b] = pairs.back();
        pairs.pop_back();
        if (a == b) continue;
        // A user's function may have effects, and a primitive's attributes are not among these fields.
        if (compared >= most_compared_nodes || a->kind() == node_kind::foreign || a->call || a->open != 0) return false;
        const auto fields_of = [](const node& each) {
            return std::tie(each.type, each.extents, each.numbers, each.operation, each.fast_math, each.bits,
                            each.source, each.text, each.memory);
        };
        if (a->kind() != b->kind() || a->inputs.size() != b->inputs.size() || fields_of(*a) != fields_of(*b))
            return false;
        for (std::size_t i = 0; i < a->inputs.size(); ++i) pairs.push_back({a->inputs[i].get(), b->inputs[i].get()});
    }
    return true;
}

}  // namespace

thread_local constinit equal_masks* equal_masks::active = nullptr;

node_ref equal_masks::first_of(node_ref mask) {
    if (mask->extents.empty() || mask->open != 0) return mask;
    {
        const std::lock_guard lock(graph_mutex());
        const auto is_alike = [&](const node_ref& each) { return are_computed_alike(*each, *mask); };
        if (const auto found = std::ranges::find_if(recent_, is_alike); found != recent_.end()) return *found;
    }
    if (recent_.size() == most_recent_masks) recent_.pop_back();
    recent_.push_front(mask);
    return mask;
}

}  // namespace lazy::detail
