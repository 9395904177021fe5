#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>

#include <lazy_array/array.hpp>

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

// X(name, the rule for its result type) for each reduction.
// clang-format off
#define LAZY_ARRAY_REDUCTION_TABLE(X) \
    X(sum, sum_type) X(prod, sum_type) X(min, same_type) X(max, same_type) X(mean, mean_type) \
    X(any, truth_type) X(all, truth_type) X(var, spread_type) X(std, spread_type) \
    X(argmin, count_type) X(argmax, count_type) X(count_nonzero, count_type) \
    X(nansum, sum_type) X(nanprod, sum_type) X(nanmin, same_type) X(nanmax, same_type) X(nanmean, mean_type) \
    X(nanvar, spread_type) X(nanstd, spread_type) X(nanargmin, count_type) X(nanargmax, count_type)
// clang-format on

constexpr type_id same_type(type_id id) { return id; }
constexpr type_id truth_type(type_id /*unused*/) { return type_id::bool_; }
constexpr type_id count_type(type_id /*unused*/) { return type_id::int64; }

enum class reduction : std::uint8_t {
#define LAZY_ARRAY_REDUCTION_NAME(name, rule) name,
    LAZY_ARRAY_REDUCTION_TABLE(LAZY_ARRAY_REDUCTION_NAME)
#undef LAZY_ARRAY_REDUCTION_NAME
};

struct reduction_info {
    std::string_view name;
    type_id (*result_type)(type_id);
};

inline constexpr reduction_info reduction_table[] = {
#define LAZY_ARRAY_REDUCTION_ROW(name, rule) {#name, rule},
    LAZY_ARRAY_REDUCTION_TABLE(LAZY_ARRAY_REDUCTION_ROW)
#undef LAZY_ARRAY_REDUCTION_ROW
};

constexpr const reduction_info& info(reduction kind) { return reduction_table[static_cast<std::size_t>(kind)]; }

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

}  // namespace lazy
