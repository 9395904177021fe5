#include "lib/plan/plan.hpp"

#include <cstring>

#include "lib/plan/buffer_reuse.hpp"
#include "lib/plan/emission.hpp"
#include "lib/plan/grouping.hpp"
#include "lib/plan/overlap.hpp"
#include "lib/plan/rewrites.hpp"
#include "lib/plan/scheduling.hpp"
#include "lib/plan/single_operations.hpp"

namespace lazy::detail {
namespace {

void patch_offsets(plan& planned) {
    for (plan_step& step : planned.steps) {
        for (const offset_binding& each : step.offsets) {
            const std::int64_t bits = planned.offsets.value_of(each.value);
            for (plan_launch& launch : step.launches) std::memcpy(&launch.arguments[each.offset], &bits, each.size);
        }
    }
}

}  // namespace

plan make_plan(const flat_graph& graph, const device_traits& device, generality level) {
    const bool ignores_sizes = level >= generality::cuts;
    const auto buffers = static_cast<int>(graph.buffer_is_spent.size());

    symbolic_graph symbolic = replace_offsets_with_symbols(graph);
    offset_symbols& offsets = symbolic.offsets;
    if (level != generality::none) restore_divisions(symbolic.nodes);
    if (level != generality::operations) apply_rewrites(symbolic.nodes);

    const auto form_kernels = [&](bool may_store_directly) {
        const std::optional<placed_update> placed = place_update(symbolic, may_store_directly, ignores_sizes);
        std::vector<merged_node> merged = merge_common_subexpressions(symbolic.nodes, offsets, ignores_sizes);
        if (level == generality::operations) store_operations_apart(merged);
        task_graph cut = cut_into_tasks(merged, buffers, offsets, placed ? &*placed : nullptr, ignores_sizes);
        emit_values(cut, merged, offsets);
        return group_into_kernels(cut, offsets, level);
    };
    // Which reads share a kernel with a write's stores is known only after the cuts.
    kernel_sequence formed = form_kernels(true);
    if (has_unsafe_write(formed)) formed = form_kernels(false);

    reuse_buffers(formed, symbolic.buffer_is_spent);
    std::vector<plan_step> steps = schedule(std::move(formed.kernels), device);

    plan result{formed.slots, std::move(steps), formed.update, std::move(offsets).seal()};
    patch_offsets(result);
    return result;
}

std::size_t main_node_of(const plan_step& step, const flat_graph& graph) {
    return step.outputs.empty() || step.outputs[0].nodes.empty() ? graph.nodes.size() - 1 : step.outputs[0].nodes[0];
}

bool try_to_move(plan& planned, std::span<const std::int64_t> offsets) {
    if (planned.offsets.has(offsets)) return true;
    if (!planned.offsets.try_to_take(offsets)) return false;
    patch_offsets(planned);
    return true;
}

}  // namespace lazy::detail
