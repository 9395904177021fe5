#pragma once

#include <cstddef>

#include "lib/ops/handles.hpp"

namespace lazy::detail {

/// Settled nodes of one type, whose other extents agree, one after the other along `axis`. Always an expression.
node_ref select_between(const node_list& pieces, std::size_t axis);

}  // namespace lazy::detail
