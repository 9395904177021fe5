#pragma once

#include <sys/types.h>

#include <string>

#include "lib/core/file.hpp"

// The program that the library starts for what should not happen in the application's process; see tools/helper.
namespace lazy::detail {

/// The descriptor at which it finds its channel to the library.
inline constexpr int helper_channel = 3;

/// It lies beside the library.
std::string helper_path();
/// Starts it with no input or output but the channel, and if asked to, standard error. Throws `std::system_error`.
pid_t start_helper(std::string command, std::string argument, const file& channel, bool shows_errors);

}  // namespace lazy::detail
