#pragma once

#include <vector>

#include "python/binding/conversions.hpp"

namespace lazy::python {

/// Calls a Python function that is being traced, and gives its one result. The caller has the interpreter's lock.
any_array call_operator(nb::handle function, const std::vector<any_array>& elements);

}  // namespace lazy::python
