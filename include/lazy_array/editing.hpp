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

/// The `k`th diagonal of a matrix, or the matrix that has a vector there.
template <class T>
lazy_array<T> diag(lazy_array<T> array, std::int64_t k = 0) {
    return {detail::unchecked, detail::diag(std::move(array), k)};
}
/// The identity matrix.
template <class T = double>
lazy_array<T> identity(detail::integer n) {
    return eye<T>(n);
}
inline any_array identity(detail::integer n, dtype type) { return eye(n, none, 0, type); }

/// `pad` with a constant for each side, or such a pair for each axis: `pad(a, 1, pad_mode::constant, {0, 9})`.
/// A corner takes the constant of the last axis that reaches it.
template <class T>
lazy_array<T> pad(lazy_array<T> array, const detail::pad_widths& widths, pad_mode mode,
                  const detail::pad_constants& constants) {
    return {detail::unchecked, detail::pad_each_side(std::move(array), widths, mode, constants)};
}

}  // namespace lazy
