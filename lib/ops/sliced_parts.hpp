#pragma once

#include <array>
#include <cstdint>

#include "lib/exec/short_expressions.hpp"
#include "lib/ops/handles.hpp"

// The commonest parts, in a form that takes no allocation: what integers, slices and new axes pick from a real array of
// a few axes. Such a part has at least one element.
namespace lazy::detail {

struct sliced_part {
    struct axis {
        std::int64_t extent;
        /// How far it moves along the array's axis `source`. A new axis has the step 0.
        std::int64_t step;
        std::size_t source;
    };

    /// Whether an array's parts can take this form.
    static bool suits(const node& array) {
        return !is_compound(array.type.id()) && array.type != type_id::float16 && array.kind() != node_kind::masked &&
               array.open == 0 && array.extents.size() <= host::most_axes && array.extents.elements() > 0;
    }
    static sliced_part whole(const shape& extents) {
        sliced_part all;
        all.starts = {};
        all.source_rank = all.rank = extents.size();
        for (std::size_t each = 0; each < all.rank; ++each) all.axes[each] = {extents[each], 1, each};
        return all;
    }

    shape extents() const;
    /// The index that picks it.
    index_list index() const;
    /// Whether the two have the same elements in the same places.
    bool is_same(const sliced_part& other) const;

    std::size_t source_rank;
    std::size_t rank;
    /// The coordinates of its first element in the array.
    std::array<std::int64_t, host::most_axes> starts;
    std::array<axis, host::most_axes> axes;
};

/// As `read_part` with its index.
node_ref read_sliced(node& array, const sliced_part& part);

/// The byte offset of its first element in a stored array, and the bytes between neighbours along one of its axes.
inline std::int64_t offset_in(const node& stored, const sliced_part& part) {
    std::int64_t offset = stored.numbers[0];
    for (std::size_t axis = 0; axis < part.source_rank; ++axis) offset += part.starts[axis] * stored.numbers[axis + 1];
    return offset;
}
inline std::int64_t stride_in(const node& stored, const sliced_part::axis& along) {
    return along.extent > 1 ? along.step * stored.numbers[along.source + 1] : 0;
}

/// Writes as `try_to_write` does, if the array is stored and the value has its type and broadcasts to the part.
attempt write_sliced(node& array, const sliced_part& part, node& value, std::optional<op> update);

}  // namespace lazy::detail
