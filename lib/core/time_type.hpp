#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <lazy_array/dtype.hpp>

// The types of dates and durations, which are NumPy's: an int64 counts a unit, for a date from 1970 on.
namespace lazy::detail {

/// The count that means NaT.
inline constexpr std::int64_t not_a_time = INT64_MIN;

enum class time_base : std::uint8_t {
    years,
    months,
    weeks,
    days,
    hours,
    minutes,
    seconds,
    milliseconds,
    microseconds,
    nanoseconds,
    picoseconds,
    femtoseconds,
    attoseconds,
    /// No unit yet: it takes that of whatever it meets.
    generic,
};

struct time_unit {
    time_base base = time_base::generic;
    std::int64_t multiple = 1;

    /// Whether its length in days varies.
    bool follows_calendar() const { return base <= time_base::months; }
    friend bool operator==(const time_unit&, const time_unit&) = default;
};

struct time_type {
    bool is_date;
    time_unit unit;

    friend bool operator==(const time_type&, const time_type&) = default;
};

dtype dtype_of(time_type type);
/// Nothing unless `type` is a date or a duration.
std::optional<time_type> time_type_of(dtype type);
inline bool is_time(dtype type) { return type.is_date() || type.is_duration(); }

/// Reads "datetime64[D]" or "timedelta64[25s]". Nothing for any other text.
std::optional<time_type> parse_time_type(std::string_view name);
std::string name_of(time_type type);
/// As in a name: "[25s]", or nothing for the generic unit.
std::string suffix_of(time_unit unit);
/// As in "5 days".
std::string_view plural_of(time_base base);

/// The unit that two operands meet in. Throws `type_error` if there is none, as for durations in months and in days.
time_unit common_unit(time_type a, time_type b);

/// How many of one unit there are in another.
struct unit_ratio {
    std::int64_t numerator;
    std::int64_t denominator;
};
/// What a count of `from` is multiplied by to count `to`. A year or a month has its mean length.
/// Throws `type_error` if that takes more than 64 bits.
unit_ratio ratio_between(time_unit from, time_unit to);

}  // namespace lazy::detail
