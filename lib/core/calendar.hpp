#pragma once

// The Gregorian calendar, for arrays of integers and for host integers alike. `floored(a, b)` is a floored quotient.
// Years start in March here, so that the leap day is the last of its year.
namespace lazy::detail {

inline constexpr int days_in_400_years = 146097;
/// From 1 March of the year 0 to 1 January 1970.
inline constexpr int days_before_1970 = 719468;
inline constexpr int months_before_1970 = 1970 * 12 - 2;

/// The day on which a month starts. Both count from the start of 1970.
template <class Integer, class Floored>
Integer first_day_of(const Integer& month, const Floored& floored) {
    const Integer year = floored(month + months_before_1970, 12);
    const Integer month_of_year = month + months_before_1970 - year * 12;
    const Integer leap_days = floored(year, 4) - floored(year, 100) + floored(year, 400);
    return year * 365 + leap_days + floored(month_of_year * 153 + 2, 5) - days_before_1970;
}

/// The month that holds a day.
template <class Integer, class Floored>
Integer month_of(const Integer& day, const Floored& floored) {
    const Integer cycle = floored(day + days_before_1970, days_in_400_years);
    const Integer day_of_cycle = day + days_before_1970 - cycle * days_in_400_years;
    const Integer leap_days =
        floored(day_of_cycle, 1460) - floored(day_of_cycle, 36524) + floored(day_of_cycle, days_in_400_years - 1);
    const Integer year = floored(day_of_cycle - leap_days, 365);
    const Integer day_of_year = day_of_cycle - (year * 365 + floored(year, 4) - floored(year, 100));
    return (cycle * 400 + year) * 12 + floored(day_of_year * 5 + 2, 153) - months_before_1970;
}

}  // namespace lazy::detail
