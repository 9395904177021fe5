#pragma once

#include <cstdint>
#include <string_view>

#include <lazy_array/detail/handle.hpp>
#include <lazy_array/detail/promotion.hpp>

namespace lazy {

struct reduce_options;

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

/// A reduction as a method of the array. It is defined in <lazy_array/reductions.hpp>.
template <reduction Kind, class R, class T, class Axis>
auto reduce_method(lazy_array<T> array, const Axis& axis);

}  // namespace detail
}  // namespace lazy
