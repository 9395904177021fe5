#include "lib/linalg/factorise.hpp"

#include <fmt/format.h>

#include <lazy_array/detail/promotion.hpp>
#include <lazy_array/linalg.hpp>

#include "lib/core/extents.hpp"
#include "lib/graph/axes.hpp"
#include "lib/linalg/lapack.hpp"

namespace lazy::detail {
namespace {

/// Why a matrix cannot be taken: the end of a sentence, such as "is singular".
struct bad_matrix {
    std::string_view fault;
};

/// `T` in single precision. The change of precision is made on the host, since a device may lack doubles.
template <class T>
using single = std::conditional_t<std::is_same_v<T, double>, float, std::complex<float>>;

/// The matrix at a row-major position in a stack that this one broadcasts to.
template <class T>
host_matrix<T> matrix_at(const host_stack& stack, const shape& batch, std::int64_t position) {
    host_matrix<T> matrix(stack.rows(), stack.columns());
    std::int64_t start = 0;
    std::int64_t stride = std::ssize(matrix.values);
    for (std::size_t back = 1; back + 2 <= stack.extents.size(); ++back) {
        const std::int64_t extent = stack.extents[stack.extents.size() - 2 - back];
        start += position % extent * stride;
        stride *= extent;
        position /= batch[batch.size() - back];
    }
    if (size_of(stack.type) == sizeof(T)) {
        std::copy_n(reinterpret_cast<const T*>(stack.bytes.data()) + start, matrix.values.size(), matrix.data());
    } else {
        std::copy_n(reinterpret_cast<const single<T>*>(stack.bytes.data()) + start, matrix.values.size(),
                    matrix.data());
    }
    return matrix;
}

/// Takes the results for one matrix of a stack, in order. A vector or a number is a matrix of one column.
class result_sink {
public:
    result_sink(std::span<host_stack> results, std::int64_t position) : results_(results), position_(position) {}

    const host_stack& operator[](std::size_t result) const { return results_[result]; }
    /// Whether vectors are to follow the values.
    bool wants_vectors() const { return results_.size() > 1; }

