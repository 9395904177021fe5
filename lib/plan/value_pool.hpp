#pragma once

#include <cstdint>
#include <vector>

#include "lib/plan/patch_tests.hpp"

namespace lazy::detail {

/// The values of all the tasks of a plan, in no order, and the index arithmetic that makes new ones.
class value_pool {
public:
    explicit value_pool(offset_symbols& offsets) : offsets_(&offsets) {}

    /// A new value that varies with `loops`; if it serves as an index, it is at most `largest`.
    int add(value made = {}, axis_set loops = 0, std::int64_t largest = 0);
    value& operator[](int id) { return values_[id]; }
    const std::vector<value>& values() const { return values_; }

    /// The loops that a location varies with.
    axis_set loops_of(const location& at) const;
    /// The location in an array of shape `to` of the element that is at `at` in one of shape `from`.
    location reshape(const location& at, const shape& from, const shape& to, const shape& loop_extents);
    /// The value `index`, which is needed at `at`, made an index below `extent`. See `opcode::checked`.
    int checked(int index, std::int64_t extent, bool reports, const location& at);
    /// Whether an element lies in a box of an array of this shape. `split_off_edges` knows the form of these tests.
    int test_for(const patch_cover& cover, const shape& extents);

private:
    affine divide(const affine& sum, std::int64_t divisor, bool may_be_negative, const shape& loop_extents);

    offset_symbols* offsets_;
    std::vector<value> values_;
    std::vector<axis_set> loops_;
    std::vector<std::int64_t> largest_;
    std::vector<int> quotients_;
    std::vector<int> checked_;
};

}  // namespace lazy::detail
