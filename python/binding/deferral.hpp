#pragma once

#include <span>

#include "python/binding/interpreter.hpp"

// Other libraries' arrays answer for themselves. This is the quick look that spares our own the Python code for that.
namespace lazy::python {

/// The result of a call that an argument answers for, or an invalid object. `keywords` may be null.
nb::object deferred_answer(PyObject* function, PyObject* arguments, PyObject* keywords);
/// The same for a vector call, in which the tuple `names`, if it is not null, names the last arguments.
nb::object deferred_answer(PyObject* function, std::span<PyObject* const> arguments, PyObject* names);

}  // namespace lazy::python
