#pragma once

#include <algorithm>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include <lazy_array/dtype.hpp>
#include <lazy_array/shape.hpp>

#include "lib/linalg/host_matrix.hpp"

namespace lazy::detail {

/// A row-major stack in host memory that someone else owns.
struct host_stack {
    /// `T` in single precision. The change of precision is made on the host, since a device may lack doubles.
    template <class T>
    using single = std::conditional_t<std::is_same_v<T, double>, float, std::complex<float>>;

    std::int64_t rows() const { return extents[extents.size() - 2]; }
    std::int64_t columns() const { return extents.back(); }

    /// Calls `use` with the address of element `start`, as `T` or in single precision, whichever the stack has.
    template <class T>
    void visit(std::int64_t start, const auto& use) const {
        size_of(type) == sizeof(T) ? use(reinterpret_cast<T*>(bytes) + start)
                                   : use(reinterpret_cast<single<T>*>(bytes) + start);
    }

    /// The first element of the matrix at a row-major position in a stack that this one broadcasts to.
    std::int64_t start_of(const shape& batch, std::int64_t position) const {
        std::int64_t start = 0;
        std::int64_t stride = rows() * columns();
        for (std::size_t back = 1; back + 2 <= extents.size(); ++back) {
            const std::int64_t extent = extents[extents.size() - 2 - back];
            start += position % extent * stride;
            stride *= extent;
            position /= batch[batch.size() - back];
        }
        return start;
    }

    /// A copy of the matrix that starts there.
    template <class T>
    host_matrix<T> matrix_at(std::int64_t start) const {
        host_matrix<T> matrix(rows(), columns());
        visit<T>(start, [&](const auto* from) { copy_transposed(from, rows(), columns(), matrix.data()); });
        return matrix;
    }

    /// Sets the matrix, vector or number at a position in the stack.
    template <class T>
    void put(std::int64_t position, const host_matrix<T>& matrix) const {
        visit<T>(position * std::ssize(matrix.values),
                 [&](auto* to) { copy_transposed(matrix.values.data(), matrix.columns, matrix.rows, to); });
    }

    type_id type;
    shape extents;
    std::byte* bytes;

private:
    /// By tiles, whose lines stay in the first cache whatever the extents.
    template <class From, class To>
    static void copy_transposed(const From* from, std::int64_t lines, std::int64_t length, To* to) {
        constexpr std::int64_t band = 256;
        constexpr std::int64_t tile = 8;
        for (std::int64_t start = 0; start < length; start += band) {
            for (std::int64_t first = 0; first < lines; first += tile) {
                for (std::int64_t i = start; i < std::min(start + band, length); ++i) {
                    for (std::int64_t line = first; line < std::min(first + tile, lines); ++line)
                        to[i * lines + line] = static_cast<To>(from[line * length + i]);
                }
            }
        }
    }
};

}  // namespace lazy::detail
