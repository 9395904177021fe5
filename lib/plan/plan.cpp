#include "lib/plan/plan.hpp"

#include <algorithm>
#include <cstring>

#include "lib/plan/algorithm_step.hpp"
#include "lib/plan/binding.hpp"
#include "lib/plan/buffer_reuse.hpp"
#include "lib/plan/emission.hpp"
#include "lib/plan/grouping.hpp"
#include "lib/plan/overlap.hpp"
#include "lib/plan/rewrites.hpp"
#include "lib/plan/single_operations.hpp"

namespace lazy::detail {
namespace {

struct lowered_graph {
    std::vector<kernel_group> kernels;
    int slots;
    std::optional<planned_update> update;
};

lowered_graph lower(symbolic_graph& graph, const std::vector<symbolic_node>& nodes, const placed_update* placed,
                    generality level) {
    const bool ignores_sizes = level >= generality::cuts;
    const auto buffers = static_cast<int>(graph.buffer_is_spent.size());
    std::vector<merged_node> merged = merge_common_subexpressions(nodes, graph.offsets, ignores_sizes);
    if (level == generality::operations) store_operations_apart(merged);
    task_graph cut = cut_into_tasks(merged, buffers, graph.offsets, placed, ignores_sizes);
    emit_values(cut, merged, graph.offsets);
    lowered_graph lowered{group_into_kernels(cut, graph.offsets, level), cut.slots, {}};
    if (placed != nullptr) lowered.update = {placed->how, cut.update_slot};
    return lowered;
}

bool has_update(const flat_graph& graph) {
    return !graph.nodes.empty() && graph.nodes.back().kind == node_kind::update;
}

/// Only its kernels show whether a write can go straight into place, so that placement may take a second attempt.
lowered_graph lower_update(symbolic_graph& graph, generality level, bool may_store_directly = true) {
    std::vector<symbolic_node> nodes = graph.nodes;
    const placed_update placed =
        place_update(nodes, choose_placement(graph, may_store_directly, level >= generality::cuts));
    lowered_graph lowered = lower(graph, nodes, &placed, level);
    if (placed.how == update_placement::in_place && !can_store_directly(lowered.kernels, lowered.update->slot))
        return lower_update(graph, level, false);
    // The nodes that the placement has added are the plan's own.
    const auto is_added = [&](int id) { return id >= std::ssize(graph.nodes) - 1; };
    for (kernel_group& kernel : lowered.kernels) {
        for (plan_output& output : kernel.outputs) {
            while (!output.nodes.empty() && is_added(output.nodes.back())) output.nodes.pop_back();
        }
    }
    return lowered;
}

plan_step schedule_loops(kernel_group& kernel, const device_traits& device) {
    const loop_layout layout = arrange_loops(kernel.code, device);
    if (kernel.code.is_universal) make_universal(kernel.code, nullptr);
    const bool in_place =
        kernel.outputs.empty() || std::any_of(kernel.outputs.begin(), kernel.outputs.end(),
                                              [](const plan_output& each) { return each.donor >= 0; });
    const geometry dealt = device.gpu_schedule ? gpu_geometry(kernel.code, layout, device)
                                               : cpu_geometry(kernel.code, layout, device, in_place);
    plan_step step = bind_arguments(kernel.code, layout, dealt, device);
    step.outputs = std::move(kernel.outputs);
    step.traffic = traffic_of(kernel.code);
    return step;
}

std::vector<plan_step> schedule(std::vector<kernel_group> kernels, const device_traits& device) {
    std::vector<plan_step> steps;
    for (kernel_group& kernel : kernels) {
        if (kernel.algorithm != nullptr && kernel.code.is_universal) make_universal(kernel.code, kernel.algorithm);
        steps.push_back(kernel.algorithm != nullptr ? schedule_algorithm(kernel.code, *kernel.algorithm, device)
                                                    : schedule_loops(kernel, device));
        steps.back().finished = std::move(kernel.finished);
    }
    return steps;
}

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
    symbolic_graph symbolic = replace_offsets_with_symbols(graph);
    if (level != generality::none) restore_divisions(symbolic.nodes);
    if (level != generality::operations) apply_rewrites(symbolic.nodes);
    lowered_graph lowered =
        has_update(graph) ? lower_update(symbolic, level) : lower(symbolic, symbolic.nodes, nullptr, level);
    reuse_buffers(lowered.kernels, lowered.slots, symbolic.buffer_is_spent, has_update(graph));
    plan result{lowered.slots, schedule(std::move(lowered.kernels), device), lowered.update,
                std::move(symbolic.offsets).seal()};
    if (result.update) std::erase(result.steps.back().finished, result.update->slot);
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
