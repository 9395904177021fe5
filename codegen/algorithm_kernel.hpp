#pragma once

#include <string>

#include "codegen/scope.hpp"
#include "lib/core/step_form.hpp"

namespace lazy::detail {

/// The records and functions that the spec's form declares, and then its template from codegen/skeletons.
std::string algorithm_kernel(kernel_context& kernel);

}  // namespace lazy::detail