    template <class T>
    result_sink& operator<<(const host_matrix<T>& matrix) {
        host_stack& target = results_[next_++];
        const std::int64_t start = position_ * std::ssize(matrix.values);
        if (size_of(target.type) == sizeof(T)) {
            std::ranges::copy(matrix.values, reinterpret_cast<T*>(target.bytes.data()) + start);
        } else {
            std::ranges::transform(matrix.values, reinterpret_cast<single<T>*>(target.bytes.data()) + start,
                                   [](T value) { return static_cast<single<T>>(value); });
        }
        return *this;
    }

private:
    std::span<host_stack> results_;
    std::int64_t position_;
    std::size_t next_ = 0;
};

/// An iteration on a NaN or an infinity may never end.
void require_finite(const auto& matrix) {
    if (!matrix.is_finite()) throw bad_matrix{"holds a NaN or an infinity"};
}

void require_convergence(bool converged) {
    if (!converged) throw bad_matrix{"keeps LAPACK from converging"};
}

template <class T>
host_matrix<T> solved(host_matrix<T>& a, host_matrix<T> b) {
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

template <class T>
void put_determinant(host_matrix<T>& a, bool as_logarithm, result_sink& out) {
    const determinant<T> found(a);
    if (as_logarithm) {
        out << host_matrix<T>(1, 1, found.sign())
            << host_matrix<double>(1, 1, std::log(std::abs(found.fraction)) + found.exponent * std::log(2.0));
    } else {
        out << host_matrix<T>(1, 1, found.scaled(found.fraction, found.exponent));
    }
}

template <class T>
void put_cholesky(host_matrix<T>& a, bool upper, result_sink& out) {
    if (!lapack<T>::potrf(a, upper)) throw bad_matrix{"is not positive definite"};
    a.keep_triangle(upper);
    out << a;
}

template <class T>
void put_qr(host_matrix<T>& a, result_sink& out) {
    const auto inner = static_cast<int>(out[0].columns());
    const std::vector<T> reflectors = lapack<T>::geqrf(a);
    host_matrix<T> q = a.resized(a.rows, inner);
    lapack<T>::ungqr(q, reflectors);
    a.keep_triangle(true);
    out << q << a.resized(inner, a.columns);
}

template <class T>
void put_singular_values(host_matrix<T>& a, result_sink& out) {
    require_finite(a);
    host_matrix<double> values(std::min(a.rows, a.columns), 1);
    if (!out.wants_vectors()) {
        require_convergence(lapack<T>::gesdd(a, values, nullptr, nullptr));
        out << values;
    } else if (values.rows == 0) {
        out << values << host_matrix<T>::identity(out[1].columns()) << host_matrix<T>::identity(out[2].rows());
    } else {
        host_matrix<T> u(a.rows, out[1].columns());
        host_matrix<T> vh(out[2].rows(), a.columns);
        require_convergence(lapack<T>::gesdd(a, values, &u, &vh));
        out << values << u << vh;
    }
}

template <class T>
void put_hermitian_eigenvalues(host_matrix<T>& a, bool upper, result_sink& out) {
    a.keep_triangle(upper);
    require_finite(a);
    host_matrix<double> values(a.rows, 1);
    require_convergence(lapack<T>::heevd(a, upper, values, out.wants_vectors()));
    out << values;
    if (out.wants_vectors()) out << a;
}

template <class T>
void put_eigenvalues(host_matrix<T>& a, result_sink& out) {
    require_finite(a);
    host_matrix<std::complex<double>> values(a.rows, 1);
    host_matrix<std::complex<double>> vectors(a.rows, out.wants_vectors() ? a.rows : 0);
    require_convergence(lapack<T>::geev(a, values, out.wants_vectors() ? &vectors : nullptr));
    out << values;
    if (out.wants_vectors()) out << vectors;
}

template <class T>
void factorise_one(const factorisation_attributes& how, std::span<const host_stack> inputs, const shape& batch,
                   std::int64_t position, result_sink out) {
    using method = factorisation_attributes::method;
    host_matrix<T> a = matrix_at<T>(inputs[0], batch, position);
    switch (how.routine) {
        case method::solve: out << solved(a, matrix_at<T>(inputs[1], batch, position)); return;
        case method::inv: out << solved(a, host_matrix<T>::identity(a.rows)); return;
        case method::det: return put_determinant(a, false, out);
        case method::slogdet: return put_determinant(a, true, out);
        case method::cholesky: return put_cholesky(a, how.upper, out);
        case method::qr: return put_qr(a, out);
        case method::svd: return put_singular_values(a, out);
        case method::eigh: return put_hermitian_eigenvalues(a, how.upper, out);
        case method::eig: return put_eigenvalues(a, out);
    }
}

std::string matrix_name(const shape& batch, std::int64_t position) {
    shape index = batch;
    for (std::size_t axis = batch.size(); axis-- > 0; position /= batch[axis]) index[axis] = position % batch[axis];
    return batch.empty() ? "the matrix" : "the matrix at " + to_string(index);
}

}  // namespace

void factorise(std::string_view name, const factorisation_attributes& how, std::span<const host_stack> inputs,
               std::span<host_stack> results) {
    shape batch;
    for (const host_stack& each : inputs) broadcast_into(name, batch, leading(each.extents, 2));
    const auto one = is_complex(inputs[0].type) ? factorise_one<std::complex<double>> : factorise_one<double>;
    for (std::int64_t i = 0; i < batch.elements(); ++i) {
        try {
            one(how, inputs, batch, i, {results, i});
        } catch (const bad_matrix& bad) {
            throw linalg_error(fmt::format("{}: {} {}", name, matrix_name(batch, i), bad.fault));
        }
    }
}

}  // namespace lazy::detail
