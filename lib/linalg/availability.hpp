#pragma once

#include <string_view>

#include "lib/core/libraries.hpp"

namespace lazy::detail {

/// Whether the library was built in, and is installed.
bool is_available(library wanted);
/// Throws `error` for LAPACK, VkFFT or KISS FFT, starting with `name` and saying what to install.
[[noreturn]] void refuse_missing(std::string_view name, library wanted);

}  // namespace lazy::detail
