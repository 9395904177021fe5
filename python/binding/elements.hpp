#pragma once

#include "python/binding/array_object.hpp"

// Scalars whose values are known without evaluating anything.
namespace lazy::python {

/// The node of such a scalar.
const detail::node* known_constant(PyObject* object);
/// The value of such an integer scalar, or of one of NumPy's.
std::optional<std::int64_t> known_integer(PyObject* object);
/// Gives the bits of such a scalar of `type` or of one of NumPy's, or of a Python number that takes the type without a
/// check. The type is not float16.
bool read_bits(PyObject* object, type_id type, std::uint64_t& bits);

/// An op on such scalars, NumPy's and Python's numbers, as a new one. Otherwise nothing.
nb::object try_on_numbers(detail::op operation, std::span<PyObject* const> operands);

}  // namespace lazy::python
