#pragma once

#include <string_view>

#include <lazy_array/settings.hpp>

namespace lazy::detail {

/// The value of an environment variable; empty if it is not set.
std::string_view setting(const char* name) noexcept;
/// Whether an environment variable is set, even to nothing.
bool has_setting(const char* name) noexcept;
/// Whether an environment variable is set to anything but nothing, `0`, `false`, `no` or `off`, in any case.
bool is_switched_on(const char* name) noexcept;

/// Whether strict mode is on, in which a compile is an error.
bool is_strict();
/// Whether the host then takes over from that error.
bool is_strict_with_host();

host_use host_setting();

}  // namespace lazy::detail
