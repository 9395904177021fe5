#pragma once

#include <string>

#include "lib/core/shared_library.hpp"

namespace lazy::detail {

/// Loads OpenBLAS, or a library that may bring it along, for good.
const shared_library& load_with_blas(const std::string& file, const std::string& folder);

}  // namespace lazy::detail
