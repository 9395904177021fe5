#pragma once

#include <climits>
#include <string>
#include <string_view>

#include "lib/runtime/hardware.hpp"

// Whether a driver's results can be believed.
namespace lazy::detail {

inline constexpr std::string_view pocl_platform = "Portable Computing Language";

struct driver_verdict {
    /// What the driver gets wrong, and the way out; empty if nothing.
    std::string fault;
    /// The largest work-group at which it ran every kernel.
    int widest_group = INT_MAX;
};

/// A tested driver passes. For any other, the verdict comes from the cache, or from a check that is run now and cached.
/// Throws `compile_error` if strict mode forbids the check, and `device_error` if the check reaches no verdict.
driver_verdict judge_driver(const hardware& device);

/// For messages: "llvmpipe (rusticl, driver 25.0.7)".
std::string full_name(const hardware& device);

}  // namespace lazy::detail
