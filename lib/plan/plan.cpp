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
    const bool ignores_sizes = level >= generality::cuts;
    const auto buffers = static_cast<int>(graph.buffer_is_spent.size());
    plan result;

    symbolic_graph symbolic = replace_offsets_with_symbols(graph);
    offset_symbols& offsets = symbolic.offsets;
    if (level != generality::none) restore_divisions(symbolic.nodes);
    if (level != generality::operations) apply_rewrites(symbolic.nodes);
    std::vector<merged_node> merged = merge_common_subexpressions(symbolic.nodes, offsets, ignores_sizes);
    if (level == generality::operations) store_operations_apart(merged);
    const auto make_kernels = [&] {
        task_graph cut = cut_into_tasks(merged, buffers, offsets, result.stages_writes, ignores_sizes);
        result.slots = cut.slots;
        emit_values(cut, merged, offsets);
        return group_into_kernels(cut, offsets, level);
    };
    std::vector<kernel_group> kernels = make_kernels();
    result.stages_writes = writes_race_reads(kernels, buffers);
    if (result.stages_writes) kernels = make_kernels();
    reuse_buffers(kernels, result.slots, symbolic.buffer_is_spent);
    result.steps = schedule(std::move(kernels), device);

    result.offsets = std::move(offsets).seal();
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
