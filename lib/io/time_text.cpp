#include "lib/io/time_text.hpp"

#include <fmt/format.h>

#include "lib/core/calendar.hpp"

namespace lazy::detail {
namespace {

// No count of any unit overflows this on its way to a year.
using wide = __int128_t;

wide floored(wide count, wide divisor) { return count / divisor - (count % divisor < 0 ? 1 : 0); }

/// Leaves the quotient in `count`, and gives the remainder.
wide split_off(wide& count, wide divisor) {
    const wide whole = count;
    count = floored(count, divisor);
    return whole - count * divisor;
}

std::string month_text(wide months) {
    const wide month = split_off(months, 12);
    return fmt::format("{:04}-{:02}", months + 1970, month + 1);
}

std::string day_text(wide days) {
    const wide months = month_of(days, floored);
    return fmt::format("{}-{:02}", month_text(months), days - first_day_of(months, floored) + 1);
}

std::string date_text(wide count, time_base base) {
    if (base == time_base::years) return fmt::format("{:04}", count + 1970);
    if (base == time_base::months) return month_text(count);
    if (base == time_base::weeks) return day_text(count * 7);
    std::string clock;
    for (auto finer = static_cast<int>(base); finer > static_cast<int>(time_base::seconds); --finer)
        clock.insert(0, fmt::format("{:03}", split_off(count, 1000)));
    if (!clock.empty()) clock.insert(0, ".");
    if (base >= time_base::seconds) clock.insert(0, fmt::format(":{:02}", split_off(count, 60)));
    if (base >= time_base::minutes) clock.insert(0, fmt::format(":{:02}", split_off(count, 60)));
    if (base >= time_base::hours) clock.insert(0, fmt::format("T{:02}", split_off(count, 24)));
    return day_text(count) + clock;
}

}  // namespace

std::string time_text(std::int64_t count, time_type type) {
    if (count == not_a_time) return "NaT";
    const wide bases = wide{count} * type.unit.multiple;
    if (type.is_date && type.unit.base != time_base::generic) return date_text(bases, type.unit.base);
    return fmt::format("{} {}", bases, plural_of(type.unit.base));
}

}  // namespace lazy::detail
