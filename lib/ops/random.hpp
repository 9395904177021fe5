#pragma once

#include <lazy_array/random.hpp>

namespace lazy::detail {

/// A distribution's scale or width. Reading a result that used a negative one throws.
handle checked_spread(handle spread);
/// For each element of `counts`, a `uint64` below it. A count of 0 stands for 2^64.
handle random_offsets(philox_state& state, handle counts);

}  // namespace lazy::detail
