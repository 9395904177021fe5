#pragma once

#include "python/binding/array_object.hpp"

// The shortest way to single elements of small arrays. Each gives nothing where the general way has to be taken.
namespace lazy::python {

/// `array[key]` for a key of integers.
nb::object try_to_get_element(nb::handle array, std::span<PyObject* const> key);
bool try_to_set_element(nb::handle array, std::span<PyObject* const> key, nb::handle value);

/// The node of a scalar whose value is known without evaluating anything.
const detail::node* known_constant(PyObject* object);
/// The value of such an integer scalar.
std::optional<std::int64_t> known_integer(PyObject* object);

}  // namespace lazy::python
