#pragma once

#include <span>
#include <string_view>

#include "python/binding/array_object.hpp"

// NumPy's rules for the order of a new array's axes in memory, which decides whether a later `reshape` is a view.
// An operand is any object that `asarray` takes.
namespace lazy::python {

/// False if results are certainly row-major as far as this operand goes. It is cheap, and nearly always false.
bool may_reorder(nb::handle operand);
/// The operand's extents and strides.
spacing spacing_of(nb::handle operand);

/// The order in which NumPy walks operands that broadcast to so many axes. Where they disagree, row-major wins.
axis_order iteration_order(std::size_t rank, std::span<const spacing> operands);
/// The order of a copy, for the letters "C", "F", "A" and "K". Throws `value_error` for any other.
axis_order order_of_copy(const spacing& source, std::string_view letter);

/// Gives an array that has just been made its order, unless that is for another number of axes.
void set_order(nb::handle result, axis_order order);
/// Gives the result of an elementwise function the order of its operands.
void follow_operands(nb::handle result, std::span<PyObject* const> operands);
/// Gives a function's result, or each of a tuple, the order that `ordering` gives for the arguments of its vector call.
/// Unless `always` is set, operands that are all row-major give a row-major result without that.
void follow_call(nb::handle result, nb::handle ordering, bool always, std::span<PyObject* const> arguments,
                 PyObject* names);
/// Gives the result of an index with arrays in it its order: their axes first, and then the others as in the source.
void follow_index(nb::handle result, nb::handle source, const detail::index_list& items,
                  std::span<PyObject* const> objects);

}  // namespace lazy::python
