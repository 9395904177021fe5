#pragma once

#include "lib/algorithms/executor.hpp"

// The lowerings of the primitives that other libraries compute. Each brings the operands to a layout that the library
// reads, and calls it.
namespace lazy::detail {

/// By the device's BLAS, or by a reduction where that is faster or there is none.
node_list lower_product(executor& place, const primitive_job& job);
node_list lower_factorisation(executor& place, const primitive_job& job);
node_list lower_transform(executor& place, const primitive_job& job);

}  // namespace lazy::detail
