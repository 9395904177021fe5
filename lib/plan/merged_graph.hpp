#pragma once

#include <cstdint>
#include <vector>

#include "lib/plan/symbolic_graph.hpp"

namespace lazy::detail {

/// A node that stands for all the nodes equal to it, with what the cuts need to know of the work below it.
struct merged_node {
    const symbolic_node* source = nullptr;
    /// Only nodes that stand for others, or for themselves.
    small_vector<int, 3> inputs;
    /// The nodes of the flat graph that it stands for; empty if another stands for it.
    small_vector<int, 1> equals;
    bool is_root = false;
    /// Whether it gets a kernel of its own, whatever that costs; see `single_operations.hpp`.
    bool is_stored_apart = false;
    /// The cost of one element if nothing below it were stored, counting a long reduction as a load.
    int cost = 0;
    /// The part of that which no other node needs; see `find_exclusive_costs`.
    int exclusive_cost = 0;
    /// The axes along which it is made of slabs, or is elementwise work on such an array.
    axis_set slab_axes = 0;
    /// The axes that run through windows which overlap, in it or in an array that it is computed from.
    axis_set window_axes = 0;
    /// The axes along which the elements of some array that it is computed from lie side by side.
    axis_set adjacent_axes = 0;
    /// The elements in the largest window that a view shows of it.
    std::int64_t window_size = 0;
    /// For a reduction over large windows, the last of their axes, which is written out inside a loop over the others.
    axis_set written_axis = 0;
    /// How many slabs a patch and those below it choose between.
    int slabs = 0;
    bool has_reduction = false;
    /// The loops whose state it depends on, as in `node::open`.
    std::uint8_t open_loops = 0;
    std::int64_t largest_source = 0;
};

/// Merges common subexpressions. Nodes keep their positions. Constants are never merged, whatever their values.
std::vector<merged_node> merge_common_subexpressions(const std::vector<symbolic_node>& graph, offset_symbols& offsets,
                                                     bool ignores_sizes);

/// Whether a reduction combines the slabs of its input, or small windows. Written out, it is a choice that is settled
/// for each slab, or a stencil.
bool is_best_written_out(const merged_node& reduction, const std::vector<merged_node>& nodes);

/// A node's own cost, in additions.
int own_cost(const flat_node& each);

}  // namespace lazy::detail
