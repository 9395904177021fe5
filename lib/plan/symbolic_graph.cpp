#include "lib/plan/symbolic_graph.hpp"

#include "lib/graph/long_extents.hpp"

namespace lazy::detail {

symbolic_graph replace_offsets_with_symbols(const flat_graph& graph, bool stretches) {
    std::vector<symbolic_node> nodes;
    nodes.reserve(graph.nodes.size());
    std::vector<std::int64_t> values;
    long_extents extents;
    for (const flat_node& original : graph.nodes) {
        for_each_extent(original, original.kind, [&](std::int64_t extent) { extents.add(extent); });
        symbolic_node& copy = nodes.emplace_back(symbolic_node{original});
        for_each_offset(copy, [&](std::int64_t& offset) {
            copy.offsets.push_back(symbolic_offset::of_symbol(static_cast<int>(values.size())));
            values.push_back(std::exchange(offset, 0));
        });
    }
    return {std::move(nodes), graph.buffer_is_spent, offset_symbols(std::move(values), extents.values, stretches)};
}

}  // namespace lazy::detail
