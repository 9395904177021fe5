#pragma once

#include "lib/graph/node.hpp"

namespace lazy::detail {

/// Stores a node if it is a few elementwise ops on a few elements that are at hand, for which looking a plan up would
/// take longer than the work. What the user holds on the way is stored too. The caller holds `graph_mutex`.
bool try_to_compute_at_once(node& root);

}  // namespace lazy::detail
