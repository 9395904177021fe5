#pragma once

#include <optional>

#include "lib/graph/attributes.hpp"

// A `patch` node is its first input with a box of it replaced by its second. It is how joins, rolls and padding are
// written, and the writes that are better fused than made in place. The planner can see the box, so that a kernel
// tests for it only where it has to.
namespace lazy::detail {

struct patch_attributes {
    /// The box. It may reach past the array, and that part of it is left out.
    shape starts;
    shape counts;
    /// Whether it stands for a write. What it leaves as it was is then an old version, and it is worth storing.
    bool is_write = false;

    /// The box that is `count` long from `start` along one axis, and whole along the others.
    static patch_attributes along(const shape& extents, std::size_t axis, std::int64_t start, std::int64_t count);

    number_list numbers() const;
    static patch_attributes from(std::span<const std::int64_t> numbers);
};
patch_attributes as_patch(const any_node auto& each) { return patch_attributes::from(each.numbers); }

/// `outside` broadcasts to `extents`, and `inside` to the box. They have one type, which may be compound.
node_ref make_patch(node_ref outside, node_ref inside, const patch_attributes& box, const shape& extents);

/// If a box is a *slab*, the axis along which it is one position. Such an axis is short and the rest is large, so
/// that a kernel can have code of its own for each position.
std::optional<std::size_t> slab_axis(const shape& counts, const shape& extents);
/// The same for a node, if it is a patch. Call it without `graph_mutex`.
std::optional<std::size_t> slab_axis(const node& value);

}  // namespace lazy::detail
