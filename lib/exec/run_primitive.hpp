#pragma once

#include <mutex>

#include "lib/graph/walk.hpp"

namespace lazy::detail {

/// Takes a walk that has a `first_deferred` node one step towards having none. It lets go of `lock`, which holds
/// `graph_mutex`, meanwhile, and spoils the walk.
void run_primitive(std::unique_lock<std::mutex>& lock, const walk& nodes);

}  // namespace lazy::detail
