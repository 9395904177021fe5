#pragma once

#include "lib/plan/grouping.hpp"

namespace lazy::detail {

/// Whether an update that goes straight into place would change what its kernel has yet to read, or would take two
/// kernels, between which a failure could leave half a write.
bool has_unsafe_write(const kernel_sequence& formed);

}  // namespace lazy::detail
