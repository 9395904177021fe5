#pragma once

#include "python/binding/conversions.hpp"

namespace lazy::python {

/// What a compiled function gets in place of a number. `_traced_numbers.py` gives it its arithmetic.
struct traced_number {
    scalar value;
    /// The class of the number that it stands for: Python's `int`, `float` or `complex`, or one of NumPy's.
    nb::object kind;
};

/// Null if the object is something else.
const traced_number* as_traced_number(nb::handle object);
nb::object new_traced_number(scalar value, nb::handle kind);
/// The number as an instance of its class. If it has a symbol, this pins it.
nb::object plain_number(scalar value, nb::handle kind);
/// Weak, unless it stands for one of NumPy's numbers.
detail::operand operand_of(const traced_number& number);
/// The key of an index, with a scalar in place of each traced integer that picks a position.
nb::object with_traced_positions(nb::handle key);

}  // namespace lazy::python
