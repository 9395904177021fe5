#pragma once

#include <lazy_array/detail/op_table.hpp>
#include <lazy_array/dtype.hpp>

#include "lib/core/extents.hpp"
#include "lib/host/strided_array.hpp"

// Reductions of strided arrays. The order in which they take the elements follows from extents and strides alone.
namespace lazy::detail::host {

struct strided_fold {
    op operation;
    type_id type;
    /// None is 0.
    axis_numbers extents;
    /// The places among them that are reduced.
    axis_set axes;
    strided_array terms;
    /// For a sum of floats, what the terms are multiplied by. Without any, `first` is null.
    strided_array factors = {};
};

/// Writes the results in row-major order.
void run_fold(const strided_fold& work, std::byte* results, scratch_memory& scratch);
/// For `minimum` or `maximum`, writes where each result first occurs among its elements, as an int64.
void find_extremes(const strided_fold& work, std::byte* positions, scratch_memory& scratch);
/// Replaces dense elements by their running folds, for an op whose results do not depend on the order.
void accumulate(op operation, type_id type, std::byte* elements, std::int64_t count, scratch_memory& scratch);
/// The bits that `run_fold` gives for two vectors of floats. Strides count elements.
std::uint64_t dot_of_floats(type_id type, std::int64_t count, std::byte* left, std::int64_t left_stride,
                            std::byte* right, std::int64_t right_stride);

}  // namespace lazy::detail::host
