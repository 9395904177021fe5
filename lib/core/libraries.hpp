#pragma once

#include <cstdint>

namespace lazy::detail {

/// The optional libraries that compute primitives.
enum class library : std::uint8_t { openblas, lapack, vkfft, kissfft };

}  // namespace lazy::detail
