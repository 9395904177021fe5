#pragma once

#include <nanobind/nanobind.h>

#include <memory>
#include <utility>

#include "python/binding/signals.hpp"
#include "python/binding/stable_abi.hpp"
#include "python/binding/user_line.hpp"

// Living beside the interpreter: its lock, its references and its exceptions.
namespace lazy::python {

namespace nb = nanobind;

/// A reference that any thread may drop, under any lock. The object is released at the next `release_dropped`.
std::shared_ptr<void> keep_alive(nb::object object);
void release_dropped() noexcept;

/// Calls `work`, which touches no Python object, and lets other threads and signal handlers run meanwhile.
template <class Work>
auto without_gil(Work&& work) {
    struct afterwards {
        ~afterwards() { release_dropped(); }
    } const tidy;
    const at_user_line line;
    const detail::interruption_scope interruptible(signal_policy());
    const nb::gil_scoped_release released;
    return std::forward<Work>(work)();
}

/// As `without_gil`, but only if `may_block`: taking the lock back can take longer than building a node.
template <class Work>
auto without_gil_if(bool may_block, Work&& work) {
    return may_block ? without_gil(std::forward<Work>(work)) : std::forward<Work>(work)();
}

/// Turns the exception that is being handled into Python's pending one.
void raise_in_python() noexcept;
/// Adds the module's exception types, and their translation.
void bind_errors(nb::module_& module);

/// Runs the body of a type's slot, which reports failure by giving null.
template <class Body>
PyObject* in_slot(const Body& body) noexcept {
    try {
        const at_user_line line;
        return body().release().ptr();
    } catch (...) {
        raise_in_python();
        return nullptr;
    }
}

/// The same, after a `shortcut` that may give nothing. That makes no pending node, and so needs no line.
template <class Shortcut, class Body>
PyObject* in_slot(const Shortcut& shortcut, const Body& body) noexcept {
    try {
        const at_profiled_line line;
        if (nb::object result = shortcut(); result.is_valid()) return result.release().ptr();
    } catch (...) {
        raise_in_python();
        return nullptr;
    }
    return in_slot(body);
}

/// Takes over the result of a call to Python's C API.
inline nb::object checked(PyObject* result) {
    if (result == nullptr) throw nb::python_error();
    return nb::steal(result);
}

}  // namespace lazy::python
