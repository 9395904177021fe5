#include "lib/exec/loop_finder.hpp"

#include <algorithm>

#include "lib/core/roll_tuning.hpp"

namespace lazy::detail {

bool loop_finder::is_forgotten(const sighting& seen) const { return now_ - seen.last > roll_tuning.forgotten_launches; }

bool loop_finder::recurs(const sighting& seen) const {
    return seen.last - seen.first >= roll_tuning.recurring_span && seen.last > latest_newcomer_ && !is_forgotten(seen);
}

loop_finder::sighting& loop_finder::sighting_of(const program& kernel) {
    const auto found = std::ranges::find(recent_, &kernel, &sighting::kernel);
    if (found != recent_.end() && !is_forgotten(*found)) return *found;
    std::erase_if(recent_, [&](const sighting& each) { return is_forgotten(each); });
    if (recent_.size() == roll_tuning.most_bodies) recent_.erase(std::ranges::min_element(recent_, {}, &sighting::last));
    latest_newcomer_ = now_;
    return recent_.emplace_back(sighting{&kernel, now_, now_, 0});
}

loop_finder::loop loop_finder::current_loop() const {
    loop found;
    std::int64_t start = now_;
    for (const sighting& each : recent_) {
        if (!recurs(each)) continue;
        found.recurring.push_back(each.kernel);
        start = std::min(start, each.first);
    }
    start = std::max(start, now_ - roll_tuning.forgotten_launches);
    for (const sighting& each : recent_) {
        if (each.last >= start) found.members.push_back(each.kernel);
    }
    return found;
}

std::optional<loop_finder::loop> loop_finder::note(const program& kernel, bool joins) {
    now_ += joins ? 1 : 0;
    sighting& seen = sighting_of(kernel);
    const bool has_recurred = recurs(seen);
    seen.last = now_;
    has_news_ = has_news_ || (!has_recurred && recurs(seen));
    is_suspect_ = ++seen.count >= roll_tuning.suspected_rounds;
    if (!has_news_ || now_ - latest_newcomer_ < roll_tuning.settled_launches) return std::nullopt;
    has_news_ = false;
    return current_loop();
}

}  // namespace lazy::detail
