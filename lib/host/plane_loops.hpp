#pragma once

// Copies and sums over two strided axes, compiled once for each instruction set. Strides count elements.
namespace lazy::detail::host {

struct plane {
    void* first;
    long row_stride;
    long column_stride;
};

/// Sums the elements of `terms`, each times its element of `factors` unless that has no `first`, into dense results.
using plane_sum = void (*)(void* results, const plane& terms, const plane& factors, long rows, long columns);

struct plane_loops {
    /// For elements of 1, 2, 4 and 8 bytes. The two sides are the same elements, or have none in common.
    void (*copy[4])(const plane& to, const plane& from, long rows, long columns);
    /// For float32 and float64: a result for each row, and one for each column.
    plane_sum sum_rows[2];
    plane_sum sum_columns[2];
};

extern const plane_loops portable_planes;
/// Only on x86-64.
extern const plane_loops avx2_planes;

}  // namespace lazy::detail::host
