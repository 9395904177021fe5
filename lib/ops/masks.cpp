#include "lib/ops/masks.hpp"

#include "lib/exec/evaluate.hpp"
#include "lib/graph/build.hpp"
#include "lib/ops/movement.hpp"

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

node_ref true_positions(const node_ref& mask) {
    const std::int64_t count = mask->extents.elements();
    return compact(make_position(count), make_reshape(mask, count));
}

void count_masked(node& target) {
    const node_list inputs = inputs_of(target);
    if (inputs.empty()) return;
    const std::int64_t count = inputs[1]->extents.elements();
    shape extents{count};
    extents.append(std::span(inputs[0]->extents).subspan(inputs[1]->extents.size()));
    node_ref selected = make_reshape(inputs[0], extents);
    if (extents.size() == 1) {
        selected = compact(selected, make_reshape(inputs[1], count));
    } else {
        const node_ref rows = true_positions(inputs[1]);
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
