#pragma once

#include <span>

#include "lib/registry/registry.hpp"
#include "python/binding/conversions.hpp"

// Python's objects as the registry's values, and back.
namespace lazy::python {

/// An argument, read as its parameter's kind says. `all` are the arguments of the call, beside which it stands.
registry::value to_value(nb::handle object, const registry::parameter& target, std::span<PyObject* const> all);
/// A sequence becomes a tuple. With `keeps_arrays`, an array without axes does not become a scalar.
nb::object from_value(registry::value&& given, bool keeps_arrays);

}  // namespace lazy::python
