#include "lib/core/time_type.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <numeric>

#include <lazy_array/error.hpp>

#include "lib/core/compound_type.hpp"

namespace lazy::detail {
namespace {

struct base_info {
    std::string_view symbol;
    std::string_view plural;
    /// How many of the next base it holds. A month holds no whole number of weeks.
    std::int64_t parts;
};

constexpr std::array<base_info, 14> bases{{{"Y", "years", 12},
                                           {"M", "months", 1},
                                           {"W", "weeks", 7},
                                           {"D", "days", 24},
                                           {"h", "hours", 60},
                                           {"m", "minutes", 60},
                                           {"s", "seconds", 1000},
                                           {"ms", "milliseconds", 1000},
                                           {"us", "microseconds", 1000},
                                           {"ns", "nanoseconds", 1000},
                                           {"ps", "picoseconds", 1000},
                                           {"fs", "femtoseconds", 1000},
                                           {"as", "attoseconds", 1},
                                           {"generic", "generic time units", 1}}};

constexpr std::string_view date_name = "datetime64";
constexpr std::string_view duration_name = "timedelta64";

const base_info& info(time_base base) { return bases[static_cast<std::size_t>(base)]; }

/// Multiplies within 64 bits on behalf of a conversion between two units.
struct checked_product {
    std::int64_t operator()(std::int64_t a, std::int64_t b) const {
        if (!__builtin_mul_overflow(a, b, &a)) return a;
        throw type_error(fmt::format("the units {} and {} are too far apart for 64 bits; convert with astype in steps",
                                     suffix_of(first), suffix_of(second)));
    }

    /// `count` of `coarse`, counted in `fine`.
    std::int64_t refined(std::int64_t count, time_base coarse, time_base fine) const {
        for (auto base = static_cast<std::size_t>(coarse); base < static_cast<std::size_t>(fine); ++base)
            count = (*this)(count, bases[base].parts);
        return count;
    }

    time_unit first;
    time_unit second;
};

unit_ratio lowest_terms(std::int64_t numerator, std::int64_t denominator) {
    const std::int64_t shared = std::gcd(numerator, denominator);
    return {numerator / shared, denominator / shared};
}

}  // namespace

dtype dtype_of(time_type type) { return compound_type::intern({.size = sizeof(std::int64_t), .time = type}); }

std::optional<time_type> time_type_of(dtype type) {
    const compound_type* const compound = compound_type::of(type);
    return compound != nullptr ? compound->time : std::nullopt;
}

std::optional<time_type> parse_time_type(std::string_view name) {
    time_type type{name.starts_with(date_name), {}};
    if (!type.is_date && !name.starts_with(duration_name)) return std::nullopt;
    name.remove_prefix(type.is_date ? date_name.size() : duration_name.size());
    if (name.empty()) return type;
    if (name.size() < 3 || !name.starts_with('[') || !name.ends_with(']')) return std::nullopt;
    std::int32_t multiple = 1;
    const char* const end = &name.back();
    const auto [symbol, failure] = std::from_chars(&name[1], end, multiple);
    const auto* const found = std::ranges::find(bases, std::string_view(symbol, end), &base_info::symbol);
    if (found == bases.end() || failure == std::errc::result_out_of_range || multiple < 1) return std::nullopt;
    const auto base = static_cast<time_base>(found - bases.begin());
    if (base != time_base::generic) type.unit = {base, multiple};
    return type;
}

std::string name_of(time_type type) {
    return fmt::format("{}{}", type.is_date ? date_name : duration_name, suffix_of(type.unit));
}

std::string suffix_of(time_unit unit) {
    if (unit.base == time_base::generic) return "";
    return fmt::format("[{}{}]", unit.multiple == 1 ? "" : std::to_string(unit.multiple), info(unit.base).symbol);
}

std::string_view plural_of(time_base base) { return info(base).plural; }

time_unit common_unit(time_type a, time_type b) {
    if (a.unit.base > b.unit.base) std::swap(a, b);
    if (b.unit.base == time_base::generic) return a.unit;
    const bool leaves_calendar = a.unit.follows_calendar() && !b.unit.follows_calendar();
    if (leaves_calendar && !a.is_date) {
        throw type_error(fmt::format("{} and {} have no common unit, since {} vary in length; convert one with astype",
                                     name_of(a), name_of(b), plural_of(a.unit.base)));
    }
    // NumPy takes years and months for weeks here.
    const time_base coarse = leaves_calendar ? time_base::weeks : a.unit.base;
    const std::int64_t multiple = checked_product{a.unit, b.unit}.refined(a.unit.multiple, coarse, b.unit.base);
    return {b.unit.base, std::gcd(multiple, b.unit.multiple)};
}

unit_ratio ratio_between(time_unit from, time_unit to) {
    if (from.base == time_base::generic) return {1, 1};
    const checked_product times{from, to};
    const auto [coarse, fine] = std::minmax(from, to, [](time_unit a, time_unit b) { return a.base < b.base; });
    unit_ratio ratio{coarse.multiple, fine.multiple};
    time_base reached = coarse.base;
    if (coarse.follows_calendar() && !fine.follows_calendar()) {
        // The calendar repeats every 400 years, which are a whole number of weeks.
        constexpr std::int64_t weeks_in_cycle = 146097 / 7;
        ratio = lowest_terms(times(ratio.numerator, weeks_in_cycle),
                             times(ratio.denominator, times.refined(400, time_base::years, coarse.base)));
        reached = time_base::weeks;
    }
    ratio = lowest_terms(ratio.numerator, ratio.denominator);
    for (auto base = static_cast<std::size_t>(reached); base < static_cast<std::size_t>(fine.base); ++base)
        ratio = lowest_terms(times(ratio.numerator, bases[base].parts), ratio.denominator);
    return from.base <= to.base ? ratio : unit_ratio{ratio.denominator, ratio.numerator};
}

}  // namespace lazy::detail
