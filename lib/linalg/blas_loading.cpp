#include "lib/linalg/blas_loading.hpp"

#include <cstdlib>
#include <mutex>

#include "lib/core/settings.hpp"
#include "lib/runtime/driver_room.hpp"

namespace lazy::detail {

const shared_library& load_with_blas(const std::string& file, const std::string& folder) {
    // After each call OpenBLAS's threads spin for 2 to this power of cycles, by default a tenth of a second, on cores
    // that the next kernel needs. A tenth of a millisecond still bridges the steps of a factorisation. It reads the
    // setting once, as it is loaded.
    constexpr const char* spin_setting = "OPENBLAS_THREAD_TIMEOUT";
    constexpr const char* spin_power = "18";
    require_room_for_blas();
    static std::mutex mutex;
    const std::lock_guard lock(mutex);
    const bool is_ours = setting(spin_setting).empty() && setenv(spin_setting, spin_power, 1) == 0;
    const auto* const library = new shared_library(file, folder);
    if (is_ours) unsetenv(spin_setting);
    return *library;
}

}  // namespace lazy::detail
