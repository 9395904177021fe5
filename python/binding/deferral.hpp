#pragma once

#include "python/binding/interpreter.hpp"

// Other libraries' arrays answer for themselves. This is the quick look that spares our own the Python code for that.
namespace lazy::python {

/// The result of a call that an argument answers for, or an invalid object. `keywords` may be null.
nb::object deferred_answer(PyObject* function, PyObject* arguments, PyObject* keywords);

}  // namespace lazy::python
