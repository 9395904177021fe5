#include "lib/ops/complex.hpp"

#include <lazy_array/error.hpp>

namespace lazy::detail {

node_ref apply_complex(op /*operation*/, const node_list& /*operands*/) {
    throw error("complex ops are not implemented");
}

node_ref complex_product(const node_ref& /*values*/, std::uint64_t /*axes*/, bool /*keepdims*/) {
    throw error("complex ops are not implemented");
}

}  // namespace lazy::detail
