#pragma once

#include <cstdint>
#include <numbers>
#include <optional>
#include <utility>
#include <vector>

#include <lazy_array/detail/common_type.hpp>
#include <lazy_array/manipulation.hpp>

// Slopes, integrals, interpolation, polynomials and convolution. They are expressions, and fuse with the work around.
namespace lazy {

/// NumPy's arguments for `gradient`: `gradient(f, {.spacing = {0.5, y}, .edge_order = 2})`.
struct gradient_options {
    detail::designated_only tag = {};
    /// For each axis, its step or an array of its coordinates. One step serves for all axes; the default is 1.
    std::vector<detail::operand> spacing = {};
    axes axis = {};
    /// The order of the one-sided differences at the ends: 1 or 2.
    std::int64_t edge_order = 1;
};

/// NumPy's keywords for `trapezoid`.
struct trapezoid_options {
    detail::designated_only tag = {};
    /// The width of the intervals, or an array of widths. It serves where no coordinates are given.
    detail::operand dx = 1.0;
    std::int64_t axis = -1;
};

/// What `interp` gives outside the knots. The defaults are the values at the ends.
struct interp_options {
    detail::designated_only tag = {};
    std::optional<detail::operand> left = {};
    std::optional<detail::operand> right = {};
    /// If the curve repeats, its period. The knots may then come in any order, and nothing is outside them.
    std::optional<double> period = {};
};

/// NumPy's keywords for `unwrap`.
struct unwrap_options {
    detail::designated_only tag = {};
    /// Steps below this stay as they are. It is at least half the period.
    std::optional<scalar> discont = {};
    std::int64_t axis = -1;
    scalar period = 2 * std::numbers::pi;
};

/// Where `convolve` has results: wherever the vectors overlap, along the longer one, or where they overlap wholly.
enum class convolve_mode { full, same, valid };

namespace detail {

std::vector<handle> gradient(handle f, std::vector<operand> spacing, const axes& axis, std::int64_t edge_order);
handle trapezoid(handle y, std::optional<any_array> x, operand dx, std::int64_t axis);
handle interp(operand x, handle xp, handle fp, interp_options options);
handle unwrap(handle p, const unwrap_options& options);
handle ediff1d(handle array, std::optional<any_array> to_end, std::optional<any_array> to_begin);
handle polyval(handle p, operand x);
handle convolve(handle a, handle v, convolve_mode mode);
handle correlate(handle a, handle v, convolve_mode mode);

}  // namespace detail

/// For each of the given axes, or all, the central differences along it; at the ends they are one-sided.
template <class T>
std::vector<lazy_array<detail::retyped_t<detail::mean_type, T>>> gradient(lazy_array<T> f,
                                                                          gradient_options options = {}) {
    return detail::typed_list<detail::retyped_t<detail::mean_type, T>>(
        detail::gradient(std::move(f), std::move(options.spacing), options.axis, options.edge_order));
}

/// The integral along an axis by the trapezoidal rule, in the type of `y`, or double for integers.
template <class T>
auto trapezoid(lazy_array<T> y, trapezoid_options options = {}) {
    return detail::result_as<detail::retyped_t<detail::mean_type, T>>(
        detail::trapezoid(std::move(y), {}, std::move(options.dx), options.axis));
}
/// The same over the coordinates `x`, which are a vector or have the axes of `y`.
template <class T, class X>
auto trapezoid(lazy_array<T> y, lazy_array<X> x, const trapezoid_options& options = {}) {
    return detail::result_as<detail::common_mean_t<lazy_array<T>, lazy_array<X>>>(
        detail::trapezoid(std::move(y), any_array(std::move(x)), 1.0, options.axis));
}

/// Linear interpolation at `x` between the values `fp` at the rising knots `xp`. As in NumPy, it computes in double.
template <detail::operand_like X, class K, class T>
auto interp(X&& x, lazy_array<K> xp, lazy_array<T> fp, interp_options options = {}) {
    return detail::result_as<detail::common_t<lazy_array<T>, lazy_array<double>>>(
        detail::interp(std::forward<X>(x), std::move(xp), std::move(fp), std::move(options)));
}

/// The polynomial with the coefficients `p`, the highest power's first, at each `x`.
template <class T, detail::operand_like X>
auto polyval(lazy_array<T> p, X&& x) {
    return detail::result_as<detail::common_t<X, lazy_array<T>>>(detail::polyval(std::move(p), std::forward<X>(x)));
}

/// The convolution of two vectors, as a direct sum.
template <class T, class U>
auto convolve(lazy_array<T> a, lazy_array<U> v, convolve_mode mode = convolve_mode::full) {
    return detail::result_as<detail::common_t<lazy_array<T>, lazy_array<U>>>(
        detail::convolve(std::move(a), std::move(v), mode));
}
/// The sums of `a[n + k] * conj(v[n])`, likewise.
template <class T, class U>
auto correlate(lazy_array<T> a, lazy_array<U> v, convolve_mode mode = convolve_mode::valid) {
    return detail::result_as<detail::common_t<lazy_array<T>, lazy_array<U>>>(
        detail::correlate(std::move(a), std::move(v), mode));
}

/// Phases with whole periods added, so that no step between neighbours is more than half a period.
template <class T>
auto unwrap(lazy_array<T> p, const unwrap_options& options = {}) {
    return detail::result_as<detail::retyped_t<detail::mean_type, T>>(detail::unwrap(std::move(p), options));
}
/// The differences of neighbours in row-major order, with any further values after and before them.
template <class T>
lazy_array<T> ediff1d(lazy_array<T> array, std::optional<any_array> to_end = {},
                      std::optional<any_array> to_begin = {}) {
    return {detail::unchecked, detail::ediff1d(std::move(array), std::move(to_end), std::move(to_begin))};
}

}  // namespace lazy
