#pragma once

#include <vector>

#include "lib/plan/grouping.hpp"

namespace lazy::detail {

/// Notes the last kernel that uses each slot, and lets that kernel's outputs take over the memory of spent buffers.
void reuse_buffers(kernel_sequence& formed, const std::vector<bool>& buffer_is_spent);

}  // namespace lazy::detail
