#include "lib/profile/advice.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "lib/core/roll_tuning.hpp"

namespace lazy::detail {
namespace {

struct advice_rule {
    const char* kind;
    std::int64_t least_count;
    const char* text;
};

/// By `mistake::kind`.
constexpr advice_rule advice_rules[] = {
    {"read", 8,
     "This read inside a loop ends fusion, and waits ({count}). Read once in several rounds, or keep the value as an "
     "array and read it after the loop."},
    {"float64", 1,
     "Here {cause} makes float32 work float64 ({count}). Write a plain number in its place, or convert it to float32."},
    {"copy", 1,
     "This write copies the whole array, since another name or a pending expression still holds the old values "
     "({count}). Let go of that name, or evaluate that expression, before the write."},
    // Fewer may be those that go by before any loop is found.
    {"loop", 2 * roll_tuning.settled_launches,
     "The small launches of this loop are not rolled into one ({count}): {cause}."},
};

}  // namespace

std::vector<profile_advice> advice_of(const report& measured, paths form) {
    std::map<std::tuple<mistake::kind, std::string_view, std::string, std::string>, profile_advice> merged;
    for (const auto& [made, totals] : measured.log.mistakes) {
        const place_text& place = measured.places.at(made->place);
        profile_advice& advice = merged[{made->made, made->cause, place.labels, lines_of(place, form)}];
        advice.count += totals.count;
        advice.seconds += seconds_of(totals.time);
    }
    std::vector<profile_advice> ranked;
    for (const auto& [key, totals] : merged) {
        const auto& [made, cause, label, lines] = key;
        const advice_rule& rule = advice_rules[static_cast<std::size_t>(made)];
        if (totals.count < rule.least_count) continue;
        const std::string count = totals.count == 1 ? "once" : fmt::format("{} times", totals.count);
        ranked.push_back({rule.kind, label, lines,
                          fmt::format(fmt::runtime(rule.text), fmt::arg("count", count), fmt::arg("cause", cause)),
                          totals.count, totals.seconds});
    }
    std::ranges::stable_sort(ranked, std::greater(), &profile_advice::seconds);
    return ranked;
}

}  // namespace lazy::detail
