#pragma once

#include "lib/prewarm/json.hpp"

namespace lazy::detail {

/// A line of format 1 as one of format 2. It changes only the notation, and leaves the checks to the reader; what it
/// cannot even rewrite throws `value_error` or one of nlohmann's exceptions.
json migrate_format_1(const json& line);

}  // namespace lazy::detail
