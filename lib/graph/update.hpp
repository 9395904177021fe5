#pragma once

#include <cstdint>
#include <span>

#include "lib/graph/patch.hpp"

// An `update` node is the next version of an array. Its inputs are the version before it, the leaves of the value that
// is written, and the offsets that the device holds, as 0-d integers. Those are clamped, not checked.
namespace lazy::detail {

/// Where the elements of a part lie in an array. No two of them lie in the same place.
struct region {
    /// The array's own shape, or the shape that a reshape gave it on the way to the part.
    shape seen;
    /// The byte strides of further axes inside each element, as a field with a shape has.
    shape inner_strides;
    /// The part's extents, and then one for each offset on the device, which picks one position along that axis.
    shape extents;
    std::size_t device_offsets = 0;
    /// From those axes to the `seen` and the inner ones.
    index_map map{0, 0};

    /// All of an array.
    static region whole(const shape& extents);

    std::size_t part_rank() const { return extents.size() - device_offsets; }
    shape part_extents() const { return std::span(extents).first(part_rank()); }
};

struct update_attributes {
    region place;
    /// For each leaf of the value, where it lies in an element, in bytes.
    shape leaf_offsets;
    /// Whether the memory is the user's, so that the write has to arrive there.
    bool is_shared = false;
    /// Whether a bad index in an operand spoils the result, as in any expression. Otherwise the write is left out.
    bool passes_faults = false;

    number_list numbers() const;
    static update_attributes from(std::span<const std::int64_t> numbers);
};
update_attributes as_update(const any_node auto& each) { return update_attributes::from(each.numbers); }

/// `leaves` broadcast to the part's extents. Throws `value_error` if the attributes do not fit the inputs.
node_ref make_update(node_ref base, const update_attributes& written, node_list leaves, node_list offsets);

/// The box in which an update replaces whole elements, if that is what it does, in memory that is not the user's.
std::optional<patch_attributes> box_of(const update_attributes& written, dtype type, const shape& extents);
/// The extents, in the axes of the array, of a value that is written to such a box.
shape box_extents_of(const shape& value, const region& place);

/// Whether an update replaces whole elements in a box that is most of the array. One pass that makes the array anew
/// then costs little more than the write. It goes by proportion alone, so that it holds at other sizes too.
bool can_swap(const update_attributes& written, dtype type, const shape& extents);

/// Whether no two elements of a stored array share memory, as those of a broadcast or of windows do.
bool has_distinct_elements(const stored_layout& layout, const shape& extents, std::size_t itemsize);

/// Whether strides can express a region of a stored array, and keep its elements apart.
bool can_write_in_place(const region& place, const stored_layout& layout, dtype type, const shape& extents);

/// Whether a pending node is the next version of its first input, and takes that one's memory if it can.
bool is_write(const node& target);
/// How many of a write's first inputs are old versions, and which of them it replaces. A `put` can have several.
std::size_t old_version_count(const node& write);
std::size_t replaced_input(const node& write);

}  // namespace lazy::detail
