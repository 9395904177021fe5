#pragma once

#include "python/binding/array_object.hpp"

// Scalars whose values are known without evaluating anything.
namespace lazy::python {

/// The node of such a scalar.
const detail::node* known_constant(PyObject* object);
/// The value of such an integer scalar.
std::optional<std::int64_t> known_integer(PyObject* object);
/// The bits of such a scalar of `type`, or of a Python number that takes the type without a check or a conversion.
std::optional<std::uint64_t> known_bits(PyObject* object, type_id type);

/// An op on such scalars of one type and on Python numbers, as a new one. Otherwise nothing.
nb::object try_on_numbers(detail::op operation, std::span<PyObject* const> operands);

}  // namespace lazy::python
