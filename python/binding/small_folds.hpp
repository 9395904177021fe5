#pragma once

#include <string_view>

#include "python/binding/array_object.hpp"

// Products and reductions in loops over slices. One that gives a single number from little work is computed at once,
// since a known number makes whatever uses it short too: arithmetic, a test, an index or a store.
namespace lazy::python {

/// Takes the arguments of a vector call, and gives nothing where the general way has to be taken.
using call_shortcut = nb::object (*)(std::span<PyObject* const> arguments, PyObject* names);
/// For the function of this name in the registry; null if it has none.
call_shortcut shortcut_for(std::string_view name);
nb::object try_product(std::span<PyObject* const> arguments, PyObject* names);

/// A scalar with the same value, which is known if it is small work on parts of arrays.
nb::object computed_if_small(nb::object scalar);

}  // namespace lazy::python
