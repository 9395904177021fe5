#include "lib/exec/plan_cache.hpp"

#include <algorithm>

#include "lib/core/host_tuning.hpp"
#include "lib/core/settings.hpp"
#include "lib/prewarm/recording.hpp"
#include "lib/runtime/counters.hpp"
#include "lib/runtime/timed.hpp"

namespace lazy::detail {
namespace {

/// A program that walks through sizes makes plans without end; they are cheap to make again.
constexpr std::size_t most_plans = 2048;
constexpr std::size_t most_words = 1 << 20;
/// A lookup may try each sibling in turn, which with more would cost as much as planning.
constexpr std::size_t most_siblings = 128;

}  // namespace

void assess_for_host(cached_plan& made) {
    made.fitness = host::fitness::exact;
    for (const plan_step& step : made.planned.steps) {
        made.fitness = std::min(made.fitness, host::fitness_for(step));
        made.host_work += host::work_in(step);
    }
    // Each further launch costs half as much as the first, which comes with a wait.
    made.is_small = made.host_work <= host_tuning.small_work * static_cast<double>(made.planned.steps.size() + 1) / 2;
}

bool is_small_and_from_host(const cached_plan& entry, const walk& nodes) {
    const auto is_from_host = [](const walk::buffer_entry& each) { return (*each.memory)->is_from_host.load(); };
    return entry.is_small && std::ranges::all_of(nodes.buffers(), is_from_host);
}

const std::shared_ptr<cached_plan>& plan_cache::find(const walk& nodes, const hardware& device, tier chosen) {
    const device_traits traits = chosen == tier::host ? host_traits : device.traits();
    key_.clear();
    offsets_.clear();
    key_.add_address(&device);
    // Strict mode may settle for general kernels, which must not outlast it.
    key_.add(std::uint64_t{recording_number()} << 32 | traits.group_size << 5 | static_cast<int>(chosen) << 3 |
             int{is_strict_with_host()} << 2 | int{is_strict()} << 1 | traits.gpu_schedule);
    nodes.describe(key_, offsets_);
    if (const entry* const found = find_sibling()) return found->cached;

    const timed planning(activity::engine, "plan");
    auto made = std::make_shared<cached_plan>(cached_plan{{}, traits, {}, nodes.flatten()});
    made->planned = make_plan(made->graph, traits);
    record(made->graph, made->planned);
    ++counters.plans_made;
    if (chosen != tier::kernels) assess_for_host(*made);
    return insert(std::move(made)).cached;
}

const plan_cache::entry* plan_cache::find_sibling() {
    const auto found = siblings_.find(key_);
    if (found == siblings_.end()) return nullptr;
    std::vector<position>& siblings = found->second;
    const auto chosen =
        std::ranges::find_if(siblings, [&](position each) { return try_to_move(each->cached->planned, offsets_); });
    if (chosen == siblings.end()) return nullptr;
    std::rotate(siblings.begin(), chosen, chosen + 1);
    by_use_.splice(by_use_.begin(), by_use_, siblings.front());
    return &by_use_.front();
}

const plan_cache::entry& plan_cache::insert(std::shared_ptr<cached_plan> made) {
    while (!by_use_.empty() && (by_use_.size() >= most_plans || words_ + key_.size() > most_words))
        evict(std::prev(by_use_.end()));
    auto& [key, siblings] = *siblings_.try_emplace(key_).first;
    if (siblings.size() >= most_siblings) evict(siblings.back());
    siblings.reserve(siblings.size() + 1);
    by_use_.push_front({std::move(made), &key});
    siblings.insert(siblings.begin(), by_use_.begin());
    words_ += key.size();
    return by_use_.front();
}

void plan_cache::evict(position unwanted) {
    const auto found = siblings_.find(*unwanted->key);
    words_ -= found->first.size();
    std::erase(found->second, unwanted);
    if (found->second.empty()) siblings_.erase(found);
    by_use_.erase(unwanted);
}

}  // namespace lazy::detail
