#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <utility>
#include <vector>

#include <lazy_array/evaluation.hpp>

// Arrays put together from the elements of others. They are index arithmetic, and fuse with the work around them.
namespace lazy {

/// What `pad` puts beside `1 2 3`. Some modes take a number, which is 0 or else the whole axis by default.
enum class pad_mode {
    /// The number: `0 0`.
    constant,
    /// `3 3`.
    edge,
    /// `1 2`.
    wrap,
    /// `2 1`.
    reflect,
    /// `3 2`.
    symmetric,
    /// That statistic of so many of the nearest elements.
    maximum,
    mean,
    median,
    minimum,
    /// A line from the edge to the number: `1.5 0`.
    linear_ramp,
    /// NumPy's `reflect_type='odd'`, which mirrors the values too: `4 5`, and `3 4`.
    reflect_odd,
    symmetric_odd,
};

namespace detail {

/// One width for all sides, `{before, after}` for all axes, or such a pair for each axis.
struct pad_widths {
    struct sides {
        sides(integer first, integer second) : before(first.value), after(second.value) {}
        std::int64_t before;
        std::int64_t after;
    };

    template <std::integral I>
    pad_widths(I width) : list{{width, width}} {}
    pad_widths(integer before, integer after) : list{{before, after}} {}
    pad_widths(std::initializer_list<sides> each_axis);
    pad_widths(std::vector<sides> each_axis) : list(std::move(each_axis)) {}

