#pragma once

#include <optional>

#include "lib/graph/walk.hpp"

namespace lazy::detail {

/// Elementwise work that a primitive can do as it stores its result.
struct fused_store {
    node_ref root;
    /// The root's expression, with parameter 0 in place of the primitive's result.
    node_ref value;
};

/// The work between a `primitive` node of the walk and a root, if it is all that will ever read that node.
std::optional<fused_store> find_fused_store(const walk& nodes, const node& result);

}  // namespace lazy::detail
