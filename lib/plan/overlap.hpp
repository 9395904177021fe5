#pragma once

#include "lib/plan/draft.hpp"

namespace lazy::detail {

/// Whether one iteration of the kernel may load from `loaded` bytes that another iteration stores through `stored`.
bool may_race(const draft& kernel, const access& loaded, const access& stored);

}  // namespace lazy::detail
