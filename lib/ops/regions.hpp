#pragma once

#include <optional>
#include <span>

#include "lib/graph/update.hpp"
#include "lib/ops/handles.hpp"

namespace lazy::detail {

/// A part of an array as an `update` takes it.
struct located_part {
    region place;
    /// For each leaf of the part's type, where it lies in an element of the array, in bytes.
    shape leaf_offsets;
    /// One for each of the region's offsets on the device.
    node_list offsets;
};

/// Where the steps lead in an array of this type and shape. Nothing if no region says that: after an index array or a
/// mask, a reshape that strides cannot express, or a map that reaches an element twice.
std::optional<located_part> locate_part(dtype type, const shape& extents, std::span<const access_step> steps);

}  // namespace lazy::detail
