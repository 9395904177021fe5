#pragma once

namespace lazy::detail {

/// Whether an environment variable is set to anything but nothing, `0`, `false`, `no` or `off`, in any case.
bool is_switched_on(const char* name) noexcept;

}  // namespace lazy::detail
