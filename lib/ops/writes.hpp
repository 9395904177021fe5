#pragma once

#include <span>

#include "lib/ops/handles.hpp"

namespace lazy::detail {

/// Writes `value`, which has the part's type, to the part of `array` that `steps` lead to. `array` is no alias.
void write(handle& array, std::span<const access_step> steps, node_ref value);

/// As `make_writable` for a dense array that also starts at the start of its buffer, as OpenCL code expects.
node& make_whole_buffer(handle& array);

/// Makes `array`, which is no alias, stored in memory that nothing else can read and whose elements are distinct,
/// copying it if need be. With `dense`, it is also row-major without gaps. Gives its node.
node& make_writable(handle& array, bool dense);

}  // namespace lazy::detail
