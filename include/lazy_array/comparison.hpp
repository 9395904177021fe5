#pragma once

#include <utility>

#include <lazy_array/formula.hpp>

// Comparisons within a tolerance, and of whole arrays.
namespace lazy {

/// NumPy's keywords for `isclose` and `allclose`.
struct tolerance {
    detail::designated_only tag = {};
    double rtol = 1e-5;
    double atol = 1e-8;
    bool equal_nan = false;
};

namespace detail {

handle isclose(operand a, operand b, const tolerance& within);
/// These give a pending 0-d bool.
handle allclose(operand a, operand b, const tolerance& within);
handle array_equal(handle a, handle b, bool equal_nan);

}  // namespace detail

/// Whether `abs(a - b) <= atol + rtol * abs(b)`. An infinity is close only to itself.
template <class A, class B>
requires detail::array_operands<detail::op::equal, A, B>
auto isclose(A&& a, B&& b, const tolerance& within = {}) {
    return lazy_array<detail::result_t<detail::op::equal, A, B>>(
        detail::unchecked, detail::isclose(std::forward<A>(a), std::forward<B>(b), within));
}
/// Whether `isclose` holds everywhere. Runs what is pending and waits.
template <class A, class B>
requires detail::array_operands<detail::op::equal, A, B>
bool allclose(A&& a, B&& b, const tolerance& within = {}) {
    return lazy_array<bool>(detail::unchecked, detail::allclose(std::forward<A>(a), std::forward<B>(b), within))
        .item(std::source_location());
}
/// Whether the shapes and all elements are equal, also for structs. Runs what is pending and waits.
template <class T, class U>
bool array_equal(lazy_array<T> a, lazy_array<U> b, bool equal_nan = false) {
    return lazy_array<bool>(detail::unchecked, detail::array_equal(std::move(a), std::move(b), equal_nan))
        .item(std::source_location());
}

}  // namespace lazy
