#pragma once

#include <cstddef>
#include <cstdint>
#include <tuple>
#include <utility>
#include <vector>

#include <lazy_array/detail/common_type.hpp>
#include <lazy_array/manipulation.hpp>
#include <lazy_array/selecting.hpp>

// Arrays of positions and coordinates.
namespace lazy {
namespace detail {

std::vector<handle> coordinate_grids(const shape& extents, dtype type);
handle indices(const shape& extents, dtype type);
std::vector<handle> open_mesh(std::vector<handle> lines);
handle tri(std::int64_t rows, optional_integer columns, std::int64_t k, dtype type);
std::vector<handle> tril_indices(std::int64_t rows, std::int64_t k, optional_integer columns);
std::vector<handle> triu_indices(std::int64_t rows, std::int64_t k, optional_integer columns);
std::vector<handle> unravel_index(handle positions, const shape& extents);
handle ravel_multi_index(std::vector<handle> coordinates, const shape& extents);
handle argwhere(handle array);
shape matrix_extents(std::string_view name, const handle& matrix);
std::vector<handle> diag_indices(std::int64_t extent, std::int64_t rank);
std::vector<handle> diag_indices_from(const handle& array);
void fill_diagonal(handle& array, operand values, bool wraps);

constexpr type_id position_type(type_id id) { return id == type_id::bool_ ? type_id::int64 : id; }
using rows_and_columns = std::tuple<lazy_array<std::int64_t>, lazy_array<std::int64_t>>;

}  // namespace detail

/// The coordinates of every element of a shape, stacked along a first axis.
template <class T = std::int64_t>
lazy_array<T> indices(const shape& extents) {
    return {detail::unchecked, detail::indices(extents, dtype::of<T>())};
}
inline any_array indices(const shape& extents, dtype type) {
    return {detail::unchecked, detail::indices(extents, type)};
}
/// The function of a shape's coordinate grids: `fromfunction([](auto i, auto j) { return i * j; }, {3, 4})`.
template <class T = double, class F, std::size_t N>
auto fromfunction(const F& function, const detail::integer (&extents)[N]) {
    shape whole;
    for (const detail::integer extent : extents) whole.push_back(extent.value);
    auto grids = detail::typed_list<T>(detail::coordinate_grids(whole, dtype::of<T>()));
    const auto call = [&]<std::size_t... Axis>(std::index_sequence<Axis...> /*unused*/) {
        return function(std::move(grids[Axis])...);
    };
    return call(std::make_index_sequence<N>());
}
/// A tuple of index arrays that pick every combination of these positions, or of the true ones of masks.
template <class... T>
auto ix_(lazy_array<T>... lines) {
    return detail::typed_tuple<detail::retyped_t<detail::position_type, T>...>(
        detail::open_mesh(detail::handle_list(std::move(lines)...)));
}

/// Ones at and below the `k`th diagonal, zeros above. Square unless `columns` is given.
template <class T = double>
lazy_array<T> tri(detail::integer rows, detail::optional_integer columns = none, std::int64_t k = 0) {
    return {detail::unchecked, detail::tri(rows.value, columns, k, dtype::of<T>())};
}
inline any_array tri(detail::integer rows, detail::optional_integer columns, std::int64_t k, dtype type) {
    return {detail::unchecked, detail::tri(rows.value, columns, k, type)};
}
/// The rows and the columns of the elements at and below the `k`th diagonal: `auto [i, j] = tril_indices(4)`.
inline detail::rows_and_columns tril_indices(detail::integer rows, std::int64_t k = 0,
                                             detail::optional_integer columns = none) {
    return detail::typed_tuple<std::int64_t, std::int64_t>(detail::tril_indices(rows.value, k, columns));
}
/// The same at and above it.
inline detail::rows_and_columns triu_indices(detail::integer rows, std::int64_t k = 0,
                                             detail::optional_integer columns = none) {
    return detail::typed_tuple<std::int64_t, std::int64_t>(detail::triu_indices(rows.value, k, columns));
}
/// `tril_indices` and `triu_indices` for the shape of a matrix.
template <class T>
detail::rows_and_columns tril_indices_from(const lazy_array<T>& matrix, std::int64_t k = 0) {
    const shape extents = detail::matrix_extents("tril_indices_from", matrix);
    return lazy::tril_indices(extents[0], k, extents[1]);
}
template <class T>
detail::rows_and_columns triu_indices_from(const lazy_array<T>& matrix, std::int64_t k = 0) {
    const shape extents = detail::matrix_extents("triu_indices_from", matrix);
    return lazy::triu_indices(extents[0], k, extents[1]);
}
/// The rows and the columns that `mask(a, k)`, such as `triu`, leaves standing in a square matrix.
template <class F>
detail::rows_and_columns mask_indices(detail::integer n, const F& mask, std::int64_t k = 0) {
    const auto found = detail::nonzero(mask(ones<std::int64_t>({n, n}), k));
    return {found.at(0), found.at(1)};
}
/// For each axis, the coordinates along the main diagonal of an array with `ndim` axes of extent `n`.
inline std::vector<lazy_array<std::int64_t>> diag_indices(detail::integer n, std::int64_t ndim = 2) {
    return detail::typed_list<std::int64_t>(detail::diag_indices(n.value, ndim));
}
/// The same for the shape of an array, whose extents are all equal.
template <class T>
std::vector<lazy_array<std::int64_t>> diag_indices_from(const lazy_array<T>& array) {
    return detail::typed_list<std::int64_t>(detail::diag_indices_from(array));
}

/// For each axis, the coordinates of row-major positions. Reading one that is out of range throws `index_error`.
template <class T>
std::vector<lazy_array<std::int64_t>> unravel_index(lazy_array<T> positions, const shape& extents) {
    return detail::typed_list<std::int64_t>(detail::unravel_index(std::move(positions), extents));
}
/// The row-major positions of coordinates, one array for each axis: `ravel_multi_index({i, j}, {3, 4})`.
template <class T = detail::dynamic>
lazy_array<std::int64_t> ravel_multi_index(std::vector<lazy_array<T>> coordinates, const shape& extents) {
    return {detail::unchecked, detail::ravel_multi_index(detail::moved_handles(coordinates), extents)};
}
/// The coordinates of the elements that are not zero, one element to a row. Waits for their number.
template <class T>
lazy_array<std::int64_t> argwhere(lazy_array<T> array) {
    return {detail::unchecked, detail::argwhere(std::move(array))};
}

/// Writes values, repeated if they are fewer, to the main diagonal. With `wrap`, that of a tall matrix starts again
/// after a row that it leaves out.
template <class T, detail::operand_like V>
void fill_diagonal(lazy_array<T>& array, V&& values, bool wrap = false) {
    detail::fill_diagonal(array, std::forward<V>(values), wrap);
}

}  // namespace lazy
