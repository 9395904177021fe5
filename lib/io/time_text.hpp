#pragma once

#include <cstdint>
#include <string>

#include "lib/core/time_type.hpp"

namespace lazy::detail {

/// One date or duration as NumPy writes it on its own: "2024-03-01T12", "5 days" or "NaT".
std::string time_text(std::int64_t count, time_type type);

}  // namespace lazy::detail
