#pragma once

#include "lib/plan/location.hpp"

// Whether a kernel has to test for the box of a patch, and for how many of its elements the answer is the same.
namespace lazy::detail {

/// For how many of the rounds of some loops a condition holds. `most` and `few` leave out only thin margins.
enum class share : std::uint8_t { all, most, some, few, none };

/// Where a sum of loop variables is negative. For `most` and `few`, the other rounds are a margin of one loop.
struct negative_rounds {
    share part = share::some;
    std::size_t loop = 0;
    std::int64_t before = 0;
    std::int64_t after = 0;
};
negative_rounds where_negative(const affine& sum, const shape& extents, offset_symbols& offsets);

/// How a task's elements lie in the box of a patch.
struct patch_cover {
    share inside = share::all;
    /// An element is inside if none of the first are negative, and all of the second. Settled ones are left out.
    small_vector<affine, 2> from_starts;
    small_vector<affine, 2> from_ends;
    /// Where the value of the box is needed.
    location at;
};
/// `loops` are the task's extents, or null if the answer has to hold for any.
patch_cover cover_of(const symbolic_node& patch, const shape& value, const location& at, const shape* loops,
                     offset_symbols& offsets);

}  // namespace lazy::detail
