#pragma once

#include <string_view>

namespace lazy::detail {

/// Whether `LAZY_ARRAY_LOG` or `set_log` has turned the log on. Check it before formatting a message.
bool log_enabled() noexcept;
/// Writes one line to standard error, marked as the library's.
void log_line(std::string_view message) noexcept;

}  // namespace lazy::detail
