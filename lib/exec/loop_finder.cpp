#include "lib/exec/loop_finder.hpp"

#include <algorithm>
#include <limits>

#include "lib/core/roll_tuning.hpp"

namespace lazy::detail {

bool loop_finder::is_forgotten(const sighting& seen) const { return now_ - seen.last > roll_tuning.forgotten_launches; }

bool loop_finder::recurs(const sighting& seen) const {
    return seen.last - seen.first >= roll_tuning.recurring_span && seen.last > latest_newcomer_ && !is_forgotten(seen);
}

loop_finder::sighting& loop_finder::sighting_of(const program* kernel) {
    const auto found = std::ranges::find(recent_, kernel, &sighting::kernel);
    if (found != recent_.end() && !is_forgotten(*found)) return *found;
    std::erase_if(recent_, [&](const sighting& each) { return is_forgotten(each); });
    if (recent_.size() == roll_tuning.most_bodies)
        recent_.erase(std::ranges::min_element(recent_, {}, &sighting::last));
    latest_newcomer_ = now_;
    std::uint64_t loops = 0;
    for (std::size_t i = 0; i < loops_.size(); ++i)
        loops |= static_cast<std::uint64_t>(std::ranges::count(loops_[i], kernel)) << i;
    return recent_.emplace_back(sighting{kernel, now_, now_, 0, loops});
}

std::vector<const program*> loop_finder::add_current_loop() {
    std::int64_t start = now_;
    std::uint64_t serving = UINT64_MAX;
    for (const sighting& each : recent_) {
        if (!recurs(each)) continue;
        start = std::min(start, each.first);
        serving &= each.loops;
    }
    if (serving != 0) return {};
    const bool starts_afresh = loops_.size() == std::numeric_limits<std::uint64_t>::digits;
    if (starts_afresh) loops_.clear();
    std::vector<const program*> members;
    for (sighting& each : recent_) {
        if (starts_afresh) each.loops = 0;
        // One that has run only once since then may be yet to recur.
        if (each.last < start || is_forgotten(each)) continue;
        members.push_back(each.kernel);
        each.loops |= std::uint64_t{1} << loops_.size();
    }
    return loops_.emplace_back(std::move(members));
}

std::vector<const program*> loop_finder::note(const program* kernel, bool joins) {
    constexpr std::int64_t most_strain = roll_tuning.launches_per_break * roll_tuning.most_breaks;
    now_ += joins ? 1 : 0;
    sighting& seen = sighting_of(kernel);
    seen.last = now_;
    is_suspect_ = ++seen.count >= roll_tuning.suspected_rounds;
    const bool breaks = run_loops_ != 0 && seen.loops != 0 && (run_loops_ & seen.loops) == 0;
    run_loops_ = joins && (run_loops_ & seen.loops) != 0 ? run_loops_ & seen.loops : seen.loops;
    if (joins)
        strain_ = std::clamp<std::int64_t>(strain_ + (breaks ? roll_tuning.launches_per_break : -1), 0, most_strain);
    const bool is_settled = now_ - std::max(latest_newcomer_, latest_use_) >= roll_tuning.settled_launches ||
                            now_ - latest_newcomer_ >= roll_tuning.settled_launches_between_uses;
    if (!is_settled || !(strain_ == most_strain || (seen.loops == 0 && recurs(seen)))) return {};
    strain_ = 0;
    return add_current_loop();
}

}  // namespace lazy::detail
