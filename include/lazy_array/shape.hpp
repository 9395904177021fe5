#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <iosfwd>
#include <string>
#include <vector>

#include <lazy_array/detail/small_vector.hpp>

namespace lazy {

/// The most axes that an array can have.
inline constexpr int max_rank = 32;

/// The type of `none` and `newaxis`.
struct none_t {
    explicit constexpr none_t(int /*unused*/) {}
};

/// Python's `None`: a slice bound that is left out, or "all axes".
inline constexpr none_t none{0};

namespace detail {

/// An integer of any type. Unsigned values past 2^63 saturate, and so fail every range check.
struct integer {
    template <std::integral I>
    constexpr integer(I number) : value(static_cast<std::int64_t>(number)) {
        if (number > 0 && value < 0) value = INT64_MAX;
    }
    std::int64_t value;
};

template <class R>
concept integer_range = requires(const R& range) {
    { *range.begin() + 0 } -> std::integral;
    range.end();
};

/// Comes first in an option struct, so that `{0, 1}` cannot initialise one by position.
struct designated_only {
    constexpr designated_only() noexcept {}  // NOLINT(modernize-use-equals-default): must not be an aggregate
};

}  // namespace detail

/// The extents of an array, or any other short list of integers. Takes `5`, `{rows, columns}` or a container.
class shape : public detail::small_vector<std::int64_t, 4> {
public:
    shape() = default;
    shape(std::initializer_list<detail::integer> extents) {
        for (const auto extent : extents) push_back(extent.value);
    }
    template <std::integral I>
    shape(I extent) : shape({detail::integer(extent)}) {}
    template <detail::integer_range R>
    shape(const R& extents) {
        for (const auto extent : extents) push_back(detail::integer(extent).value);
    }

    /// A copy as a standard vector.
    template <std::integral I>
    operator std::vector<I>() const {
        return std::vector<I>(begin(), end());
    }

    /// The product of the extents; 1 when there are none.
    std::int64_t elements() const noexcept {
        std::uint64_t product = 1;
        for (const std::int64_t extent : *this) product *= static_cast<std::uint64_t>(extent);
        return static_cast<std::int64_t>(product);
    }

    friend bool operator==(const shape& a, const shape& b) {
        return static_cast<const small_vector&>(a) == static_cast<const small_vector&>(b);
    }
};

/// The axes that an operation works on: `1`, `{0, -1}`, a container, or `none` for all of them.
class axes {
public:
    axes() = default;
    axes(none_t /*unused*/) {}
    axes(std::initializer_list<detail::integer> list) : list_(list), all_(false) {}
    template <std::integral I>
    axes(I axis) : list_(axis), all_(false) {}
    template <detail::integer_range R>
    axes(const R& list) : list_(list), all_(false) {}

    /// Whether this means every axis.
    bool all() const noexcept { return all_; }
    /// The axes as given; negative ones count from the end.
    const shape& list() const noexcept { return list_; }

private:
    shape list_;
    bool all_ = true;
};

/// How a multi-dimensional array lies in flat memory: NumPy's `'C'` and `'F'`.
enum class order { row_major, column_major };

/// The shape as Python prints it: `(3, 4)`, `(5,)`, `()`.
std::string to_string(const shape& extents);
std::ostream& operator<<(std::ostream& stream, const shape& extents);

/// The shape that two shapes broadcast to. Throws `shape_error` if there is none.
shape broadcast_shapes(const shape& a, const shape& b);

}  // namespace lazy
