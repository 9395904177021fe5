#pragma once

#include "python/binding/array_object.hpp"

// Arrays that share the writes of a base.
namespace lazy::python {

/// The part of an array that a step leads to, tied to it. An array in the step is one position. A part of a scalar is
/// a copy.
nb::object new_view(nb::handle array, detail::access_step step);
/// Whether `value` is the view that a step without index arrays leads to from `array`.
bool is_view_at(nb::handle value, nb::handle array, const detail::access_step& step);
/// The offset of an array's first element. If indices on the device have picked the array, this waits for them.
std::int64_t offset_of(nb::handle array);
/// `array.shape = wanted`. The views that there are of it keep their own shapes.
void assign_shape(nb::handle array, nb::handle wanted);

}  // namespace lazy::python
