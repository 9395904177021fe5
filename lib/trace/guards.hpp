#pragma once

#include <span>

#include "lib/graph/node.hpp"

namespace lazy::detail {

/// A kernel computes both sides of `where`, `&&` and `||`. This gives the roots with the side that is not taken made
/// harmless: its indices are not reported as bad, and its loops end at once. `order` is from `dependents`.
node_list guard_branches(const node_list& roots, std::span<node* const> order);

}  // namespace lazy::detail
