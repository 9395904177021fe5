#pragma once

#include "lib/exec/plan_cache.hpp"

namespace lazy::detail {

/// Finds or compiles a plan's kernels. If some are not in the cache and all those of a more general plan are, as after
/// prewarming at another size, it may give that plan instead. Call it without `graph_mutex`.
cached_plan with_kernels(const cached_plan& wanted, hardware& device);
/// The same without compiling. In strict mode it throws rather than find nothing.
std::optional<cached_plan> with_cached_kernels(const cached_plan& wanted, hardware& device);

/// One for each step.
std::vector<kernel_spec> specs_of(const plan& planned);

}  // namespace lazy::detail
