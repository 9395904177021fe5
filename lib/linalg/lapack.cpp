#include "lib/linalg/lapack.hpp"

#include <fmt/format.h>

#include <cmath>

#include <lazy_array/error.hpp>

#include "lib/linalg/blas_loading.hpp"

#define lapack_complex_float std::complex<float>
#define lapack_complex_double std::complex<double>
#include <lapacke.h>

/// The routine for `T`, of the two that are named.
#define LAZY_ARRAY_ROUTINE(real_name, complex_name)                   \
    routine_for<T>(LAZY_ARRAY_IMPORT(lapacke(), LAPACKE_##real_name), \
                   LAZY_ARRAY_IMPORT(lapacke(), LAPACKE_##complex_name))

namespace lazy::detail {
namespace {

template <class T>
auto routine_for(auto real_routine, auto complex_routine) {
    return std::get < std::is_same_v<T, double> ? 0 : 1 > (std::pair(real_routine, complex_routine));
}

bool succeeded(int status) {
    if (status == LAPACK_WORK_MEMORY_ERROR) throw out_of_memory("the host has no room for LAPACK's workspace");
    if (status < 0) throw error(fmt::format("LAPACK refused its argument {}", -status));
    return status == 0;
}

/// Room for blocks of 64 columns.
template <class T>
std::vector<T> workspace_for(const host_matrix<T>& a) {
    return std::vector<T>(std::min<std::int64_t>(std::int64_t{64} * std::max(a.columns, 1), INT32_MAX));
}

/// For a real matrix, two conjugate eigenvectors come as the real and the imaginary part of the first.
void join_pairs(host_matrix<double>& parts, const std::vector<double>& imaginary_values,
                host_matrix<std::complex<double>>& vectors) {
    for (int column = 0; column < parts.columns; ++column) {
        const double side = imaginary_values[column];
        for (int row = 0; row < parts.rows; ++row) {
            vectors(row, column) = side > 0   ? std::complex(parts(row, column), parts(row, column + 1))
                                   : side < 0 ? std::conj(vectors(row, column - 1))
                                              : parts(row, column);
        }
    }
}

}  // namespace

const shared_library& lapacke() {
    static const shared_library& library = load_with_blas("liblapacke.so.3", LAZY_ARRAY_LAPACKE_FOLDER);
    return library;
}

// The `_work` forms pass a NaN on to the result, as NumPy does, where the others would refuse it.
template <class T>
bool lapack<T>::getrf(matrix& a, std::vector<int>& pivots) {
    pivots.resize(a.rows);
    return succeeded(LAZY_ARRAY_ROUTINE(dgetrf_work, zgetrf_work)(LAPACK_COL_MAJOR, a.rows, a.columns, a.data(),
                                                                  a.lead(), pivots.data()));
}

template <class T>
void lapack<T>::substitute(const triangle& a, T* sides, int columns) {
    // LAPACKE has no header for these. Fortran takes the lengths of its strings last.
    using for_vector = void(const char*, const char*, const char*, const int*, const T*, const int*, T*, const int*,
                            std::size_t, std::size_t, std::size_t);
    using for_matrix = void(const char*, const char*, const char*, const char*, const int*, const int*, const T*,
                            const T*, const int*, T*, const int*, std::size_t, std::size_t, std::size_t, std::size_t);
    static auto* const trsv = reinterpret_cast<for_vector*>(lapacke().find(routine_for<T>("dtrsv_", "ztrsv_")));
    static auto* const trsm = reinterpret_cast<for_matrix*>(lapacke().find(routine_for<T>("dtrsm_", "ztrsm_")));
    if (a.size == 0 || columns == 0) return;
    const char* const half = a.is_upper != a.is_row_major ? "U" : "L";
    const char* const diagonal = a.has_unit_diagonal ? "U" : "N";
    if (columns == 1)
        return trsv(half, a.is_row_major ? "T" : "N", diagonal, &a.size, a.values, &a.size, sides, &columns, 1, 1, 1);
    // Transposed, the equations have their matrix on the right.
    const T one = 1;
    trsm("R", half, a.is_row_major ? "N" : "T", diagonal, &columns, &a.size, &one, a.values, &a.size, sides, &columns,
         1, 1, 1, 1);
}

template <class T>
bool lapack<T>::potrf(T* a, int size, bool upper) {
    return succeeded(
        LAZY_ARRAY_ROUTINE(dpotrf_work, zpotrf_work)(LAPACK_COL_MAJOR, upper ? 'U' : 'L', size, a, std::max(size, 1)));
}

template <class T>
std::vector<T> lapack<T>::geqrf(matrix& a) {
    std::vector<T> reflectors(std::min(a.rows, a.columns));
    std::vector<T> work = workspace_for(a);
    succeeded(LAZY_ARRAY_ROUTINE(dgeqrf_work, zgeqrf_work)(LAPACK_COL_MAJOR, a.rows, a.columns, a.data(), a.lead(),
                                                           reflectors.data(), work.data(), work.size()));
    return reflectors;
}

template <class T>
void lapack<T>::ungqr(matrix& a, const std::vector<T>& reflectors) {
    std::vector<T> work = workspace_for(a);
    succeeded(LAZY_ARRAY_ROUTINE(dorgqr_work, zungqr_work)(LAPACK_COL_MAJOR, a.rows, a.columns, reflectors.size(),
                                                           a.data(), a.lead(), reflectors.data(), work.data(),
                                                           work.size()));
}

template <class T>
bool lapack<T>::gesdd(matrix& a, host_matrix<double>& values, matrix* u, matrix* vh) {
    const char job = u == nullptr ? 'N' : u->rows == u->columns && vh->rows == vh->columns ? 'A' : 'S';
    matrix unused(1, 1);
    matrix& left = u != nullptr ? *u : unused;
    matrix& right = vh != nullptr ? *vh : unused;
    return succeeded(LAZY_ARRAY_ROUTINE(dgesdd, zgesdd)(LAPACK_COL_MAJOR, job, a.rows, a.columns, a.data(), a.lead(),
                                                        values.data(), left.data(), left.lead(), right.data(),
                                                        right.lead()));
}

template <class T>
bool lapack<T>::heevd(matrix& a, bool upper, host_matrix<double>& values, bool wants_vectors) {
    return succeeded(LAZY_ARRAY_ROUTINE(dsyevd, zheevd)(LAPACK_COL_MAJOR, wants_vectors ? 'V' : 'N', upper ? 'U' : 'L',
                                                        a.rows, a.data(), a.lead(), values.data()));
}

template <class T>
bool lapack<T>::geev(matrix& a, complex_matrix& values, complex_matrix* vectors) {
    const char job = vectors != nullptr ? 'V' : 'N';
    const auto routine = LAZY_ARRAY_ROUTINE(dgeev, zgeev);
    matrix right(a.rows, vectors != nullptr ? a.rows : 1);
    T* const left = nullptr;
    if constexpr (std::is_same_v<T, double>) {
        std::vector<double> real(a.rows);
        std::vector<double> imaginary(a.rows);
        if (!succeeded(routine(LAPACK_COL_MAJOR, 'N', job, a.rows, a.data(), a.lead(), real.data(), imaginary.data(),
                               left, 1, right.data(), right.lead())))
            return false;
        for (int i = 0; i < a.rows; ++i) values(i, 0) = {real[i], imaginary[i]};
        if (vectors != nullptr) join_pairs(right, imaginary, *vectors);
        return true;
    } else {
        const int status = routine(LAPACK_COL_MAJOR, 'N', job, a.rows, a.data(), a.lead(), values.data(), left, 1,
                                   right.data(), right.lead());
        if (vectors != nullptr) *vectors = std::move(right);
        return succeeded(status);
    }
}

template struct lapack<double>;
template struct lapack<std::complex<double>>;

}  // namespace lazy::detail
