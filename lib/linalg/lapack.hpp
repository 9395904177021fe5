#pragma once

#include "lib/core/shared_library.hpp"
#include "lib/linalg/host_matrix.hpp"

namespace lazy::detail {

const shared_library& lapacke();

/// LAPACK's routines for `double` or `std::complex<double>`, under their own names. They overwrite `a`. Each gives
/// false for a matrix that is singular or not positive definite, or if it does not converge. A null result is not
/// computed.
template <class T>
struct lapack {
    using matrix = host_matrix<T>;
    using complex_matrix = host_matrix<std::complex<double>>;
    /// One half of a square matrix.
    struct triangle {
        const T* values;
        int size;
        bool is_upper = false;
        bool is_row_major = false;
        bool has_unit_diagonal = false;
    };

    static bool getrf(matrix& a, std::vector<int>& pivots);
    /// Replaces row-major right-hand sides with the solutions, by the BLAS under LAPACK.
    static void substitute(const triangle& a, T* sides, int columns);
    static bool potrf(T* a, int size, bool upper);
    static std::vector<T> geqrf(matrix& a);
    static void ungqr(matrix& a, const std::vector<T>& reflectors);
    /// The shapes of `u` and `vh` say whether they are to be square.
    static bool gesdd(matrix& a, host_matrix<double>& values, matrix* u, matrix* vh);
    static bool heevd(matrix& a, bool upper, host_matrix<double>& values, bool wants_vectors);
    static bool geev(matrix& a, complex_matrix& values, complex_matrix* vectors);
};

}  // namespace lazy::detail
