#include "lib/profile/report.hpp"

#include <algorithm>
#include <tuple>

#include "lib/runtime/bandwidth.hpp"
#include "lib/runtime/hardware.hpp"

namespace lazy::detail {

report::report(profile_log closed) : log(std::move(closed)) {
    std::vector<const origin*> named;
    for (const auto& [key, totals] : log.work) named.push_back(key.place);
    for (const auto& [made, totals] : log.mistakes) named.push_back(made->place);
    places = describe_places(named);
}

const char* name_of(activity kind) {
    constexpr const char* names[] = {"kernel", "host", "transfer", "wait", "compile", "engine", "numpy"};
    return names[static_cast<std::size_t>(kind)];
}

std::vector<profile_row> rows_of(const report& measured, paths form) {
    // Different stacks can come down to the same line.
    std::map<std::tuple<activity, std::string, std::string, std::string, hardware*>, profile_row> merged;
    for (const auto& [key, totals] : measured.log.work) {
        const place_text& place = measured.places.at(key.place);
        profile_row& row = merged[{key.kind, key.name, place.labels, lines_of(place, form), key.device}];
        row.calls += totals.calls;
        row.untimed_calls += totals.untimed_calls;
        row.seconds += seconds_of(totals.time);
        row.bytes += totals.bytes;
    }
    std::vector<profile_row> rows;
    for (auto& [key, row] : merged) {
        const auto& [kind, name, label, lines, device] = key;
        std::tie(row.kind, row.name, row.label, row.lines) = std::tuple(name_of(kind), name, label, lines);
        if (device != nullptr) row.device = device->name;
        const bool computes = kind == activity::kernel || kind == activity::host;
        const bool has_rate = computes && row.bytes > 0 && row.seconds > 0 && row.untimed_calls == 0;
        if (const double most = has_rate ? bandwidth_of(device) : 0; most > 0)
            row.bandwidth_share = static_cast<double>(row.bytes) / row.seconds / most;
        rows.push_back(std::move(row));
    }
    std::ranges::stable_sort(rows, std::greater(), &profile_row::seconds);
    return rows;
}

}  // namespace lazy::detail
