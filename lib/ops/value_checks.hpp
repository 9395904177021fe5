#pragma once

#include "lib/exec/value_faults.hpp"
#include "lib/graph/build.hpp"

namespace lazy::detail {

/// The real `value`, broadcast with the bool `is_bad`. Reading a result that used an element at which that is true
/// throws the fault's `value_error`. Nothing waits until then.
node_ref checked_value(const node_ref& value, const node_ref& is_bad, value_fault fault);

}  // namespace lazy::detail
