#pragma once

#include <span>
#include <string>
#include <vector>

#include <lazy_array/print.hpp>

// Floats as NumPy writes them. `type` is the precision that they had before they were widened to double.
namespace lazy::detail {

/// The numbers of an array, in one notation and of one width.
std::vector<std::string> aligned_floats(std::span<const double> values, type_id type, const print_options& options,
                                        bool with_plus = false);
/// A number on its own, with the fewest digits that tell it from its neighbours. A whole one ends in `whole_suffix`.
std::string lone_float(double value, type_id type, std::string_view whole_suffix = ".0");

}  // namespace lazy::detail
