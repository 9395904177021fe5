#pragma once

#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include <lazy_array/operators.hpp>

// Writes through index arrays. A bad index raises `index_error` when the written array is next read.
namespace lazy {
namespace detail {

void put(std::span<handle* const> arrays, const index_item& indices, std::span<operand> values);
void add_at(handle& array, const index_list& indices, operand value);
/// The function's parameters have the type that the elements and the values are combined in.
void fold_at(const traced_function& combine, handle& array, const index_list& indices, operand value);
void put_along_axis(handle& array, handle positions, operand values, optional_integer axis);
/// With `in_turn`, the true elements take the values one after another; else each takes that at its own position.
void put_under_mask(handle& array, handle mask, operand values, bool in_turn);

}  // namespace detail

/// Writes `values`, repeated if they are fewer, at row-major positions. Among equal positions the last wins.
template <class T, detail::index_like I, detail::operand_like V>
void put(lazy_array<T>& array, I&& indices, V&& values) {
    detail::operand sources[] = {std::forward<V>(values)};
    detail::put(std::array<detail::handle*, 1>{&array}, std::forward<I>(indices), sources);
}
/// `put` for several arrays of one size, in one kernel: `put(std::tie(a, b), indices, std::tuple(x, y))`.
template <detail::array_like... A, detail::index_like I, detail::operand_like... V>
requires(sizeof...(A) == sizeof...(V)) void put(std::tuple<A&...> arrays, I&& indices, std::tuple<V...> values) {
    auto sources =
        std::apply([](auto&... each) { return std::array{detail::operand(std::forward<V>(each))...}; }, values);
    const auto targets =
        std::apply([](A&... each) { return std::array<detail::handle*, sizeof...(A)>{&each...}; }, arrays);
    detail::put(targets, std::forward<I>(indices), sources);
}
template <class T, detail::index_like I, class U>
void put(std::vector<lazy_array<T>>& arrays, I&& indices, std::vector<lazy_array<U>> values) {
    std::vector<detail::operand> sources(std::make_move_iterator(values.begin()),
                                         std::make_move_iterator(values.end()));
    std::vector<detail::handle*> targets;
    targets.reserve(arrays.size());
    for (detail::handle& each : arrays) targets.push_back(&each);
    detail::put(targets, std::forward<I>(indices), sources);
}

/// NumPy's `add.at`: `array(indices) += values`, in which every repeat of an index adds. Several axes are indexed as
/// `{rows, columns}`. Each sum is made in the common type, and converted to the array's. Each run gives the same bits.
template <class T, detail::operand_like V>
void add_at(lazy_array<T>& array, const detail::index_list& indices, V&& values) {
    detail::add_at(array, indices, std::forward<V>(values));
}
template <class T, detail::index_like I, detail::operand_like V>
void add_at(lazy_array<T>& array, I&& indices, V&& values) {
    detail::add_at(array, {detail::index_item(std::forward<I>(indices))}, std::forward<V>(values));
}
/// NumPy's `ufunc.at` for any associative operator: `fold_at(a, indices, values, ops::maximum)`. The values of one
/// element are folded in their order, after the element itself.
template <class T, detail::operand_like V, class F>
void fold_at(lazy_array<T>& array, const detail::index_list& indices, V&& values, const F& op) {
    using R = detail::promoted_t<lazy_array<T>, V>;
    detail::operand given(std::forward<V>(values));
    const dtype type = detail::fold_type(array, given);
    detail::fold_at(detail::trace<R, R>(op, type, type), array, indices, std::move(given));
}
template <class T, detail::index_like I, detail::operand_like V, class F>
void fold_at(lazy_array<T>& array, I&& indices, V&& values, const F& op) {
    lazy::fold_at(array, {detail::index_item(std::forward<I>(indices))}, std::forward<V>(values), op);
}

/// For each line along an axis, writes the values at the positions in the matching line of `positions`.
template <class T, class I, detail::operand_like V>
void put_along_axis(lazy_array<T>& array, lazy_array<I> positions, V&& values, detail::optional_integer axis) {
    detail::put_along_axis(array, std::move(positions), std::forward<V>(values), axis);
}
/// Where the mask is true, writes the value at the element's own row-major position. Fewer values repeat.
template <class T, class M, detail::operand_like V>
void putmask(lazy_array<T>& array, lazy_array<M> mask, V&& values) {
    detail::put_under_mask(array, std::move(mask), std::forward<V>(values), false);
}
/// Writes the values one after another where the mask is true. Fewer values repeat.
template <class T, class M, detail::operand_like V>
void place(lazy_array<T>& array, lazy_array<M> mask, V&& values) {
    detail::put_under_mask(array, std::move(mask), std::forward<V>(values), true);
}

}  // namespace lazy
