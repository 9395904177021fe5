#pragma once

#include <cstdint>
#include <vector>

#include "lib/plan/task.hpp"

namespace lazy::detail {

/// The values of all the tasks of a plan, in no order, and the index arithmetic that makes new ones.
class value_pool {
public:
    /// A new value that varies with `loops`; if it serves as an index, it is at most `largest`.
    int add(value made = {}, axis_set loops = 0, std::int64_t largest = 0);
    value& operator[](int id) { return values_[id]; }
    const std::vector<value>& values() const { return values_; }

    /// The loops that a location varies with.
    axis_set loops_of(const location& at) const;
    /// The location in an array of shape `to` of the element that is at `at` in one of shape `from`.
    location reshape(const location& at, const shape& from, const shape& to, const shape& loop_extents);

private:
    affine divide(const affine& sum, std::int64_t divisor, bool may_be_negative, const shape& loop_extents);

    std::vector<value> values_;
    std::vector<axis_set> loops_;
    std::vector<std::int64_t> largest_;
    std::vector<int> quotients_;
};

/// The location in an operand that broadcasts to the node at `at`.
location broadcast_location(const location& at, const shape& operand);
/// The location of a task's own element: each axis longer than 1 has the next loop.
location own_location(const shape& extents);
/// The address, in elements of `size` bytes, of `at` in an array with this byte offset and these byte strides.
affine address_of(const location& at, std::span<const std::int64_t> layout, std::size_t size);

}  // namespace lazy::detail