    std::vector<sides> list;
};

handle concatenate(std::vector<handle> arrays, optional_integer axis);
handle stack(std::vector<handle> arrays, std::int64_t axis);
handle hstack(std::vector<handle> arrays);
handle vstack(std::vector<handle> arrays);
handle roll(handle array, const shape& shift, const axes& axis);
handle tile(handle array, const shape& counts);
handle repeat(handle array, std::int64_t count, optional_integer axis);
handle repeat_each(handle array, handle counts, optional_integer axis);
/// The modes up to `symmetric`, and all of them.
handle pad(handle array, const pad_widths& widths, pad_mode mode, std::optional<operand> value);
handle pad_in_any_mode(handle array, const pad_widths& widths, pad_mode mode, std::optional<operand> value);
handle tril(handle array, std::int64_t k);
handle triu(handle array, std::int64_t k);
handle diff(handle array, std::int64_t n, std::int64_t axis);
handle diff_between(handle array, std::int64_t n, std::int64_t axis, std::optional<operand> prepend,
                    std::optional<operand> append);
handle take(handle array, handle indices, optional_integer axis);
handle take(handle array, const shape& indices, bool is_single, optional_integer axis);
handle take_along_axis(handle array, handle indices, optional_integer axis);

/// An operand, or `none`, which for promotion counts as a bool.
template <class V>
using end_t = std::conditional_t<operand_like<V>, V, bool>;
template <operand_like V>
std::optional<operand> end_of(V&& value) {
    return operand(std::forward<V>(value));
}
inline std::optional<operand> end_of(none_t /*unused*/) { return std::nullopt; }

template <class A, std::size_t N>
std::vector<handle> moved_handles(A (&arrays)[N]) {
    std::vector<handle> list;
    for (handle& each : arrays) list.push_back(std::move(each));
    return list;
}

}  // namespace detail

// A joining function takes a braced list or a container. A list of several element types gives an `any_array`.
#define LAZY_ARRAY_JOIN(function, name, parameter, argument)                                                          \
    template <class T, std::size_t N>                                                                                 \
    lazy_array<T> function(lazy_array<T>(&&arrays)[N] parameter) {                                                    \
        return {detail::unchecked, detail::name(detail::moved_handles(arrays) argument)};                             \
    }                                                                                                                 \
    template <std::size_t N>                                                                                          \
    any_array function(any_array(&&arrays)[N] parameter) {                                                            \
        return {detail::unchecked, detail::name(detail::moved_handles(arrays) argument)};                             \
    }                                                                                                                 \
    template <detail::array_range R>                                                                                  \
    lazy_array<detail::element_t<typename R::value_type>> function(const R& arrays parameter) {                       \
        return {detail::unchecked, detail::name(std::vector<detail::handle>(arrays.begin(), arrays.end()) argument)}; \
    }
#define LAZY_ARRAY_THEN(...) , __VA_ARGS__

/// Joins arrays along an axis that they have; with `none`, end to end in row-major order.
/// More than 8 arrays are written into a new one, each by a kernel of its own.
LAZY_ARRAY_JOIN(concatenate, concatenate, LAZY_ARRAY_THEN(detail::optional_integer axis = 0), LAZY_ARRAY_THEN(axis))
LAZY_ARRAY_JOIN(concat, concatenate, LAZY_ARRAY_THEN(detail::optional_integer axis = 0), LAZY_ARRAY_THEN(axis))
/// Joins arrays of one shape along a new axis.
LAZY_ARRAY_JOIN(stack, stack, LAZY_ARRAY_THEN(std::int64_t axis = 0), LAZY_ARRAY_THEN(axis))
/// Joins arrays side by side: along axis 1, or their only one.
LAZY_ARRAY_JOIN(hstack, hstack, , )
/// Joins arrays one below the other; a vector is a row.
LAZY_ARRAY_JOIN(vstack, vstack, , )

#undef LAZY_ARRAY_THEN
#undef LAZY_ARRAY_JOIN

/// Shifts elements toward higher positions, wrapping round; without axes, in row-major order.
template <class T>
lazy_array<T> roll(lazy_array<T> array, const shape& shift, const axes& axis = {}) {
    return {detail::unchecked, detail::roll(std::move(array), shift, axis)};
}
/// The whole array, repeated so often along each of the last axes.
template <class T>
lazy_array<T> tile(lazy_array<T> array, const shape& counts) {
    return {detail::unchecked, detail::tile(std::move(array), counts)};
}
/// Each element `count` times along an axis; without one, in row-major order.
template <class T, std::integral I>
lazy_array<T> repeat(lazy_array<T> array, I count, detail::optional_integer axis = none) {
    return {detail::unchecked, detail::repeat(std::move(array), detail::integer(count).value, axis)};
}
/// The same with a count for each element. Waits for their total.
template <class T, class I>
lazy_array<T> repeat(lazy_array<T> array, lazy_array<I> counts, detail::optional_integer axis = none) {
    return {detail::unchecked, detail::repeat_each(std::move(array), std::move(counts), axis)};
}
/// Adds a border: `pad(a, 1)`, `pad(a, {1, 2}, pad_mode::edge)`, `pad(a, {{0, 0}, {1, 2}}, pad_mode::constant, 9)`.
template <class T>
lazy_array<T> pad(lazy_array<T> array, const detail::pad_widths& widths, pad_mode mode = pad_mode::constant) {
    return {detail::unchecked, detail::pad_in_any_mode(std::move(array), widths, mode, {})};
}
template <class T, detail::operand_like V>
lazy_array<T> pad(lazy_array<T> array, const detail::pad_widths& widths, pad_mode mode, V&& value) {
    return {detail::unchecked,
            detail::pad_in_any_mode(std::move(array), widths, mode, detail::operand(std::forward<V>(value)))};
}
/// Zeros above the `k`th diagonal of the last two axes.
template <class T>
lazy_array<T> tril(lazy_array<T> array, std::int64_t k = 0) {
    return {detail::unchecked, detail::tril(std::move(array), k)};
}
/// Zeros below the `k`th diagonal of the last two axes.
template <class T>
lazy_array<T> triu(lazy_array<T> array, std::int64_t k = 0) {
    return {detail::unchecked, detail::triu(std::move(array), k)};
}
/// Each element minus the one before it, `n` times over; for bools, whether they differ.
template <class T>
lazy_array<T> diff(lazy_array<T> array, std::int64_t n = 1, std::int64_t axis = -1) {
    return {detail::unchecked, detail::diff(std::move(array), n, axis)};
}
/// The same, after joining an array, one value or `none` to each end of the axis: `diff(a, 1, -1, 0, none)`.
template <class T, class Before, class After>
auto diff(lazy_array<T> array, std::int64_t n, std::int64_t axis, Before&& prepend, After&& append) {
    using first = lazy_array<detail::promoted_t<lazy_array<T>, detail::end_t<Before>>>;
    return lazy_array<detail::promoted_t<first, detail::end_t<After>>>(
        detail::unchecked,
        detail::diff_between(std::move(array), n, axis, detail::end_of(std::forward<Before>(prepend)),
                             detail::end_of(std::forward<After>(append))));
}

/// The elements at these positions of an axis, or of the row-major order. The positions are an array, a list or one.
template <class T, class I>
lazy_array<T> take(lazy_array<T> array, lazy_array<I> indices, detail::optional_integer axis = none) {
    return {detail::unchecked, detail::take(std::move(array), std::move(indices), axis)};
}
template <class T, class Indices = shape>
requires std::convertible_to<Indices, shape> lazy_array<T> take(lazy_array<T> array, const Indices& indices,
                                                                detail::optional_integer axis = none) {
    return {detail::unchecked, detail::take(std::move(array), indices, std::is_integral_v<Indices>, axis)};
}
/// For each line along an axis, its elements at the positions in the matching line of `indices`.
template <class T, class I>
lazy_array<T> take_along_axis(lazy_array<T> array, lazy_array<I> indices, detail::optional_integer axis = -1) {
    return {detail::unchecked, detail::take_along_axis(std::move(array), std::move(indices), axis)};
}

}  // namespace lazy
