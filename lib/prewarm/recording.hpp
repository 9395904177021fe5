#pragma once

#include <cstdint>
#include <span>

#include "lib/graph/primitive.hpp"
#include "lib/plan/plan.hpp"
#include "lib/runtime/program.hpp"

// Adds to the manifest of `LAZY_ARRAY_RECORD`, if there is one. A file that cannot be written costs one warning.
namespace lazy::detail {

/// 0 while nothing is recorded, and another number for each manifest.
std::uint32_t recording_number() noexcept;

/// `planned` is the graph's plan on any device.
void record(const flat_graph& graph, const plan& planned);
void record(const kernel_source& users_kernel);
/// The kernels of a loop that is to be rolled, which come from plans that have been recorded.
void record_loop(std::span<const kernel_spec> bodies);

/// Records a primitive, and while it lives none of this thread's evaluations: those are the primitive's lowering for
/// one device, which prewarming does again for its own. Make it without `graph_mutex`.
class recorded_lowering {
public:
    explicit recorded_lowering(const primitive_job& job);
    recorded_lowering(const recorded_lowering&) = delete;
    recorded_lowering& operator=(const recorded_lowering&) = delete;
    ~recorded_lowering();

private:
    bool was_lowering_;
};

}  // namespace lazy::detail
