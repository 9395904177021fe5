#include "lib/plan/geometry.hpp"

#include <algorithm>
#include <cstdlib>

namespace lazy::detail {

work_shape::work_shape(const draft& kernel, const loop_layout& layout) {
    const std::size_t lane_loop = (layout.kind == skeleton::rows ? kernel.extents.size() : layout.kept_loops) - 1;
    columns = kernel.extents[lane_loop];
    kept = extents_in(kernel.extents, ~kernel.reduced & ~axis_bit(lane_loop)).elements();
    reduced = extents_in(kernel.extents, kernel.reduced & ~axis_bit(lane_loop)).elements();

    const std::vector<int> levels = reduction_levels(kernel.values);
    for (std::size_t id = 0; id < levels.size(); ++id) {
        const value& each = kernel.values[id];
        if (each.code != opcode::reduce) continue;
        has_several_passes = has_several_passes || levels[id] > 0;
        state_bytes += static_cast<std::int64_t>(sizeof(double) * state_size(each));
    }
    const std::vector<axis_set> dependencies = loop_dependencies(kernel.values, 0);
    for (const store& each : kernel.stores) {
        const bool per_element = (loop_dependencies(each.place, dependencies) & kernel.reduced) != 0;
        has_several_passes = has_several_passes || (per_element && levels[each.source] > 0);
    }
    for (const access& each : accesses_of(kernel)) {
        const auto stride = [&](std::size_t loop) {
            return std::abs(factor_of(*each.place, loop_source(loop))) * static_cast<std::int64_t>(size_of(each.type));
        };
        if (stride(lane_loop) == 0) continue;
        lane_stride = std::max(lane_stride, stride(lane_loop));
        last_stride = std::max(last_stride, stride(kernel.extents.size() - 1));
    }
}

}  // namespace lazy::detail
