#include "lib/plan/algorithm_step.hpp"

#include <algorithm>

#include "lib/core/step_form.hpp"
#include "lib/plan/binding.hpp"

namespace lazy::detail {
namespace {

/// Whether every contiguous access is aligned at positions that are multiples of `lanes`.
bool has_aligned_accesses(const draft& kernel, int lanes) {
    const std::vector<access> accesses = accesses_of(kernel);
    return std::all_of(accesses.begin(), accesses.end(), [&](const access& each) {
        if (each.is_guarded || factor_of(*each.place, loop_source(0)) != 1) return true;
        return is_aligned(*each.place, kernel, 0, lanes);
    });
}

}  // namespace

plan_step schedule_algorithm(const draft& kernel, const flat_node& call, const device_traits& device) {
    const step_form& form = *call.form;
    const loop_layout layout{.kept_loops = kernel.extents.size(),
                             .lanes = form.lanes,
                             .interleaved = device.gpu_schedule && !form.takes_matrices &&
                                            (kernel.is_general || !has_aligned_accesses(kernel, form.lanes))};
    geometry dealt;
    dealt.group_size = form.group_size;
    for (const std::int64_t* number = call.numbers.begin(); number != call.numbers.end();) {
        launch_shape& launch = dealt.launches.emplace_back();
        launch.groups = *number++;
        for (const std::string& name : form.numbers) launch.numbers.emplace_back(name.c_str(), *number++);
    }
    plan_step step = bind_arguments(kernel, layout, dealt, device);
    step.spec.form = call.form;
    step.spec.returned = kernel.returned;
    return step;
}

}  // namespace lazy::detail
