#pragma once

#include "lib/graph/update.hpp"
#include "lib/ops/handles.hpp"

// The writes that make an expression of their array, so that a whole time step can become one kernel. A pass over the
// array then costs about what the write alone would, or is due in any case.
namespace lazy::detail {

/// Rebinds `array` to a patch if the write is one of these: to all but thin margins; to the border of an array that is
/// yet to be computed; to one of several slabs. `value` broadcasts to the part, and is taken if it gives true.
bool write_patch(handle& array, const update_attributes& written, node_ref& value);

/// Rebinds `array` to the expression of all its new elements.
void write_all_elements(handle& array, node_ref value);

}  // namespace lazy::detail
