#pragma once

#include "lib/graph/primitive.hpp"

namespace lazy::detail {

/// Throws `value_error` unless the job's attributes, operands, functions and results fit each other, so that it can be
/// lowered. The public functions only make jobs that do; a manifest can hold anything.
void check_primitive(const primitive_job& job);

}  // namespace lazy::detail
