#pragma once

#include <string>
#include <vector>

#include "codegen/kernel_spec.hpp"
#include "lib/prewarm/dry_executor.hpp"
#include "lib/prewarm/manifest.hpp"

namespace lazy::detail {

struct prewarmed_kernel {
    kernel_spec spec;
    /// What it serves, as in `any add of float32`.
    std::string purpose;
};

/// The kernels of some evaluations' own plans, and their general twins, which serve them at other sizes and values and
/// as parts of other graphs. Some may repeat.
struct prewarm_work {
    std::vector<prewarmed_kernel> kernels;
    std::vector<transform_spec> transforms;
    /// The bodies of a rolled kernel, if there is one.
    std::vector<kernel_spec> loop = {};
};

/// For all that a dry run has noted, and for a line that is no user's kernel. Call them without `graph_mutex`.
prewarm_work work_to_prewarm(const dry_executor& finished);
prewarm_work work_to_prewarm(const manifest_entry& entry, const device_traits& device);

}  // namespace lazy::detail
