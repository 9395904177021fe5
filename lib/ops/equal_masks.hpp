#pragma once

#include <deque>

#include "lib/graph/node.hpp"

namespace lazy::detail {

/// Two selections are known to have one length only if their mask is one node. A compiled function cannot count them
/// instead, so there a mask that is written twice, as in `a[a > 0] = b[a > 0]`, becomes one node.
class equal_masks {
public:
    /// That of the function which this thread is tracing, or null.
    static thread_local constinit equal_masks* active;

    /// A recent node that is computed as this new bool one is, or else that itself.
    node_ref first_of(node_ref mask);

private:
    std::deque<node_ref> recent_;
};

}  // namespace lazy::detail
