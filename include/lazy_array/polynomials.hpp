#pragma once

#include <cstdint>
#include <optional>
#include <utility>

#include <lazy_array/calculus.hpp>

// Polynomials as vectors of coefficients, the highest power's first. `polyval` evaluates one.
namespace lazy {
namespace detail {

handle combine_polynomials(op operation, handle a, handle b);
handle polymul(handle a, handle b);
std::pair<handle, handle> polydiv(handle u, handle v);
handle polyder(handle p, std::int64_t order);
handle polyint(handle p, std::int64_t order, std::optional<any_array> constants);
handle vander(handle x, optional_integer columns, bool increasing);

template <class T>
using counted_t = common_t<lazy_array<T>, lazy_array<std::int64_t>>;

}  // namespace detail

/// The sum of two polynomials.
template <class T, class U>
auto polyadd(lazy_array<T> a, lazy_array<U> b) {
    return detail::result_as<detail::common_t<lazy_array<T>, lazy_array<U>>>(
        detail::combine_polynomials(detail::op::add, std::move(a), std::move(b)));
}
/// Their difference.
template <class T, class U>
auto polysub(lazy_array<T> a, lazy_array<U> b) {
    return detail::result_as<detail::common_t<lazy_array<T>, lazy_array<U>>>(
        detail::combine_polynomials(detail::op::subtract, std::move(a), std::move(b)));
}
/// Their product. Waits to leave out leading zeros.
template <class T, class U>
auto polymul(lazy_array<T> a, lazy_array<U> b) {
    return detail::result_as<detail::common_t<lazy_array<T>, lazy_array<U>>>(
        detail::polymul(std::move(a), std::move(b)));
}
/// The pair of their quotient and the remainder. Waits to leave out the remainder's leading coefficients up to 1e-8.
template <class T, class U>
auto polydiv(lazy_array<T> u, lazy_array<U> v) {
    using R = detail::common_t<lazy_array<detail::common_mean_t<lazy_array<T>>>,
                               lazy_array<detail::common_mean_t<lazy_array<U>>>>;
    auto [quotient, rest] = detail::polydiv(std::move(u), std::move(v));
    return std::pair(detail::result_as<R>(std::move(quotient)), detail::result_as<R>(std::move(rest)));
}
/// The `m`th derivative.
template <class T>
auto polyder(lazy_array<T> p, std::int64_t m = 1) {
    return detail::result_as<detail::counted_t<T>>(detail::polyder(std::move(p), m));
}
/// The `m`th antiderivative, with a constant for each integration, or one for all. They are 0 by default.
template <class T>
auto polyint(lazy_array<T> p, std::int64_t m = 1, std::optional<any_array> k = {}) {
    return detail::result_as<detail::common_t<lazy_array<T>, lazy_array<double>>>(
        detail::polyint(std::move(p), m, std::move(k)));
}
/// The powers of a vector as columns, the highest first unless `increasing` is set. Square unless `columns` is given.
template <class T>
auto vander(lazy_array<T> x, detail::optional_integer columns = none, bool increasing = false) {
    return detail::result_as<detail::counted_t<T>>(detail::vander(std::move(x), columns, increasing));
}

}  // namespace lazy
