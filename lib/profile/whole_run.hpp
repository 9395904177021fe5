#pragma once

// The profile that LAZY_ARRAY_PROFILE asks for, which is reported when the process exits.
namespace lazy::detail {

/// Gives whether there is one. It is called once, when the library is loaded.
bool start_profile_of_run() noexcept;
/// For a program that has inherited the variable from the one that it works for.
void discard_profile_of_run() noexcept;

}  // namespace lazy::detail
