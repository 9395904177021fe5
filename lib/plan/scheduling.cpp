#include "lib/plan/scheduling.hpp"

#include <algorithm>

#include "lib/plan/algorithm_step.hpp"
#include "lib/plan/binding.hpp"
#include "lib/plan/single_operations.hpp"
#include "lib/plan/stretching.hpp"

namespace lazy::detail {
namespace {

plan_step schedule_loops(kernel_group& kernel, const device_traits& device) {
    const shape planned = kernel.code.extents;
    const std::optional<edge_draft> edges = split_off_edges(kernel.code);
    const loop_layout layout = arrange_loops(kernel.code, device);
    if (kernel.code.is_universal) make_universal(kernel.code, nullptr);
    const bool in_place =
        kernel.outputs.empty() || std::any_of(kernel.outputs.begin(), kernel.outputs.end(),
                                              [](const plan_output& each) { return each.donor >= 0; });
    const geometry dealt = deal_out(kernel.code, layout, device, in_place);
    plan_step step = bind_arguments(kernel.code, layout, dealt, device, edges ? &*edges : nullptr);
    step.outputs = std::move(kernel.outputs);
    step.traffic = traffic_of(kernel.code);
    prepare_to_stretch(step, planned, std::move(kernel.code), layout, in_place);
    return step;
}

}  // namespace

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

}  // namespace lazy::detail
