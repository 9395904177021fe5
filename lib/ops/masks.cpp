#include "lib/ops/masks.hpp"

#include "lib/exec/evaluate.hpp"
#include "lib/graph/axes.hpp"
#include "lib/ops/primitives.hpp"

namespace lazy::detail {

node_ref make_masked(node_ref values, node_ref mask) {
    shape extents{-1};
    extents.append(std::span(values->extents).subspan(mask->extents.size()));
    node_ref result = make_node(node_kind::masked, values->type, std::move(extents));
    add_input(*result, std::move(values));
    add_input(*result, std::move(mask));
    return result;
}

std::optional<masked_parts> element_mask(const node& value) {
    if (value.kind() != node_kind::masked || value.extents.size() != 1) return std::nullopt;
    node_list inputs = inputs_of(value);
    if (inputs.empty()) return std::nullopt;
    return masked_parts{std::move(inputs[0]), std::move(inputs[1])};
}

node_ref make_selection(const node_ref& values, const node_ref& mask) {
    const std::int64_t count = mask->extents.elements();
    const node_ref items = values->extents.size() == mask->extents.size() ? flatten(values) : make_position(count);
    return results_of({.name = "a selection by mask",
                       .attributes = compact_attributes{},
                       .operands = {items, flatten(mask)},
                       .results = {{items->type, count}}})[0];
}

node_ref true_positions(const node_ref& mask) {
    node_ref positions = make_selection(make_position(mask->extents.elements()), flatten(mask));
    evaluate(positions, keep_held::none);
    return positions;
}

void count_masked(node& target) {
    const node_list inputs = inputs_of(target);
    if (inputs.empty()) return;
    const std::int64_t count = inputs[1]->extents.elements();
    shape extents{count};
    extents.append(std::span(inputs[0]->extents).subspan(inputs[1]->extents.size()));
    node_ref selected = make_selection(inputs[0], inputs[1]);
    evaluate(selected, keep_held::none);
    if (extents.size() > 1) {
        const node_ref rows = std::exchange(selected, make_reshape(inputs[0], extents));
        shape sources{-1};
        shape row_extents{rows->extents[0]};
        for (std::size_t axis = 1; axis < extents.size(); ++axis) {
            sources.push_back(static_cast<std::int64_t>(axis));
            row_extents.push_back(1);
        }
        extents[0] = row_extents[0];
        selected = make_gather(selected, {make_reshape(rows, row_extents)}, sources, extents, false);
        evaluate(selected);
    }
    const std::lock_guard lock(graph_mutex());
    if (target.is_stored()) return;
    target.extents[0] = selected->extents[0];
    become_stored(target, selected->memory, selected->numbers);
}

}  // namespace lazy::detail
