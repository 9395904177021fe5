#include "lib/linalg/availability.hpp"

#include <fmt/format.h>

#include <lazy_array/error.hpp>

#include "lib/core/shared_library.hpp"
#include "lib/linalg/built_with.hpp"
#include "lib/linalg/lapack.hpp"
#include "lib/linalg/openblas.hpp"

namespace lazy::detail {

bool is_available(library wanted) {
    if constexpr (is_built_with(library::openblas)) {
        if (wanted == library::openblas) return has_openblas();
    }
    if constexpr (is_built_with(library::lapack)) {
        if (wanted == library::lapack) return static_cast<bool>(lapacke());
    }
    return is_built_with(wanted);
}

void refuse_missing(std::string_view name, library wanted) {
    const bool is_lapack = wanted == library::lapack;
    if constexpr (is_built_with(library::lapack)) {
        if (is_lapack) throw error(fmt::format("{}: {}; install liblapacke", name, lapacke().failure()));
    }
    const auto [title, package] = is_lapack                  ? std::pair("LAPACKE", "liblapacke-dev")
                                  : wanted == library::vkfft ? std::pair("VkFFT", "libvkfft-dev")
                                                             : std::pair("KISS FFT", "libkissfft-dev");
    throw error(
        fmt::format("{}: lazy_array was built without {}; install {} and build it again", name, title, package));
}

}  // namespace lazy::detail
