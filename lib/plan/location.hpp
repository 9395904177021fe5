#pragma once

#include <cstdint>
#include <functional>

#include "lib/plan/symbolic_graph.hpp"

// Where a node is needed, and where that means that its inputs are.
namespace lazy::detail {

/// A coordinate for each axis of a node, in terms of a task's loops.
struct location {
    small_vector<affine, 2> coordinates = {};
    /// Whether the coordinates may lie outside the node.
    bool overhangs = false;
    /// Whether it is inside a reduction's function, where no loop exists.
    bool in_function = false;
    /// Whether the coordinates depend on the state of a user's loop.
    bool in_loop = false;

    friend bool operator==(const location&, const location&) = default;
};

/// The location of a task's own element: each axis longer than 1 has the next loop.
location own_location(const shape& extents);
/// The location in an operand that broadcasts to the node at `at`.
location broadcast_location(const location& at, const shape& operand);
/// The location in the input, of shape `input`, of a `view` or an `overhang`.
location viewed_location(const location& at, const symbolic_node& view, const shape& input);
/// The location in a reduction's input. `next` gives the coordinate for each reduced axis longer than 1, in order, from
/// its extent.
location reduced_location(const location& at, const shape& input, axis_set axes,
                          const std::function<affine(std::int64_t)>& next);

/// Gives `at` the terms of any earlier location in node `id` that has the same coordinates, so that they compare equal.
void unify_location(location& at, int id, offset_symbols& offsets);

/// The address, in elements of `size` bytes, of `at` in an array with this offset and these strides in bytes.
affine address_of(const location& at, const symbolic_offset& offset, const shape& strides, std::size_t size,
                  offset_symbols& offsets);

}  // namespace lazy::detail
