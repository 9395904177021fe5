#pragma once

#include <cstddef>
#include <cstdint>

#include "lib/graph/node.hpp"

namespace lazy::detail {

/// An affine map from a view's coordinates to its source's: slices, transposes, broadcasts, diagonals and windows.
/// Source coordinate `s` is `start(s)` plus the sum over view axes `v` of `step(s, v)` times that coordinate.
class index_map {
public:
    /// The map that sends everything to the origin.
    index_map(std::size_t source_rank, std::size_t view_rank)
        : numbers_(source_rank * (view_rank + 1), 0), width_(view_rank + 1) {}
    index_map(number_list numbers, std::size_t view_rank) : numbers_(std::move(numbers)), width_(view_rank + 1) {}

    static index_map identity(std::size_t rank) {
        index_map map(rank, rank);
        for (std::size_t axis = 0; axis < rank; ++axis) map.step(axis, axis) = 1;
        return map;
    }

    std::int64_t& start(std::size_t source) { return numbers_[source * width_]; }
    std::int64_t start(std::size_t source) const { return numbers_[source * width_]; }
    std::int64_t& step(std::size_t source, std::size_t view) { return numbers_[source * width_ + view + 1]; }
    std::int64_t step(std::size_t source, std::size_t view) const { return numbers_[source * width_ + view + 1]; }
    const number_list& numbers() const { return numbers_; }

private:
    number_list numbers_;
    std::size_t width_;
};

}  // namespace lazy::detail
