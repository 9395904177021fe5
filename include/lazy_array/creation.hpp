#pragma once

#include <optional>
#include <span>
#include <type_traits>
#include <vector>

#include <lazy_array/array.hpp>
#include <lazy_array/detail/host_memory.hpp>

// Apart from `from_host`, these make index arithmetic, not memory.
namespace lazy {
namespace detail {

handle full(const shape& extents, operand value, std::optional<dtype> type);
handle zeros(const shape& extents, dtype type);
handle arange(scalar start, scalar stop, scalar step, std::optional<dtype> type);
handle linspace(scalar start, scalar stop, std::int64_t count, bool endpoint, dtype type);
handle eye(std::int64_t rows, std::int64_t columns, std::int64_t diagonal, dtype type);

/// `T` if the caller named one, else `Default`.
template <class T, class Default>
using chosen_t = std::conditional_t<std::is_void_v<T>, Default, T>;

template <class R>
auto copy_of(const R& values, const wanted_layout& wanted) {
    using T = std::remove_cv_t<host_element_t<const R>>;
    return lazy_array<T>(unchecked, copy_from_host(first_element(values), dtype::of<T>(), layout_of(values), wanted));
}

template <class... N>
using range_element_t = std::conditional_t<(std::is_integral_v<N> && ...), std::int64_t, double>;

}  // namespace detail

/// A copy, on the current device, of a contiguous range, an Eigen matrix or block, or an `mdspan`, in its own shape.
template <class R>
requires detail::host_memory<const R>
auto from_host(const R& values) { return detail::copy_of(values, {}); }
/// The same with the given shape, in which one extent may be -1. `layout` says how a range or a vector fills it. An
/// object with several axes takes its own shape, or one axis for its elements in the order in which it stores them.
template <class R>
requires detail::host_memory<const R>
auto from_host(const R& values, const shape& extents, order layout = order::row_major) {
    return detail::copy_of(values, {extents, layout});
}
inline lazy_array<bool> from_host(const std::vector<bool>& values, const shape& extents = -1,
                                  order layout = order::row_major) {
    const std::vector<unsigned char> bytes(values.begin(), values.end());
    return {detail::unchecked, detail::from_bytes(std::as_bytes(std::span(bytes)), type_id::bool_, extents, layout)};
}
/// A copy of raw bytes that hold elements of `type`.
inline any_array from_bytes(std::span<const std::byte> bytes, dtype type, const shape& extents = -1,
                            order layout = order::row_major) {
    return {detail::unchecked, detail::from_bytes(bytes, type, extents, layout)};
}

/// Every element is `value`, whose type they have unless `T` is given.
template <class T = void, detail::operand_like V>
auto full(const shape& extents, V&& value) {
    using R = detail::chosen_t<T, detail::element_t<V>>;
    std::optional<dtype> type;
    if constexpr (detail::element<R>) type = dtype::of<R>();
    return lazy_array<R>(detail::unchecked, detail::full(extents, std::forward<V>(value), type));
}
inline any_array full(const shape& extents, detail::operand value, dtype type) {
    return {detail::unchecked, detail::full(extents, std::move(value), type)};
}

/// Every element is 0.
template <class T = double>
lazy_array<T> zeros(const shape& extents) {
    return {detail::unchecked, detail::zeros(extents, dtype::of<T>())};
}
inline any_array zeros(const shape& extents, dtype type) { return {detail::unchecked, detail::zeros(extents, type)}; }

/// Every element is 1.
template <class T = double>
lazy_array<T> ones(const shape& extents) {
    return full<T>(extents, 1);
}
inline any_array ones(const shape& extents, dtype type) { return lazy::full(extents, 1, type); }

/// An array to be written to; its values are unspecified until then.
template <class T = double>
lazy_array<T> empty(const shape& extents) {
    return zeros<T>(extents);
}
inline any_array empty(const shape& extents, dtype type) { return lazy::zeros(extents, type); }

/// `full`, `zeros`, `ones` and `empty` with the shape and type of another array.
template <class T, detail::operand_like V>
lazy_array<T> full_like(const lazy_array<T>& model, V&& value) {
    return {detail::unchecked, detail::full(model.shape(), std::forward<V>(value), model.dtype())};
}
template <class T>
lazy_array<T> zeros_like(const lazy_array<T>& model) {
    return {detail::unchecked, detail::zeros(model.shape(), model.dtype())};
}
template <class T>
lazy_array<T> ones_like(const lazy_array<T>& model) {
    return full_like(model, 1);
}
template <class T>
lazy_array<T> empty_like(const lazy_array<T>& model) {
    return zeros_like(model);
}

/// `start`, `start + step`, ... short of `stop`: int64 for integer arguments and double otherwise, unless `T` is given.
template <class T = void, detail::number Start, detail::number Stop, detail::number Step = int>
auto arange(Start start, Stop stop, Step step = 1) {
    using R = detail::chosen_t<T, detail::range_element_t<Start, Stop, Step>>;
    return lazy_array<R>(detail::unchecked, detail::arange(start, stop, step, dtype::of<R>()));
}
template <class T = void, detail::number Stop>
auto arange(Stop stop) {
    return arange<T>(0, stop);
}
inline any_array arange(scalar start, scalar stop, scalar step, std::optional<dtype> type) {
    return {detail::unchecked, detail::arange(start, stop, step, type)};
}

/// `count` evenly spaced values from `start` to `stop`, which is the last of them if `endpoint` is set.
template <class T = double>
lazy_array<T> linspace(scalar start, scalar stop, detail::integer count = 50, bool endpoint = true) {
    return {detail::unchecked, detail::linspace(start, stop, count.value, endpoint, dtype::of<T>())};
}
inline any_array linspace(scalar start, scalar stop, detail::integer count, bool endpoint, dtype type) {
    return {detail::unchecked, detail::linspace(start, stop, count.value, endpoint, type)};
}

/// Ones on the `k`th diagonal above the main one, zeros elsewhere. Square unless `columns` is given.
template <class T = double>
lazy_array<T> eye(detail::integer rows, detail::optional_integer columns = none, std::int64_t k = 0) {
    return {detail::unchecked, detail::eye(rows.value, columns.value_or(rows.value), k, dtype::of<T>())};
}
inline any_array eye(detail::integer rows, detail::optional_integer columns, std::int64_t k, dtype type) {
    return {detail::unchecked, detail::eye(rows.value, columns.value_or(rows.value), k, type)};
}

}  // namespace lazy
