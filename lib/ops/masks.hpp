#pragma once

#include <optional>

#include "lib/graph/node.hpp"

// Arrays with a pending extent: the elements, rows or columns of a value where a mask is true.
namespace lazy::detail {

/// `mask` is a bool node whose shape is that of `values` from `axis` on, or the start of that.
node_ref make_masked(node_ref values, node_ref mask, std::size_t axis = 0);
/// The axis of a `masked` node whose extent is pending. It is right only if the node is still pending afterwards.
std::size_t pending_axis(const node& masked);

struct masked_parts {
    node_ref values;
    node_ref mask;
};
/// The operands of a node whose extent is still pending and whose mask has the values' whole shape.
std::optional<masked_parts> element_mask(const node& value);

/// The primitive that finds the elements of a `masked` node, or the positions of its rows. Evaluating it changes its
/// extent, so nothing may be built on it before.
node_ref make_selection(const node_ref& values, const node_ref& mask);
/// Selects the elements of a `masked` node, which makes it stored and fixes its extent.
void count_masked(node& target);
/// The row-major positions at which a bool node is true, stored.
node_ref true_positions(const node_ref& mask);

}  // namespace lazy::detail
