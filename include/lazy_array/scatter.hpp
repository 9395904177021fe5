#pragma once

#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include <lazy_array/array.hpp>

// Writes through index arrays. A bad index raises `index_error` when the written array is next read.
namespace lazy {
namespace detail {

void put(std::span<handle* const> arrays, const index_item& indices, std::span<operand> values);
void add_at(handle& array, const index_list& indices, operand value);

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

}  // namespace lazy
