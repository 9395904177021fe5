// The functions of `linalg` that LAPACK computes.
#include <fmt/format.h>

#include <lazy_array/linalg.hpp>

#include "lib/linalg/host_call.hpp"
#include "lib/linalg/lapack.hpp"
#include "lib/ops/conversion.hpp"
#include "lib/ops/manipulation.hpp"

namespace lazy::detail {
namespace {

template <class T>
using operands = std::vector<host_matrix<T>>;

std::int64_t rows_of(const node_ref& stack) { return stack->extents[stack->extents.size() - 2]; }
std::int64_t columns_of(const node_ref& stack) { return stack->extents.back(); }
dtype real_type(const node_ref& stack) { return real_of(stack->type.id()); }

std::pair<handle, handle> pair_of(std::vector<handle> two) { return {std::move(two[0]), std::move(two[1])}; }

/// An iteration on a NaN or an infinity may never end.
void require_finite(const auto& matrix) {
    if (!matrix.is_finite()) throw bad_matrix{"holds a NaN or an infinity"};
}

void require_convergence(bool converged) {
    if (!converged) throw bad_matrix{"keeps LAPACK from converging"};
}

template <class T>
const host_matrix<T>& solved(host_matrix<T>& a, host_matrix<T>& b) {
    std::vector<int> pivots;
    if (!lapack<T>::getrf(a, pivots)) throw bad_matrix{"is singular"};
    lapack<T>::getrs(a, pivots, b);
    return b;
}

/// A determinant is `fraction * 2**exponent`, which cannot overflow on the way.
template <class T>
struct determinant {
    explicit determinant(host_matrix<T>& a) {
        std::vector<int> pivots;
        if (!lapack<T>::getrf(a, pivots)) fraction = 0;
        for (int i = 0; i < a.rows && fraction != 0.0; ++i) {
            fraction *= normalised(pivots[i] == i + 1 ? a(i, i) : -a(i, i));
            fraction = normalised(fraction);
        }
    }

    static T scaled(T value, int power) {
        if constexpr (std::is_same_v<T, double>) {
            return std::ldexp(value, power);
        } else {
            return {std::ldexp(value.real(), power), std::ldexp(value.imag(), power)};
        }
    }

    T normalised(T value) {
        const double size = std::max(std::abs(std::real(value)), std::abs(std::imag(value)));
        const int power = std::isfinite(size) && size > 0 ? std::ilogb(size) : 0;
        exponent += power;
        return scaled(value, -power);
    }

    T sign() const {
        if constexpr (std::is_same_v<T, double>) {
            return fraction > 0 ? 1 : fraction < 0 ? -1 : fraction;
        } else {
            return fraction == 0.0 ? fraction : fraction / std::abs(fraction);
        }
    }

