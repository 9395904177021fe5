#pragma once

#include <string>

#include "lib/profile/report.hpp"

namespace lazy::detail {

/// A heading, the time by kernel, the time by line, and the advice.
std::string table_of(const report& measured);

}  // namespace lazy::detail
