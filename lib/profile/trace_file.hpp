#pragma once

#include <string>

#include "lib/profile/report.hpp"

namespace lazy::detail {

/// Writes the events in Chrome's JSON format. A rank of an MPI job replaces only its own. Throws `io_error`.
void save_trace(const report& measured, const std::string& path);

}  // namespace lazy::detail
