#pragma once

#include <string_view>

#include "lib/ops/handles.hpp"

namespace lazy::detail {

/// The elements that a slice takes from an axis.
struct slice_range {
    std::int64_t start;
    std::int64_t step;
    std::int64_t count;
};
slice_range resolve_slice(const slice& given, std::int64_t extent);

/// An index array, in the type that `make_gather` needs, and the axis of a view that it picks from.
struct axis_indices {
    std::size_t axis;
    node_ref indices;
    /// Whether they are known to need neither wrapping nor a check.
    bool is_in_range = false;
};
/// A view, and the index arrays that then gather from it.
struct mapped_part {
    index_map map;
    shape extents;
    small_vector<axis_indices, 2> arrays = {};
};
/// What an index and a permutation mean for an array of shape `source`.
mapped_part resolve_index(const shape& source, const index_list& items);
mapped_part resolve_transpose(const shape& source, const axes& permutation);

/// An integer array in the type that `make_gather` needs for an axis of this extent.
node_ref index_array(std::string_view name, node_ref indices, std::int64_t extent);
bool has_mask(const access_step& step);
struct placed_mask {
    node_ref mask;
    std::size_t axis;
};
/// The mask of a step that has one, if it leaves all other axes whole. It throws unless the mask fits `extents`.
std::optional<placed_mask> sole_mask(const access_step& step, const shape& extents);
/// Whether `step` is an index with an array in it.
bool has_index_arrays(const access_step& step);
/// Throws `index_error` unless the mask has the extents of the array's axes from `axis` on.
void check_mask(const shape& mask, const shape& extents, std::size_t axis);

}  // namespace lazy::detail
