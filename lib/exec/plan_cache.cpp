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
/// A program with only a few sizes has the best plan for each.
constexpr int changes_before_stretching = 8;

void weigh_for_host(cached_plan& made) {
    made.host_work = 0;
    for (const plan_step& step : made.planned.steps) made.host_work += host::work_in(step);
    // Each further launch costs half as much as the first, which comes with a wait.
    made.is_small = made.host_work <= host_tuning.small_work * static_cast<double>(made.planned.steps.size() + 1) / 2;
}

}  // namespace

void assess_for_host(cached_plan& made) {
    made.fitness = host::fitness::exact;
    for (const plan_step& step : made.planned.steps) made.fitness = std::min(made.fitness, host::fitness_for(step));
    weigh_for_host(made);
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
    stretched_key_ = key_;
    nodes.describe(key_, offsets_);
    if (const entry* const found =
            find_sibling(key_, [&](cached_plan& each) { return try_to_move(each.planned, offsets_); }))
        return found->cached;
    // A manifest has to have the kernels that each size would choose.
    const bool may_stretch = recording_number() == 0 && !is_strict();
    if (const entry* const found = may_stretch ? find_stretched(nodes) : nullptr) return found->cached;

    const timed planning(activity::engine, "plan");
    auto made = std::make_shared<cached_plan>(cached_plan{{}, traits, {}, nodes.flatten()});
    const structural_key& key = make(*made, may_stretch);
    record(made->graph, made->planned);
    ++counters.plans_made;
    if (chosen != tier::kernels) assess_for_host(*made);
    return insert(key, std::move(made)).cached;
}

template <class Takes>
const plan_cache::entry* plan_cache::find_sibling(const structural_key& key, const Takes& takes) {
    const auto found = siblings_.find(key);
    if (found == siblings_.end()) return nullptr;
    std::vector<position>& siblings = found->second;
    const auto chosen = std::ranges::find_if(siblings, [&](position each) { return takes(*each->cached); });
    if (chosen == siblings.end()) return nullptr;
    std::rotate(siblings.begin(), chosen, chosen + 1);
    by_use_.splice(by_use_.begin(), by_use_, siblings.front());
    return &by_use_.front();
}

const plan_cache::entry* plan_cache::find_stretched(const walk& nodes) {
    offsets_.clear();
    extents_.values.clear();
    // No other key has this word.
    stretched_key_.add(UINT64_MAX);
    nodes.describe(stretched_key_, offsets_, &extents_);
    return find_sibling(stretched_key_, [&](cached_plan& each) {
        const bool is_same = std::ranges::equal(extents_.values, each.planned.offsets.extents());
        try {
            if (!try_to_stretch(each.planned, offsets_, extents_.values, each.traits)) return false;
        } catch (const std::bad_alloc&) {
            // The plan is left between two sizes.
            while (!by_use_.empty()) evict(by_use_.begin());
            throw;
        }
        if (is_same) return true;
        each.programs = nullptr;
        each.notes = nullptr;
        if (each.host_work > 0) weigh_for_host(each);
        return true;
    });
}

const structural_key& plan_cache::make(cached_plan& made, bool may_stretch) {
    if (misses_.size() == most_plans) misses_.clear();
    misses unused;
    misses& known = may_stretch ? misses_[structural_key::hash()(stretched_key_)] : unused;
    const shape before = std::exchange(known.latest_extents, extents_.values);
    if (before == extents_.values || ++known.changes <= changes_before_stretching) {
        made.planned = make_plan(made.graph, made.traits);
        return key_;
    }
    made.planned = make_stretchable_plan(made.graph, made.traits);
    for (std::size_t i = 0; i < std::min(before.size(), extents_.values.size()); ++i) {
        if (before[i] != extents_.values[i] && made.planned.offsets.is_fixed(i)) return key_;
    }
    return stretched_key_;
}

const plan_cache::entry& plan_cache::insert(const structural_key& key, std::shared_ptr<cached_plan> made) {
    while (!by_use_.empty() && (by_use_.size() >= most_plans || words_ + key.size() > most_words))
        evict(std::prev(by_use_.end()));
    auto& [kept_key, siblings] = *siblings_.try_emplace(key).first;
    if (siblings.size() >= most_siblings) evict(siblings.back());
    siblings.reserve(siblings.size() + 1);
    by_use_.push_front({std::move(made), &kept_key});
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
