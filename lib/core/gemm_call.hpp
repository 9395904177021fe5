#pragma once

#include <cstdint>

#include <lazy_array/dtype.hpp>

namespace lazy::detail {

/// Where an operand lies in its buffer. All are counts of elements.
struct gemm_operand {
    std::int64_t offset = 0;
    /// From one row to the next, or if it is transposed from one column to the next.
    std::int64_t lead = 0;
    bool is_transposed = false;
};

/// The product of a `rows` by `depth` and a `depth` by `columns` matrix. The result lies row by row without gaps.
struct gemm_call {
    type_id type;
    std::int64_t rows, columns, depth;
    gemm_operand a = {}, b = {};
    std::int64_t result_offset = 0;
};

}  // namespace lazy::detail
