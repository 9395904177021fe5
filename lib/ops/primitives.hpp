#pragma once

#include <lazy_array/detail/tracing.hpp>

#include "lib/graph/primitive.hpp"

// What the public functions need to make a primitive's nodes.
namespace lazy::detail {

/// The results of a primitive. One without elements is stored at once. Throws if a result is too large, or if the
/// primitive needs a library that is missing.
node_list results_of(const primitive_job& job);

/// As a primitive's function: `operation` on two elements of `type`,
node_list function_of(op operation, dtype type);
/// and a user's operator, with its result converted to `type`.
node_list function_of(const traced_function& function, dtype type);

}  // namespace lazy::detail
