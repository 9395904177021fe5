// To LAPACK, a row-major matrix is its transpose. Only LU needs a transposed copy, so that it exchanges rows as NumPy's
// does; the other work is done in the result's own memory.
#include "lib/linalg/host_solvers.hpp"

#include <cmath>
#include <numbers>
#include <numeric>

#include "lib/core/solver_tuning.hpp"
#include "lib/linalg/bad_matrix.hpp"
#include "lib/linalg/lapack.hpp"

namespace lazy::detail {
namespace {

/// Elements of a stack as `T`: where they lie, or a copy if they are in single precision.
template <class T>
class wide_elements {
public:
    wide_elements(const host_stack& stack, std::int64_t start, std::int64_t count)
        : stack_(stack), start_(start), copy_(size_of(stack.type) == sizeof(T) ? 0 : count) {}

    T* data() { return copy_.empty() ? reinterpret_cast<T*>(stack_.bytes) + start_ : copy_.data(); }
    const T* load() {
        std::copy_n(narrow(), copy_.size(), copy_.begin());
        return data();
    }
    void store() const {
        std::ranges::transform(copy_, narrow(), [](T value) { return static_cast<host_stack::single<T>>(value); });
    }

private:
    auto* narrow() const { return reinterpret_cast<host_stack::single<T>*>(stack_.bytes) + start_; }

    const host_stack& stack_;
    std::int64_t start_;
    std::vector<T> copy_;
};

/// Whether a matrix has only zeros on one side of its diagonal.
template <class T>
bool is_triangular(const host_stack& stack, std::int64_t start, bool upper) {
    const std::int64_t size = stack.rows();
    bool is_clear = true;
    stack.visit<T>(start, [&]<class Element>(const Element* row) {
        for (std::int64_t i = 0; i < size && is_clear; ++i, row += size) {
            is_clear = std::all_of(upper ? row : row + i + 1, upper ? row + i : row + size,
                                   [](Element each) { return each == Element(0); });
        }
    });
    return is_clear;
}

/// One system of equations. Without `sides`, its right-hand side is the identity.
struct equations {
    const host_stack& matrices;
    std::int64_t start;
    const host_stack* sides;
    std::int64_t sides_start;

    int size() const { return static_cast<int>(matrices.rows()); }
    int columns() const { return sides != nullptr ? static_cast<int>(sides->columns()) : size(); }

    /// Copies the right-hand side, with its rows exchanged as `pivots` says.
    template <class T>
    void copy_sides(const std::vector<int>& pivots, T* to) const {
        std::vector<std::int64_t> order(size());
        std::iota(order.begin(), order.end(), 0);
        for (std::size_t i = 0; i < pivots.size(); ++i) std::swap(order[i], order[pivots[i] - 1]);
        for (const std::int64_t row : order) {
            if (sides != nullptr) {
                sides->visit<T>(sides_start + row * columns(),
                                [&](const auto* from) { std::copy_n(from, columns(), to); });
            } else {
                std::fill_n(to, columns(), 0);
                to[row] = 1;
            }
            to += columns();
        }
    }
};

template <class T>
void solve_by_substitution(const equations& given, bool upper, T* solutions) {
    const std::int64_t size = given.size();
    wide_elements<T> elements(given.matrices, given.start, size * size);
    const T* const a = elements.load();
    for (std::int64_t i = 0; i < size; ++i) {
        if (a[i * size + i] == 0.0) throw bad_matrix(singular_matrix);
    }
    given.copy_sides({}, solutions);
    lapack<T>::substitute({.values = a, .size = given.size(), .is_upper = upper, .is_row_major = true}, solutions,
                          given.columns());
}

template <class T>
void solve_equations(const equations& given, T* solutions) {
    for (const bool upper : {false, true}) {
        if (given.size() >= solver_tuning.least_inspected && is_triangular<T>(given.matrices, given.start, upper))
            return solve_by_substitution(given, upper, solutions);
    }
    host_matrix<T> a = given.matrices.matrix_at<T>(given.start);
    std::vector<int> pivots;
    if (!lapack<T>::getrf(a, pivots)) throw bad_matrix(singular_matrix);
    given.copy_sides(pivots, solutions);
    lapack<T>::substitute({.values = a.data(), .size = a.rows, .has_unit_diagonal = true}, solutions, given.columns());
    lapack<T>::substitute({.values = a.data(), .size = a.rows, .is_upper = true}, solutions, given.columns());
}

template <class T>
void find_cholesky(const host_stack& matrices, std::int64_t start, bool upper, T* factor) {
    const std::int64_t size = matrices.rows();
    matrices.visit<T>(start, [&](const auto* from) {
        for (std::int64_t i = 0; i < size; ++i, from += size) {
            T* const row = factor + i * size;
            const std::int64_t first = upper ? i : 0;
            const std::int64_t last = upper ? size : i + 1;
            std::fill(row, row + first, 0);
            std::copy(from + first, from + last, row + first);
            std::fill(row + last, row + size, 0);
        }
    });
    if (!lapack<T>::potrf(factor, static_cast<int>(size), !upper)) throw bad_matrix(indefinite_matrix);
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
void solve_as(const factorisation_attributes& how, std::span<const host_stack> inputs, const shape& batch,
              std::int64_t position, std::span<const host_stack> results) {
    using method = factorisation_attributes::method;
    const std::int64_t start = inputs[0].start_of(batch, position);
    if (how.routine == method::det || how.routine == method::slogdet) {
        host_matrix<T> a = inputs[0].matrix_at<T>(start);
        const determinant<T> found(a);
        if (how.routine == method::det)
            return results[0].put(position, host_matrix<T>(1, 1, found.scaled(found.fraction, found.exponent)));
        const double logarithm = std::log(std::abs(found.fraction)) + found.exponent * std::numbers::ln2;
        results[0].put(position, host_matrix<T>(1, 1, found.sign()));
        return results[1].put(position, host_matrix<double>(1, 1, logarithm));
    }
    const std::int64_t count = inputs.back().rows() * inputs.back().columns();
    wide_elements<T> result(results[0], position * count, count);
    if (how.routine == method::cholesky) {
        find_cholesky(inputs[0], start, how.upper, result.data());
    } else {
        const host_stack* const sides = how.routine == method::solve ? &inputs[1] : nullptr;
        solve_equations({inputs[0], start, sides, inputs.back().start_of(batch, position)}, result.data());
    }
    result.store();
}

}  // namespace

void solve_on_host(const factorisation_attributes& how, std::span<const host_stack> inputs, const shape& batch,
                   std::int64_t position, std::span<const host_stack> results) {
    const bool is_real = inputs[0].type == type_id::float32 || inputs[0].type == type_id::float64;
    (is_real ? solve_as<double> : solve_as<std::complex<double>>)(how, inputs, batch, position, results);
}

}  // namespace lazy::detail