    T fraction = 1;
    int exponent = 0;
};

std::vector<handle> singular_values(std::string_view name, handle array, bool wants_vectors, bool full) {
    const node_ref a = matrices_of(name, std::move(array));
    if (wants_vectors) require_svd_workspace(name, rows_of(a), columns_of(a), is_complex(a->type.id()));
    const std::int64_t least = std::min(rows_of(a), columns_of(a));
    const std::int64_t left = full ? rows_of(a) : least;
    const std::int64_t right = full ? columns_of(a) : least;
    std::vector<result_spec> results{{real_type(a), least}};
    if (wants_vectors)
        results.insert(results.end(), {{a->type, {rows_of(a), left}}, {a->type, {right, columns_of(a)}}});
    return on_host(name, {a}, results, [=]<class T>(operands<T>& given, host_results& out) {
        host_matrix<T>& matrix = given[0];
        require_finite(matrix);
        host_matrix<double> values(least, 1);
        if (!wants_vectors) {
            require_convergence(lapack<T>::gesdd(matrix, values, nullptr, nullptr));
            out << values;
        } else if (least == 0) {
            out << values << host_matrix<T>::identity(left) << host_matrix<T>::identity(right);
        } else {
            host_matrix<T> u(matrix.rows, left);
            host_matrix<T> vh(right, matrix.columns);
            require_convergence(lapack<T>::gesdd(matrix, values, &u, &vh));
            out << values << u << vh;
        }
    });
}

std::vector<handle> hermitian_eigenvalues(std::string_view name, handle array, bool upper, bool wants_vectors) {
    const node_ref a = square_matrices_of(name, std::move(array));
    if (wants_vectors) require_eigenvector_workspace(name, rows_of(a));
    std::vector<result_spec> results{{real_type(a), rows_of(a)}};
    if (wants_vectors) results.push_back({a->type, {rows_of(a), rows_of(a)}});
    return on_host(name, {a}, results, [=]<class T>(operands<T>& given, host_results& out) {
        host_matrix<T>& matrix = given[0];
        matrix.keep_triangle(upper);
        require_finite(matrix);
        host_matrix<double> values(matrix.rows, 1);
        require_convergence(lapack<T>::heevd(matrix, upper, values, wants_vectors));
        out << values;
        if (wants_vectors) out << matrix;
    });
}

std::vector<handle> eigenvalues(std::string_view name, handle array, bool wants_vectors) {
    const node_ref a = square_matrices_of(name, std::move(array));
    const dtype type = complex_of(a->type.id());
    std::vector<result_spec> results{{type, rows_of(a)}};
    if (wants_vectors) results.push_back({type, {rows_of(a), rows_of(a)}});
    return on_host(name, {a}, results, [=]<class T>(operands<T>& given, host_results& out) {
        host_matrix<T>& matrix = given[0];
        require_finite(matrix);
        host_matrix<std::complex<double>> values(matrix.rows, 1);
        host_matrix<std::complex<double>> vectors(matrix.rows, wants_vectors ? matrix.rows : 0);
        require_convergence(lapack<T>::geev(matrix, values, wants_vectors ? &vectors : nullptr));
        out << values;
        if (wants_vectors) out << vectors;
    });
}

}  // namespace

handle solve(handle a, handle b) {
    const node_ref left = square_matrices_of("solve", std::move(a));
    const node_ref given = node_of(std::move(b));
    const bool is_vector = given->extents.size() == 1;
    const node_ref right = matrices_of("solve", handle_of(is_vector ? insert_axis(given, 1) : given));
    if (rows_of(right) != rows_of(left)) {
        throw shape_error(fmt::format("solve: shapes {} and {} differ in the number of equations",
                                      to_string(left->extents), to_string(given->extents)));
    }
    const dtype type = promote(left->type.id(), right->type.id());
    const shape extents = is_vector ? given->extents : shape{rows_of(right), columns_of(right)};
    return on_host("solve", {convert(left, type), convert(right, type)}, {{type, extents}},
                   []<class T>(operands<T>& both, host_results& out) { out << solved(both[0], both[1]); })[0];
}

handle inv(handle a) {
    const node_ref stack = square_matrices_of("inv", std::move(a));
    return on_host("inv", {stack}, {{stack->type, {rows_of(stack), rows_of(stack)}}},
                   []<class T>(operands<T>& given, host_results& out) {
                       auto inverse = host_matrix<T>::identity(given[0].rows);
                       out << solved(given[0], inverse);
                   })[0];
}

handle det(handle a) {
    const node_ref stack = square_matrices_of("det", std::move(a));
    return on_host("det", {stack}, {{stack->type, {}}}, []<class T>(operands<T>& given, host_results& out) {
        const determinant<T> found(given[0]);
        out << host_matrix<T>(1, 1, found.scaled(found.fraction, found.exponent));
    })[0];
}

std::pair<handle, handle> slogdet(handle a) {
    const node_ref stack = square_matrices_of("slogdet", std::move(a));
    const auto function = []<class T>(operands<T>& given, host_results& out) {
        const determinant<T> found(given[0]);
        out << host_matrix<T>(1, 1, found.sign())
            << host_matrix<double>(1, 1, std::log(std::abs(found.fraction)) + found.exponent * std::log(2.0));
    };
    return pair_of(on_host("slogdet", {stack}, {{stack->type, {}}, {real_type(stack), {}}}, function));
}

handle cholesky(handle a, linalg::triangle half) {
    const node_ref stack = square_matrices_of("cholesky", std::move(a));
    const auto function = [upper = half == linalg::triangle::upper]<class T>(operands<T>& given, host_results& out) {
        if (!lapack<T>::potrf(given[0], upper)) throw bad_matrix{"is not positive definite"};
        given[0].keep_triangle(upper);
        out << given[0];
    };
    return on_host("cholesky", {stack}, {{stack->type, {rows_of(stack), rows_of(stack)}}}, function)[0];
}

std::pair<handle, handle> qr(handle a, linalg::qr_mode mode) {
    const node_ref stack = matrices_of("qr", std::move(a));
    const std::int64_t rows = rows_of(stack);
    const auto inner = static_cast<int>(mode == linalg::qr_mode::complete ? rows : std::min(rows, columns_of(stack)));
    const auto function = [inner]<class T>(operands<T>& given, host_results& out) {
        host_matrix<T>& matrix = given[0];
        const std::vector<T> reflectors = lapack<T>::geqrf(matrix);
        host_matrix<T> q = matrix.resized(matrix.rows, inner);
        lapack<T>::ungqr(q, reflectors);
        matrix.keep_triangle(true);
        out << q << matrix.resized(inner, matrix.columns);
    };
    return pair_of(
        on_host("qr", {stack}, {{stack->type, {rows, inner}}, {stack->type, {inner, columns_of(stack)}}}, function));
}

linalg::svd_result<dynamic, dynamic> svd(handle a, bool full_matrices) {
    auto parts = typed_list<dynamic>(singular_values("svd", std::move(a), true, full_matrices));
    return {std::move(parts[1]), std::move(parts[0]), std::move(parts[2])};
}

handle svdvals(handle a) { return singular_values("svdvals", std::move(a), false, false)[0]; }

std::pair<handle, handle> eigh(handle a, linalg::triangle half) {
    return pair_of(hermitian_eigenvalues("eigh", std::move(a), half == linalg::triangle::upper, true));
}

handle eigvalsh(handle a, linalg::triangle half) {
    return hermitian_eigenvalues("eigvalsh", std::move(a), half == linalg::triangle::upper, false)[0];
}

std::pair<handle, handle> eig(handle a) { return pair_of(eigenvalues("eig", std::move(a), true)); }

handle eigvals(handle a) { return eigenvalues("eigvals", std::move(a), false)[0]; }

}  // namespace lazy::detail
