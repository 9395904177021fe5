#include "lib/exec/plan_cache.hpp"

#include "lib/core/log.hpp"
#include "lib/exec/kernels.hpp"
#include "lib/prewarm/recording.hpp"
#include "lib/prewarm/rehearsal.hpp"
#include "lib/prewarm/strict.hpp"
#include "lib/runtime/counters.hpp"
#include "lib/runtime/work_groups.hpp"

namespace lazy::detail {
namespace {

bool find_kernels(cached_plan& entry, hardware& device) {
    for (const plan_step& step : entry.planned.steps) {
        if (entry.kernels.emplace_back(find_kernel(device, entry.traits, step.spec)) == nullptr) return false;
    }
    return true;
}

cached_plan with_kernels_for_traits(const cached_plan& wanted, hardware& device) {
    cached_plan result{wanted.planned, wanted.traits, {}};
    if (find_kernels(result, device)) return result;
    for (const generality level : {generality::kernels, generality::cuts}) {
        cached_plan general{make_plan(wanted.graph, wanted.traits, level), wanted.traits, {}};
        if (!find_kernels(general, device)) continue;
        if (log_enabled()) log_line("using general kernels, as those for this size are not in the cache");
        return general;
    }
    refuse_compile_if_strict(wanted.graph, device);
    result.kernels.clear();
    for (const plan_step& step : result.planned.steps)
        result.kernels.push_back(&kernel_for(device, result.traits, step.spec));
    return result;
}

}  // namespace

cached_plan with_kernels(const cached_plan& wanted, hardware& device) {
    // Only a compiled kernel tells how wide its groups can be.
    for (cached_plan attempt = wanted;;) {
        try {
            return with_kernels_for_traits(attempt, device);
        } catch (const group_too_wide& limit) {
            // An algorithm has already cut its data into tiles for these groups.
            if (has_algorithm(wanted.graph)) throw;
            attempt.traits = attempt.traits.with_groups_up_to(limit.widest);
            attempt.planned = make_plan(wanted.graph, attempt.traits);
        }
    }
}

const std::shared_ptr<cached_plan>& plan_cache::find(const walk& nodes, const hardware& device) {
    // A program that walks through offsets or sizes makes plans without end; they are cheap to make again.
    constexpr std::size_t most_plans = 2048;
    constexpr std::size_t most_words = 1 << 20;
    const device_traits traits = device.traits();
    key_.clear();
    key_.add_address(&device);
    key_.add(std::uint64_t{recording_number()} << 32 | traits.group_size << 1 | traits.gpu_schedule);
    nodes.describe(key_);
    if (const auto found = plans_.find(key_); found != plans_.end()) return found->second;

    auto made = std::make_shared<cached_plan>(cached_plan{{}, traits, {}, nodes.flatten()});
    made->planned = make_plan(made->graph, traits);
    record(made->graph, made->planned, traits);
    ++counters.plans_made;
    if (plans_.size() >= most_plans || words_ > most_words) {
        plans_.clear();
        words_ = 0;
    }
    words_ += key_.size();
    return plans_.emplace(key_, std::move(made)).first->second;
}

}  // namespace lazy::detail
