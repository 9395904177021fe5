#include "lib/ops/movement.hpp"

#include <lazy_array/error.hpp>

namespace lazy::detail {

node_ref compact(const node_ref& /*values*/, const node_ref& /*mask*/) { throw error("compaction is not implemented"); }

void scatter(const node_ref& /*target*/, const node_ref& /*positions*/, const node_ref& /*values*/) {
    throw error("scatter is not implemented");
}

}  // namespace lazy::detail
