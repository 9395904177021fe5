#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <utility>
#include <vector>

#include <lazy_array/assembly.hpp>
#include <lazy_array/creation.hpp>
#include <lazy_array/detail/common_type.hpp>

// Arrays with elements added or left out.
namespace lazy {

/// What becomes of a position outside its axis: an `index_error`, its remainder, or the nearest end.
enum class index_mode { raise, wrap, clip };
/// The ends that `trim_zeros` works on.
enum class trimming { both, front, back };

namespace detail {

/// `{before, after}` for all axes, or such a pair for each axis.
struct pad_constants {
    struct sides {
        sides(operand first, operand second) : before(std::move(first)), after(std::move(second)) {}
        operand before;
        operand after;
    };

    pad_constants(operand before, operand after) { list.emplace_back(std::move(before), std::move(after)); }
    pad_constants(std::initializer_list<sides> each_axis) : list(each_axis) {}
    pad_constants(std::vector<sides> each_axis) : list(std::move(each_axis)) {}

    std::vector<sides> list;
};

handle append_to(handle array, operand values, optional_integer axis);
handle delete_from(handle array, index_item positions, optional_integer axis);
handle extract(handle condition, handle array);
handle column_stack(std::vector<handle> arrays);
handle dstack(std::vector<handle> arrays);
handle diag(handle array, std::int64_t k);
handle pad_each_side(handle array, const pad_widths& widths, pad_mode mode, const pad_constants& constants);
handle insert_at(handle array, index_item positions, operand values, optional_integer axis);
handle resize(handle array, const shape& extents);
handle compress(handle condition, handle array, optional_integer axis);
handle choose(handle positions, std::vector<operand> choices, index_mode mode);
handle take_in_mode(handle array, handle positions, optional_integer axis, index_mode mode);
/// The slice of each axis that is left. Waits for them.
index_list trimmed_part(handle array, trimming ends, const axes& axis);
/// One level of `block`, whose parts are joined along the axis `depth` from the end. All get at least `rank` axes.
handle join_blocks(std::vector<handle> parts, int depth, int rank);
handle block_rows(std::vector<std::vector<handle>> rows);

}  // namespace detail

/// The array followed by the values, along an axis or in row-major order.
template <class T, detail::operand_like V>
lazy_array<detail::common_t<lazy_array<T>, V>> append(lazy_array<T> array, V&& values,
                                                      detail::optional_integer axis = none) {
    return {detail::unchecked, detail::append_to(std::move(array), std::forward<V>(values), axis)};
}
/// NumPy's `delete`: the array without some positions of an axis, or of the row-major order. They are an integer, a
/// `slice`, an array of integers or a mask. Waits for the number of the others.
template <class T, detail::index_like I>
lazy_array<T> delete_(lazy_array<T> array, I&& positions, detail::optional_integer axis = none) {
    return {detail::unchecked, detail::delete_from(std::move(array), std::forward<I>(positions), axis)};
}
/// The array with values put in before some positions of an axis, or of the row-major order. The positions are as for
/// `delete_`, and may also be the axis's extent. Before one position, any number of slices may go in.
template <class T, detail::index_like I, detail::operand_like V>
lazy_array<T> insert(lazy_array<T> array, I&& positions, V&& values, detail::optional_integer axis = none) {
    return {detail::unchecked,
            detail::insert_at(std::move(array), std::forward<I>(positions), std::forward<V>(values), axis)};
}
/// The elements in row-major order under any shape, repeated or cut short as need be.
template <class T>
lazy_array<T> resize(lazy_array<T> array, const shape& extents) {
    return {detail::unchecked, detail::resize(std::move(array), extents)};
}
/// The array without the zeros at its ends, or the slices of zeros along some axes. Waits to find them.
template <class T>
lazy_array<T> trim_zeros(lazy_array<T> array, trimming ends = trimming::both, const axes& axis = {}) {
    const detail::access_step kept = detail::trimmed_part(array, ends, axis);
    return {detail::unchecked, detail::read_part(std::move(array), kept)};
}
/// The slices along an axis, or the elements in row-major order, for which a vector of conditions is true.
template <class C, class T>
lazy_array<T> compress(lazy_array<C> condition, lazy_array<T> array, detail::optional_integer axis = none) {
    return {detail::unchecked, detail::compress(std::move(condition), std::move(array), axis)};
}
/// For each element, that of the choice at its position: `choose(i, {a, b, c})`. The choices broadcast.
template <class I, class T, std::size_t N>
lazy_array<T> choose(lazy_array<I> positions, lazy_array<T> (&&choices)[N], index_mode mode = index_mode::raise) {
    std::vector<detail::operand> list;
    for (lazy_array<T>& each : choices) list.emplace_back(std::move(each));
    return {detail::unchecked, detail::choose(std::move(positions), std::move(list), mode)};
}
/// The same for choices of several element types, or with numbers among them.
inline any_array choose(any_array positions, std::vector<detail::operand> choices,
                        index_mode mode = index_mode::raise) {
    return {detail::unchecked, detail::choose(std::move(positions), std::move(choices), mode)};
}
/// `take`, with a rule for positions outside the axis.
template <class T, class I>
lazy_array<T> take(lazy_array<T> array, lazy_array<I> positions, detail::optional_integer axis, index_mode mode) {
    return {detail::unchecked, detail::take_in_mode(std::move(array), std::move(positions), axis, mode)};
}
/// The elements where the condition is true, in row-major order.
template <class C, class T>
lazy_array<T> extract(lazy_array<C> condition, lazy_array<T> array) {
    return {detail::unchecked, detail::extract(std::move(condition), std::move(array))};
}

// Like the other joining functions, these take a braced list or a container.
#define LAZY_ARRAY_STACK(name)                                                                               \
    template <class T, std::size_t N>                                                                        \
    lazy_array<T> name(lazy_array<T>(&&arrays)[N]) {                                                         \
        return {detail::unchecked, detail::name(detail::moved_handles(arrays))};                             \
    }                                                                                                        \
    template <std::size_t N>                                                                                 \
    any_array name(any_array(&&arrays)[N]) {                                                                 \
        return {detail::unchecked, detail::name(detail::moved_handles(arrays))};                             \
    }                                                                                                        \
    template <detail::array_range R>                                                                         \
    lazy_array<detail::element_t<typename R::value_type>> name(const R& arrays) {                            \
        return {detail::unchecked, detail::name(std::vector<detail::handle>(arrays.begin(), arrays.end()))}; \
    }

/// Joins arrays side by side; a vector is a column.
LAZY_ARRAY_STACK(column_stack)
/// Joins arrays along axis 2; a matrix is one layer.
LAZY_ARRAY_STACK(dstack)

#undef LAZY_ARRAY_STACK

/// A matrix of rows of blocks: `lazy::block({{a, b}, {c, d}})`.
template <class T>
lazy_array<T> block(std::initializer_list<std::initializer_list<lazy_array<T>>> rows) {
    std::vector<std::vector<detail::handle>> list;
    for (const auto& row : rows) list.emplace_back(row.begin(), row.end());
    return {detail::unchecked, detail::block_rows(std::move(list))};
}
/// The same for blocks of several element types.
inline any_array block(std::initializer_list<std::initializer_list<any_array>> rows) {
    return lazy::block<detail::dynamic>(rows);
}

/// The `k`th diagonal of a matrix, or the matrix that has a vector there.
template <class T>
lazy_array<T> diag(lazy_array<T> array, std::int64_t k = 0) {
    return {detail::unchecked, detail::diag(std::move(array), k)};
}
/// The matrix that has the elements, in row-major order, on its `k`th diagonal.
template <class T>
lazy_array<T> diagflat(lazy_array<T> array, std::int64_t k = 0) {
    return lazy::diag(std::move(array).reshape(-1), k);
}
/// The identity matrix.
template <class T = double>
lazy_array<T> identity(detail::integer n) {
    return eye<T>(n);
}
inline any_array identity(detail::integer n, dtype type) { return eye(n, none, 0, type); }

/// `pad` with a number for each side, or such a pair for each axis: `pad(a, 1, pad_mode::constant, {0, 9})`.
/// A corner follows the last axis that reaches it.
template <class T>
lazy_array<T> pad(lazy_array<T> array, const detail::pad_widths& widths, pad_mode mode,
                  const detail::pad_constants& constants) {
    return {detail::unchecked, detail::pad_each_side(std::move(array), widths, mode, constants)};
}

}  // namespace lazy
