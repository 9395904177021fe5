#include "lib/ops/masks.hpp"

#include "lib/exec/evaluate.hpp"
#include "lib/graph/axes.hpp"
#include "lib/ops/primitives.hpp"

namespace lazy::detail {

namespace {

/// The extents of `values`, with `count` in place of those of a mask that starts at `axis`.
shape with_count(const node& values, const node& mask, std::size_t axis, std::int64_t count) {
    shape extents = std::span(values.extents).first(axis);
    extents.push_back(count);
    extents.append(std::span(values.extents).subspan(axis + mask.extents.size()));
    return extents;
}

}  // namespace

std::size_t pending_axis(const node& masked) {
    const std::lock_guard lock(graph_mutex());
    return std::ranges::find(masked.extents, -1) - masked.extents.begin();
}

node_ref make_masked(node_ref values, node_ref mask, std::size_t axis) {
    shape extents = with_count(*values, *mask, axis, -1);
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
    const std::size_t axis = pending_axis(target);
    const node_list inputs = inputs_of(target);
    if (inputs.empty()) return;
    shape extents = with_count(*inputs[0], *inputs[1], axis, inputs[1]->extents.elements());
    node_ref selected = make_selection(inputs[0], inputs[1]);
    evaluate(selected, keep_held::none);
    const std::int64_t count = selected->extents[0];
    if (extents.size() > 1) {
        shape sources;
        for (std::size_t each = 0; each < extents.size(); ++each)
            sources.push_back(each == axis ? -1 : static_cast<std::int64_t>(each));
        shape position_extents{count};
        position_extents.resize(extents.size() - axis, 1);
        node_ref whole = make_reshape(inputs[0], extents);
        extents[axis] = count;
        selected = make_gather(std::move(whole), {make_reshape(selected, position_extents)}, sources, extents, false);
        evaluate(selected);
    }
    const std::lock_guard lock(graph_mutex());
    if (target.is_stored()) return;
    target.extents[axis] = count;
    become_stored(target, selected->memory, selected->numbers);
}

}  // namespace lazy::detail
