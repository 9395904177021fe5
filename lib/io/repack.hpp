#pragma once

#include <cstddef>
#include <vector>

#include "lib/io/host_array.hpp"
#include "lib/io/stored_type.hpp"

// Moves numbers between a file's layout and an element type's.
namespace lazy::detail {

/// One real number of each element.
struct number_move {
    std::size_t from;
    std::size_t to;
    type_id type;
    bool is_swapped;
};

struct repacking {
    std::vector<number_move> moves;
    /// The bytes from one element to the next, on each side.
    std::size_t from_stride;
    std::size_t to_stride;
};

/// How stored elements become `type`; fields are matched by name. Throws `type_error` if they do not match.
repacking plan_unpacking(const stored_type& stored, dtype type);
/// How elements of `type` are stored: in their declared layout, with zeros for padding.
repacking plan_packing(dtype type);

/// Moves `count` elements, in place where it can. Any true bool becomes 1.
host_bytes repack(host_bytes bytes, std::size_t count, const repacking& plan);

}  // namespace lazy::detail
