#include "lib/profile/table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "lib/core/byte_text.hpp"
#include "lib/profile/advice.hpp"
#include "lib/profile/ranks.hpp"

namespace lazy::detail {
namespace {

constexpr std::size_t most_table_rows = 20;
constexpr std::size_t most_advice_shown = 5;

std::string time_text(double seconds) {
    if (seconds == 0) return "";
    if (seconds >= 1) return fmt::format("{:.2f} s", seconds);
    return seconds >= 1e-3 ? fmt::format("{:.1f} ms", seconds * 1e3) : fmt::format("{:.1f} us", seconds * 1e6);
}

std::string place_name(const std::string& label, const std::string& lines) {
    if (label.empty()) return lines.empty() ? "(no line)" : lines;
    return fmt::format("{:?}{}{}", label, lines.empty() ? "" : " ", lines);
}

/// Rows added up.
struct row_sum {
    void add(const profile_row& row) {
        calls += row.calls;
        launches += row.kind == "kernel" ? row.calls : 0;
        (!row.device.empty() ? device : row.kind == "wait" ? waiting : working) += row.seconds;
        bytes += row.bytes;
        if (row.bandwidth_share == 0) return;
        rated_seconds += row.seconds;
        seconds_at_full_rate += row.bandwidth_share * row.seconds;
    }

    double seconds() const { return device + working + waiting; }
    std::string bytes_and_share() const {
        return fmt::format("{:>10} {:>9}", bytes > 0 ? byte_text(bytes) : "",
                           rated_seconds > 0 ? fmt::format("{:.0f}%", 100 * seconds_at_full_rate / rated_seconds) : "");
    }

    std::int64_t calls = 0, launches = 0, bytes = 0;
    double device = 0, working = 0, waiting = 0;
    double rated_seconds = 0, seconds_at_full_rate = 0;
};

/// A line for each name that `name_of_row` gives, the longest first, and one for the rest.
template <class Name, class Columns>
std::string grouped_lines(const std::vector<profile_row>& rows, const Name& name_of_row, const Columns& columns) {
    std::map<std::string, row_sum> sums;
    for (const profile_row& row : rows) sums[name_of_row(row)].add(row);
    std::vector<std::pair<std::string, row_sum>> groups(sums.begin(), sums.end());
    std::ranges::stable_sort(groups, std::greater(), [](const auto& group) { return group.second.seconds(); });
    std::string text;
    for (const auto& [name, sum] : std::span(groups).first(std::min(groups.size(), most_table_rows))) {
        text += fmt::format("{}  {}\n", columns(sum), name);
        sums.erase(name);
    }
    if (sums.empty()) return text;
    row_sum rest;
    for (const profile_row& row : rows) {
        if (sums.contains(name_of_row(row))) rest.add(row);
    }
    return text + fmt::format("{}  and {} more\n", columns(rest), sums.size());
}

std::string lines_by_kernel(const std::vector<profile_row>& rows) {
    constexpr std::string_view layout = "{:>9} {:>9} {:>9} {:>20}";
    const auto columns = [&](const row_sum& sum) {
        return fmt::format(fmt::runtime(layout), sum.calls, time_text(sum.device), time_text(sum.working + sum.waiting),
                           sum.bytes_and_share());
    };
    const auto name = [](const profile_row& row) { return fmt::format("{:<8} {}", row.kind, row.name); };
    return fmt::format(fmt::runtime(layout), "calls", "device", "thread", "bytes bandwidth") + "  by kernel\n" +
           grouped_lines(rows, name, columns);
}

std::string lines_by_place(const std::vector<profile_row>& rows) {
    constexpr std::string_view layout = "{:>9} {:>9} {:>9} {:>9} {:>20}";
    const auto columns = [&](const row_sum& sum) {
        return fmt::format(fmt::runtime(layout), sum.launches, time_text(sum.device), time_text(sum.working),
                           time_text(sum.waiting), sum.bytes_and_share());
    };
    const auto name = [](const profile_row& row) { return place_name(row.label, row.lines); };
    return fmt::format(fmt::runtime(layout), "launches", "device", "working", "waiting", "bytes bandwidth") +
           "  by line\n" + grouped_lines(rows, name, columns);
}

std::string profile_heading(const profile_log& log, const std::vector<profile_row>& rows) {
    const job_rank own = own_rank();
    const std::int64_t time = std::max<std::int64_t>(log.end - log.start, 1);
    std::string text = fmt::format("profile{}: {}, of which the calling thread spent {:.0f}% in these rows\n",
                                   own.ranks > 1 ? fmt::format(" of rank {}", own.rank) : "",
                                   time_text(seconds_of(time)), 100 * seconds_of(log.thread_time) / seconds_of(time));
    std::int64_t untimed = 0;
    for (const profile_row& row : rows) untimed += row.untimed_calls;
    if (untimed == 0) return text;
    return text +
           fmt::format("{} commands have no device time; give an adopted queue CL_QUEUE_PROFILING_ENABLE\n", untimed);
}

}  // namespace

std::string table_of(const report& measured) {
    const std::vector<profile_row> rows = rows_of(measured, paths::without_folders);
    std::string text =
        fmt::format("{}\n{}\n{}", profile_heading(measured.log, rows), lines_by_kernel(rows), lines_by_place(rows));
    const std::vector<profile_advice> advice = advice_of(measured, paths::without_folders);
    if (!advice.empty()) text += "\n at stake  advice\n";
    for (const profile_advice& each : std::span(advice).first(std::min(advice.size(), most_advice_shown)))
        text += fmt::format("{:>9}  {}: {}\n", time_text(each.seconds), place_name(each.label, each.lines), each.text);
    if (advice.size() > most_advice_shown)
        text += fmt::format("{:9}  and {} more\n", "", advice.size() - most_advice_shown);
    return text;
}

}  // namespace lazy::detail
