#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>

#include <lazy_array/array.hpp>
#include <lazy_array/detail/axis_options.hpp>

namespace lazy {

/// NumPy's keywords for a reduction: `sum(a, {.axis = 1, .keepdims = true})`.
struct reduce_options {
    detail::designated_only tag = {};
    axes axis = {};
    bool keepdims = false;
    /// For `var` and `std`: the divisor is the count minus this.
    double ddof = 0;
    /// Only the elements where this mask is true take part.
    std::optional<any_array> where = {};
    /// A value that takes part once, in `sum`, `prod`, `min` and `max`.
    std::optional<scalar> initial = {};
};

namespace detail {

/// `type`, if given, is the type to accumulate in and to return.
handle reduce(reduction kind, handle array, const reduce_options& options, std::optional<dtype> type = {});

template <reduction Kind, class R, class T>
auto reduce_as(lazy_array<T>&& array, const reduce_options& options) {
    if constexpr (std::is_void_v<R>) {
        using result = retyped_t<info(Kind).result_type, T>;
        return lazy_array<result>(unchecked, reduce(Kind, std::move(array), options));
    } else {
        return lazy_array<R>(unchecked, reduce(Kind, std::move(array), options, dtype::of<R>()));
    }
}

template <reduction Kind, class R, class T, class Axis>
auto reduce_method(lazy_array<T> array, const Axis& axis) {
    return reduce_as<Kind, R>(std::move(array), options_from<reduce_options>(axis));
}

}  // namespace detail

// Each reduction takes options, or just the axes. `R` chooses the accumulator and result type: `sum<double>(x)`.
// The axes are not taken as `const axes&`, because GCC 12 would also match that with `{.axis = {0, 1}}`.
#define LAZY_ARRAY_REDUCTION_AS(function, name)                                                   \
    template <class R = void, class T>                                                            \
    auto function(lazy_array<T> array, const reduce_options& options = {}) {                      \
        return detail::reduce_as<detail::reduction::name, R>(::std::move(array), options);        \
    }                                                                                             \
    template <class R = void, class T, ::std::convertible_to<axes> Axes>                          \
    auto function(lazy_array<T> array, const Axes& axis) {                                        \
        return detail::reduce_as<detail::reduction::name, R>(::std::move(array), {.axis = axis}); \
    }                                                                                             \
    template <class R = void, class T, ::std::integral I>                                         \
    auto function(lazy_array<T> array, ::std::initializer_list<I> axis) {                         \
        return detail::reduce_as<detail::reduction::name, R>(::std::move(array), {.axis = axis}); \
    }
#define LAZY_ARRAY_REDUCTION(name) LAZY_ARRAY_REDUCTION_AS(name, name)

/// The sum, added in blocks in a fixed order. Narrow integers widen to 64 bits.
LAZY_ARRAY_REDUCTION(sum)
/// The product. Narrow integers widen to 64 bits.
LAZY_ARRAY_REDUCTION(prod)
/// The least element; NaN if there is one. Throws `shape_error` over no elements.
LAZY_ARRAY_REDUCTION(min)
/// The greatest element; NaN if there is one. Throws `shape_error` over no elements.
LAZY_ARRAY_REDUCTION(max)
/// The arithmetic mean; double for integers.
LAZY_ARRAY_REDUCTION(mean)
/// Whether any element is true. Write `lazy::any`, since `std::any` is a class.
LAZY_ARRAY_REDUCTION(any)
/// Whether every element is true.
LAZY_ARRAY_REDUCTION(all)
/// The variance, in one pass and without cancellation.
LAZY_ARRAY_REDUCTION(var)
/// The standard deviation. Write `lazy::std`, or `stddev`.
LAZY_ARRAY_REDUCTION(std)
LAZY_ARRAY_REDUCTION_AS(stddev, std)
/// The row-major position of the first least element, or of the first NaN.
LAZY_ARRAY_REDUCTION(argmin)
/// The row-major position of the first greatest element, or of the first NaN.
LAZY_ARRAY_REDUCTION(argmax)
/// How many elements are not zero.
LAZY_ARRAY_REDUCTION(count_nonzero)
/// The reductions that pass over NaNs. Where all are NaN, reading `nanargmin` or `nanargmax` throws `value_error`.
LAZY_ARRAY_REDUCTION(nansum)
LAZY_ARRAY_REDUCTION(nanprod)
LAZY_ARRAY_REDUCTION(nanmin)
LAZY_ARRAY_REDUCTION(nanmax)
LAZY_ARRAY_REDUCTION(nanmean)
LAZY_ARRAY_REDUCTION(nanvar)
LAZY_ARRAY_REDUCTION(nanstd)
LAZY_ARRAY_REDUCTION(nanargmin)
LAZY_ARRAY_REDUCTION(nanargmax)

#undef LAZY_ARRAY_REDUCTION
#undef LAZY_ARRAY_REDUCTION_AS

/// For the elementwise form, use `minimum` and `maximum`. These keep `std::min` and `std::max` from being chosen.
template <class T>
void min(const lazy_array<T>& use_minimum, const lazy_array<T>& instead) = delete;
template <class T>
void max(const lazy_array<T>& use_maximum, const lazy_array<T>& instead) = delete;
template <class T, ::std::floating_point F>
lazy_array<T> min(lazy_array<T> array, F /*bound*/) {
    static_assert(sizeof(F) == 0,
                  "min(a, axis) is a reduction; for the lesser of each element and x, use minimum(a, x)");
    return array;
}
template <class T, ::std::floating_point F>
lazy_array<T> max(lazy_array<T> array, F /*bound*/) {
    static_assert(sizeof(F) == 0,
                  "max(a, axis) is a reduction; for the greater of each element and x, use maximum(a, x)");
    return array;
}
template <class T, detail::number V>
lazy_array<T> min(V /*bound*/, lazy_array<T> array) {
    static_assert(sizeof(V) == 0, "min is a reduction; for the lesser of x and each element, use minimum(x, a)");
    return array;
}
template <class T, detail::number V>
lazy_array<T> max(V /*bound*/, lazy_array<T> array) {
    static_assert(sizeof(V) == 0, "max is a reduction; for the greater of x and each element, use maximum(x, a)");
    return array;
}

}  // namespace lazy
