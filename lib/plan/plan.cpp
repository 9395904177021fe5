#include "lib/plan/plan.hpp"

#include <algorithm>
#include <cstring>

#include "lib/plan/buffer_reuse.hpp"
#include "lib/plan/exclusive_costs.hpp"
#include "lib/plan/fusion.hpp"
#include "lib/plan/overlap.hpp"
#include "lib/plan/rewrites.hpp"
#include "lib/plan/scheduling.hpp"
#include "lib/plan/single_operations.hpp"
#include "lib/plan/stretching.hpp"

namespace lazy::detail {
namespace {

kernel_sequence form_kernels(symbolic_graph& graph, update_placement first, generality level) {
    const bool ignores_sizes = level >= generality::cuts;
    const std::optional<placed_update> placed = place_update(graph, first, ignores_sizes);
    std::vector<merged_node> merged = merge_common_subexpressions(graph.nodes, graph.offsets, ignores_sizes);
    find_exclusive_costs(merged);
    if (level == generality::operations) store_operations_apart(merged);
    return fuse(merged, static_cast<int>(graph.buffer_is_spent.size()), graph.offsets, placed ? &*placed : nullptr,
                level);
}

void patch_offsets(plan& planned) {
    for (plan_step& step : planned.steps) {
        for (const offset_binding& each : step.offsets) {
            const std::int64_t bits = planned.offsets.value_of(each.value);
            for (plan_launch& launch : step.launches) std::memcpy(&launch.arguments[each.offset], &bits, each.size);
        }
    }
}

plan run_passes(symbolic_graph symbolic, const device_traits& device, generality level) {
    if (level != generality::none) restore_divisions(symbolic.nodes);
    if (level != generality::operations) apply_rewrites(symbolic.nodes);
    // Which reads share a kernel with a write's stores is known only after the cuts.
    kernel_sequence formed = form_kernels(symbolic, update_placement::in_place, level);
    for (const update_placement next : {update_placement::parts_staged, update_placement::staged}) {
        if (!has_unsafe_write(formed)) break;
        formed = form_kernels(symbolic, next, level);
    }
    fix_built_in_extents(symbolic);
    reuse_buffers(formed, symbolic.buffer_is_spent);
    std::vector<plan_step> steps = schedule(std::move(formed.kernels), device);
    plan result{formed.slots, std::move(steps), formed.update, std::move(symbolic.offsets).seal()};
    patch_offsets(result);
    return result;
}

}  // namespace

plan make_plan(const flat_graph& graph, const device_traits& device, generality level) {
    return run_passes(replace_offsets_with_symbols(graph, false), device, level);
}

plan make_stretchable_plan(const flat_graph& graph, const device_traits& device) {
    return run_passes(replace_offsets_with_symbols(graph, true), device, generality::none);
}

std::size_t main_node_of(const plan_step& step, const flat_graph& graph) {
    return step.outputs.empty() || step.outputs[0].nodes.empty() ? graph.nodes.size() - 1 : step.outputs[0].nodes[0];
}

bool try_to_move(plan& planned, std::span<const std::int64_t> offsets) {
    if (planned.offsets.has(offsets)) return true;
    if (!planned.offsets.try_to_take(offsets, planned.offsets.extents())) return false;
    patch_offsets(planned);
    return true;
}

bool try_to_stretch(plan& planned, std::span<const std::int64_t> offsets, std::span<const std::int64_t> extents,
                    const device_traits& device) {
    if (std::ranges::equal(extents, planned.offsets.extents())) return try_to_move(planned, offsets);
    if (!planned.offsets.try_to_take(offsets, extents)) return false;
    if (!try_to_stretch_steps(planned, device)) return planned.offsets.take_back(), false;
    patch_offsets(planned);
    return true;
}

}  // namespace lazy::detail
