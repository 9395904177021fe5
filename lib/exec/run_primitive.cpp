#include "lib/exec/run_primitive.hpp"

#include <algorithm>
#include <chrono>

#include <lazy_array/error.hpp>

#include "lib/core/settings.hpp"
#include "lib/exec/device_executor.hpp"
#include "lib/exec/earned_kernels.hpp"
#include "lib/exec/engine.hpp"
#include "lib/exec/evaluate.hpp"
#include "lib/exec/tiers.hpp"
#include "lib/prewarm/recording.hpp"
#include "lib/prewarm/rehearsal.hpp"
#include "lib/primitives/primitive_run.hpp"
#include "lib/primitives/table.hpp"

namespace lazy::detail {
namespace {

node_list lower_on_host(const primitive_job& job) {
    const host_scope forced;
    device_executor place(job.inputs());
    return lower(place, job);
}

/// The host's time counts for the kernel that was missed, and for all those that would have come after it.
void earn_kernels(device_executor& place, const primitive_job& job, std::vector<kernel_spec> specs, double seconds) {
    dry_executor dry(place.traits());
    dry.rehearse(job);
    for (const flat_graph& graph : dry.graphs()) {
        for (plan_step& step : make_plan(graph, place.traits()).steps) specs.push_back(std::move(step.spec));
    }
    for (const kernel_spec& spec : specs) earn_kernel(place.device(), place.traits(), spec, seconds);
}

bool has_reduction(const node_list& roots) {
    engine_turn turn;
    return std::ranges::any_of(turn.walk_from(addresses_of(roots), keep_held::none).entries(),
                               [](const walk::entry& each) { return each.target->kind() == node_kind::reduce; });
}

node_list lower_without_waiting(device_executor& place, const primitive_job& job) {
    // The two lowerings would fuse the operands differently, which could change the order of a sum in them.
    if (has_reduction(job.operands)) place.launch(job.operands, keep_held::none);
    try {
        const impatient_scope impatient;
        return lower(place, job);
    } catch (const kernel_not_ready& missed) {
        const auto start = std::chrono::steady_clock::now();
        node_list results = lower_on_host(job);
        const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
        earn_kernels(place, job, *missed.specs, taken.count());
        return results;
    }
}

node_list lower_on_tier(device_executor& place, const primitive_job& job, tier chosen) {
    if (rehearsal* const trial = rehearsal::is_running() ? rehearsal_of(addresses_of(job.inputs())) : nullptr) {
        const node_list stand_ins = trial->rehearse(job);
        // A rehearsed write leaves the array as it is.
        return job.old_versions() > 0 ? sublist(job.operands, 0, job.old_versions()) : stand_ins;
    }
    const recorded_lowering lowering(job);
    if (chosen == tier::host) return place.is_host() ? lower(place, job) : lower_on_host(job);
    if (chosen == tier::either) return lower_without_waiting(place, job);
    try {
        return lower(place, job);
    } catch (const compile_error& refusal) {
        if (!is_strict_with_host()) throw;
        warn_of_missing_kernel(refusal);
        return lower_on_host(job);
    }
}

tier tier_of(const primitive_job& job, const hardware& device) {
    if (host_setting() == host_use::never && !device.is_host) return tier::kernels;
    return tier_for(job, engine_turn().walk_from(addresses_of(job.inputs()), keep_held::none), device);
}

}  // namespace

void run_primitive(std::unique_lock<std::mutex>& lock, const walk& nodes) {
    if (store_finished_results(nodes)) return;
    {
        primitive_run work(nodes);
        lock.unlock();
        device_executor place(work.inputs());
        work.run(place,
                 [&](const primitive_job& job) { return lower_on_tier(place, job, tier_of(job, place.device())); });
    }
    lock.lock();
}

}  // namespace lazy::detail
