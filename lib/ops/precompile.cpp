#include "lib/ops/precompile.hpp"

#include <lazy_array/prewarm.hpp>

#include "lib/exec/kernels.hpp"
#include "lib/exec/pending_writes.hpp"
#include "lib/exec/tiers.hpp"
#include "lib/exec/transforms.hpp"
#include "lib/ops/handles.hpp"
#include "lib/prewarm/rehearsal.hpp"
#include "lib/prewarm/strict.hpp"
#include "lib/runtime/machine_code.hpp"

namespace lazy::detail {

prewarm_work rehearse(const std::function<std::vector<any_array>()>& build, const device_traits& device) {
    try_queued_writes();
    rehearsal trial(device);
    trial.covers_other_sizes = true;
    node_list results;
    for (const any_array& array : build()) results.push_back(node_of(array));
    try_queued_writes();
    const node_list copies = trial.copies_of(results);
    trial.launch(copies, keep_held::when_repeated);
    for (const node_ref& each : copies) store_dense(trial, each);
    // Several results may be evaluated together, or read one by one.
    for (std::size_t i = 0; results.size() > 1 && i < results.size(); ++i)
        store_dense(trial, trial.copies_of({results[i]})[0]);
    return work_to_prewarm(trial);
}

void precompile(const std::function<std::vector<any_array>()>& build) {
    hardware& device = current_queue().device();
    if (is_host_forced(device)) return;
    const device_traits traits = device.traits();
    const prewarm_work work = rehearse(build, traits);
    for (const transform_spec& transform : work.transforms) prepare_transform(current_queue(), transform);
    for (const auto& [spec, purpose] : work.kernels) {
        if (find_kernel(device, traits, spec) != nullptr) continue;
        refuse_compile_if_strict(purpose, device, "precompile was called in strict mode, and the cache lacks this");
        kernel_for(device, traits, spec);
        store_machine_code(device, source_of(device, traits, spec));
    }
}

}  // namespace lazy::detail
