#include "lib/exec/plan_cache.hpp"

#include "lib/runtime/counters.hpp"

namespace lazy::detail {

const std::shared_ptr<cached_plan>& plan_cache::find(const walk& nodes, const hardware& device) {
    // A program that walks through offsets or sizes makes plans without end; they are cheap to make again.
    constexpr std::size_t most_plans = 2048;
    constexpr std::size_t most_words = 1 << 20;
    const device_traits traits = device.traits();
    key_.clear();
    key_.add_address(&device);
    key_.add(traits.gpu_schedule);
    nodes.describe(key_);
    if (const auto found = plans_.find(key_); found != plans_.end()) return found->second;

    auto made = std::make_shared<cached_plan>(cached_plan{make_plan(nodes.flatten(), traits), traits, {}});
    ++counters.plans_made;
    if (plans_.size() >= most_plans || words_ > most_words) {
        plans_.clear();
        words_ = 0;
    }
    words_ += key_.size();
    return plans_.emplace(key_, std::move(made)).first->second;
}

}  // namespace lazy::detail
