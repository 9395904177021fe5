#pragma once

#include <span>

#include "python/binding/interpreter.hpp"

// Other libraries' arrays answer for themselves. This is the quick look that spares our own the Python code for that.
namespace lazy::python {

/// The result of a call that an argument answers for, or an invalid object. `keywords` may be null.
nb::object deferred_answer(PyObject* function, PyObject* arguments, PyObject* keywords);
/// The same for a vector call, in which the tuple `names`, if it is not null, names the last arguments.
nb::object deferred_answer(PyObject* function, std::span<PyObject* const> arguments, PyObject* names);

/// NumPy's result for a call that has failed for a type that no array of ours can hold; else an invalid object.
nb::object answer_after(const nb::python_error& failure, PyObject* function, PyObject* arguments, PyObject* keywords);
nb::object answer_after(const nb::python_error& failure, PyObject* function, std::span<PyObject* const> arguments,
                        PyObject* names);

/// The result of `ours`, unless the call is NumPy's to make for one of those reasons.
template <class Arguments, class Call>
nb::object ours_or_numpys(PyObject* function, Arguments arguments, PyObject* keywords, const Call& ours) {
    if (nb::object answer = deferred_answer(function, arguments, keywords); answer.is_valid()) return answer;
    try {
        return ours();
    } catch (const nb::python_error& failure) {
        if (nb::object answer = answer_after(failure, function, arguments, keywords); answer.is_valid()) return answer;
        throw;
    }
}

}  // namespace lazy::python
