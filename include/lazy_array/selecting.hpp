#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include <lazy_array/operators.hpp>

// Choosing elements. All of these keep the row-major order, and give one axis. A predicate is an operator, or a mask.
namespace lazy {

/// What `stable_partition` gives: the elements that pass, then the others, and how many pass.
template <class T>
struct partitioned {
    lazy_array<T> values;
    lazy_array<std::int64_t> count;
};

/// What `three_way_partition` gives.
template <class T>
struct three_parts {
    lazy_array<T> first;
    lazy_array<T> second;
    lazy_array<T> rest;
};

namespace detail {

handle filter(handle array, handle mask);
handle flatnonzero(handle array);
std::vector<lazy_array<std::int64_t>> nonzero(handle array);
handle stable_partition(handle array, handle mask);

template <class T, class F>
lazy_array<bool> mask_for(const lazy_array<T>& array, const F& predicate) {
    if constexpr (array_like<F>) {
        return predicate.template astype<bool>();
    } else {
        return detail::invoke(predicate, array).template astype<bool>();
    }
}

}  // namespace detail

/// The elements that pass. Their number is pending, so elementwise work and reductions on them store nothing.
template <class T, class F>
lazy_array<T> filter(lazy_array<T> array, const F& predicate) {
    lazy_array<bool> mask = detail::mask_for(array, predicate);
    return {detail::unchecked, detail::filter(std::move(array), std::move(mask))};
}
/// The row-major positions of the elements that are not zero.
template <class T>
lazy_array<std::int64_t> flatnonzero(lazy_array<T> array) {
    return {detail::unchecked, detail::flatnonzero(std::move(array))};
}
/// For each axis, the coordinates of the elements that are not zero.
template <class T>
std::vector<lazy_array<std::int64_t>> nonzero(lazy_array<T> array) {
    return detail::nonzero(std::move(array));
}
/// The elements that pass, followed by the others.
template <class T, class F>
partitioned<T> stable_partition(lazy_array<T> array, const F& predicate) {
    const lazy_array<bool> mask = detail::mask_for(array, predicate);
    return {{detail::unchecked, detail::stable_partition(std::move(array), mask)}, count_nonzero(mask)};
}
/// The elements that pass `first`, the others that pass `second`, and the rest.
template <class T, class F, class G>
three_parts<T> three_way_partition(const lazy_array<T>& array, const F& first, const G& second) {
    const lazy_array<bool> is_first = detail::mask_for(array, first);
    const lazy_array<bool> is_second = detail::mask_for(array, second);
    return {lazy::filter(array, is_first), lazy::filter(array, !is_first && is_second),
            lazy::filter(array, !is_first && !is_second)};
}

}  // namespace lazy
