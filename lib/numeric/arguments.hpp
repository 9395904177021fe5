#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <utility>

#include <lazy_array/array.hpp>
#include <lazy_array/editing.hpp>

// This layer writes its functions in the public operations on `any_array`, and makes no nodes itself. These bring the
// arguments into that form. `name` is the operation that an error message starts with.
namespace lazy::detail {

inline any_array untyped(handle array) { return {unchecked, std::move(array)}; }

/// An array's type, or the widest of a number's kind.
dtype own_type(const operand& value);
/// The number of axes, which is 0 for a number.
int rank_of(const operand& value);
/// The extents, of which a number has none.
shape shape_of(const operand& value);
/// NumPy's `result_type`. Beside structs, vectors or times, numbers do not count.
dtype common_type(std::span<const operand> values);
/// The same for two types. With `is_weak`, the second is that of a host number.
dtype common_type(dtype first, dtype second, bool is_weak = false);

/// The operand as an array of `type`. Throws if it is a number that does not fit.
any_array as_array(std::string_view name, operand value, dtype type);
/// The operand as an array of its own type.
any_array as_array(operand value);
/// Bools and integers as the smallest float that holds them; anything else as it is.
any_array as_float(handle array);
/// The same, for a function that takes no complex numbers.
any_array as_real_float(std::string_view name, handle array);
/// Integers as int64. Reading a result that used one outside 0 up to `extent` throws `index_error`.
any_array checked_positions(std::string_view name, handle positions, std::int64_t extent);
/// `x op y`, for operands that may be weak.
any_array combined(op operation, operand x, operand y);

/// Both as arrays of the float type that `copysign` would give them.
std::pair<any_array, any_array> as_real_floats(std::string_view name, operand x, operand y);
/// Throws `type_error` unless the type is an integer's, or with `takes_bool`, bool.
void require_integers(std::string_view name, dtype type, bool takes_bool = false);
/// Positions as int64, brought below `extent` as the mode says. With `raise`, they are as they were.
any_array positions_in_mode(std::string_view name, handle positions, std::int64_t extent, index_mode mode);
/// The elements in row-major order.
inline any_array flattened(handle array) { return untyped(reshape(std::move(array), -1)); }

/// Whether this is bool or an integer type.
constexpr bool is_whole(type_id id) { return id < type_id::float16; }
/// A slice of one axis.
any_array sliced(any_array array, std::size_t axis, const slice& range);
/// The array with so many axes of extent 1 after its own.
any_array with_trailing_axes(any_array array, int count);
/// The axes in the order given, or all, counted from the front. Throws for one that is repeated or out of range.
shape axes_in_order(std::string_view name, const axes& chosen, int rank);
/// The extent of an axis, or without one the number of elements.
std::int64_t length_along(std::string_view name, const handle& array, optional_integer axis);
/// Weights that have an array's extents, or those of the given axes, arranged so that they broadcast against it.
any_array weights_for(std::string_view name, any_array weights, const shape& extents, const axes& axis);

}  // namespace lazy::detail
