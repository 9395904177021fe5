#pragma once

#include <string>

#include "codegen/kernel_spec.hpp"

namespace lazy::detail {

/// The few operations that say most about a kernel, for its name: "_max_exp_sum". The words are all the library's own.
std::string main_operations(const kernel_spec& spec);

}  // namespace lazy::detail
