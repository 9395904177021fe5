#pragma once

#include <concepts>
#include <cstdint>
#include <optional>

#include <lazy_array/scalar.hpp>
#include <lazy_array/shape.hpp>

namespace lazy {

/// In an index, inserts an axis of extent 1.
inline constexpr none_t newaxis = none;

/// The type of `ellipsis`.
struct ellipsis_t {
    explicit constexpr ellipsis_t(int /*unused*/) {}
};

/// Python's `...` in an index: as many whole axes as are needed.
inline constexpr ellipsis_t ellipsis{0};

namespace detail {

/// An integer or `none`.
struct optional_integer : std::optional<std::int64_t> {
    constexpr optional_integer(none_t /*unused*/ = none) {}
    constexpr optional_integer(std::optional<std::int64_t> number) : optional(number) {}
    template <std::integral I>
    constexpr optional_integer(I number) : optional(integer(number).value) {}
    template <std::integral I>
    optional_integer(const call_numbers::number<I>& argument) : optional_integer(static_cast<I>(argument)) {}
};

}  // namespace detail

/// Python's `slice`: `slice()` is `:`, `slice(n)` is `:n`, `slice(1, none, 2)` is `1::2`.
struct slice {
    constexpr slice() = default;
    constexpr explicit slice(detail::optional_integer stop_at) : stop(stop_at) {}
    constexpr slice(detail::optional_integer start_at, detail::optional_integer stop_at,
                    detail::optional_integer step_by = none)
        : start(start_at), stop(stop_at), step(step_by) {}

    std::optional<std::int64_t> start, stop, step;
};

}  // namespace lazy
