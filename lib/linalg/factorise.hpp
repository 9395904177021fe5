#pragma once

#include <span>
#include <string_view>

#include "lib/graph/primitive_attributes.hpp"
#include "lib/linalg/host_stack.hpp"

namespace lazy::detail {

/// Fills in the results for each matrix of the inputs, which have one type and stacks that broadcast. Like NumPy, it
/// computes in double whatever the type. A matrix that it cannot take throws `linalg_error`, starting with `name`.
void factorise(std::string_view name, const factorisation_attributes& how, std::span<const host_stack> inputs,
               std::span<const host_stack> results);

}  // namespace lazy::detail
