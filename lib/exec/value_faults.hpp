#pragma once

#include <cstdint>
#include <string_view>

// Errors in values on the device. A kernel reports one as it reports a bad index, with an index that stands for it.
namespace lazy::detail {

enum class value_fault : std::uint8_t {
    negative_power,
    least_of_nans,
    greatest_of_nans,
    position,
    negative_spread,
    empty_axis,
    empty_selection,
    distribution_parameter
};

inline constexpr std::string_view value_fault_messages[] = {
    "pow: an integer to a negative power, which this result depends on, is no integer; convert the base with astype",
    "nanargmin: a slice that this result depends on holds only NaNs; leave it out, or fill it with nan_to_num",
    "nanargmax: a slice that this result depends on holds only NaNs; leave it out, or fill it with nan_to_num",
    "a position or a coordinate that this result depends on is negative, or too large for its shape",
    "a random number that this result depends on has a negative scale, or a high bound below its low one",
    "an index that this result depends on is out of range for an axis of extent 0",
    "a minimum or a maximum that this result depends on is of a mask that selects no elements",
    "a random number that this result depends on has a parameter outside the range of its distribution",
};

/// The extent of the axis that a fault's index is checked against.
inline constexpr std::int64_t value_fault_extent = 2;
/// The index of the first fault; the others follow. It is no limit of a type, which a saturated index would be.
inline constexpr std::int64_t first_value_fault = -0x6a09e667;

}  // namespace lazy::detail
