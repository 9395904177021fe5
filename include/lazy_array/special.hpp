#pragma once

#include <optional>
#include <utility>

#include <lazy_array/detail/axis_options.hpp>
#include <lazy_array/statistical.hpp>

// The common special functions of real numbers, under SciPy's names. Integers become double. They fuse.
namespace lazy {
namespace detail {

handle gammaln(handle array);
handle expit(handle array);
handle logit(handle array);
handle erfinv(handle array);
handle ndtr(handle array);
handle ndtri(handle array);
handle i0(handle array);
handle logsumexp(handle array, const axes& axis, std::optional<any_array> factors, bool keepdims);

}  // namespace detail

#define LAZY_ARRAY_SPECIAL(name)                                                    \
    template <class T>                                                              \
    lazy_array<detail::retyped_t<detail::mean_type, T>> name(lazy_array<T> array) { \
        return {detail::unchecked, detail::name(std::move(array))};                 \
    }
/// The logarithm of the magnitude of the gamma function.
LAZY_ARRAY_SPECIAL(gammaln)
/// The logistic function, `1 / (1 + exp(-x))`.
LAZY_ARRAY_SPECIAL(expit)
/// The inverse of `expit`.
LAZY_ARRAY_SPECIAL(logit)
/// The inverse of `erf`.
LAZY_ARRAY_SPECIAL(erfinv)
/// The probability that a standard normal number is below `x`.
LAZY_ARRAY_SPECIAL(ndtr)
/// The inverse of `ndtr`.
LAZY_ARRAY_SPECIAL(ndtri)
/// The modified Bessel function of the first kind, of order 0.
LAZY_ARRAY_SPECIAL(i0)
#undef LAZY_ARRAY_SPECIAL

/// `log(sum(exp(a)))` without overflow.
template <class T, detail::axis_or<statistic_options> Axis = statistic_options>
lazy_array<detail::retyped_t<detail::mean_type, T>> logsumexp(lazy_array<T> array, const Axis& axis = {}) {
    const auto options = detail::options_from<statistic_options>(axis);
    return {detail::unchecked, detail::logsumexp(std::move(array), options.axis, {}, options.keepdims)};
}
/// `log(sum(b * exp(a)))`.
template <class T, class B, detail::axis_or<statistic_options> Axis = statistic_options>
auto logsumexp(lazy_array<T> array, const Axis& axis, lazy_array<B> b) {
    const auto options = detail::options_from<statistic_options>(axis);
    return detail::result_as<detail::common_mean_t<lazy_array<T>, lazy_array<B>>>(
        detail::logsumexp(std::move(array), options.axis, any_array(std::move(b)), options.keepdims));
}

}  // namespace lazy
