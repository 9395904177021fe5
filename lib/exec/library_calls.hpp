#pragma once

#include "lib/algorithms/executor.hpp"
#include "lib/runtime/queue.hpp"

namespace lazy::detail {

/// `executor::call` on a device. The library is available.
node_list call_library(queue& target, const library_call& wanted, const node_list& inputs,
                       std::span<const result_spec> results);

}  // namespace lazy::detail
