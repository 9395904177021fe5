#pragma once

#include "lib/graph/node.hpp"

namespace lazy::detail {

/// If an index is a number that a compiled function gets at each call, has each call check it on the host, makes it
/// count from the start of its axis, and gives true. Throws `index_error` if it is out of range now.
bool settle_traced_position(node_ref& index, std::int64_t extent, std::size_t axis);

}  // namespace lazy::detail
