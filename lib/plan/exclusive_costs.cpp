#include "lib/plan/exclusive_costs.hpp"

#include <algorithm>

namespace lazy::detail {

void find_exclusive_costs(std::vector<merged_node>& nodes) {
    // Each node's owner is the nearest one that all the ways from it to the roots lead through.
    const auto none = static_cast<int>(nodes.size());
    std::vector<int> owners(nodes.size(), -1);
    for (int id = none; id-- > 0;) {
        if (nodes[id].equals.empty()) continue;
        if (nodes[id].is_root || owners[id] < 0) owners[id] = none;
        for (const int input : nodes[id].inputs) {
            int& owner = owners[input];
            if (owner < 0) owner = id;
            for (int other = id; owner != other;) {
                int& lower = owner < other ? owner : other;
                lower = owners[lower];
            }
        }
    }
    for (int id = 0; id < none; ++id) {
        merged_node& current = nodes[id];
        if (current.equals.empty()) continue;
        current.exclusive_cost += own_cost(*current.source);
        for (const int input : current.inputs)
            current.exclusive_cost += owners[input] != id && nodes[input].cost > 0 ? 1 : 0;
        if (current.source->kind == node_kind::reduce) current.exclusive_cost = current.cost;
        current.exclusive_cost = std::min(current.exclusive_cost, current.cost);
        if (owners[id] < none) nodes[owners[id]].exclusive_cost += current.exclusive_cost;
    }
}

}  // namespace lazy::detail
