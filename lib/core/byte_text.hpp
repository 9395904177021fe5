#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <string>
#include <string_view>

namespace lazy::detail {

/// Such as "12 bytes" or "1.5 MiB".
inline std::string byte_text(std::int64_t bytes) {
    constexpr std::string_view units[] = {"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    if (bytes < 1024) return fmt::format("{} bytes", bytes);
    auto amount = static_cast<double>(bytes) / 1024;
    std::size_t unit = 0;
    for (; amount >= 1024; amount /= 1024) ++unit;
    return fmt::format("{:.1f} {}", amount, units[unit]);
}

}  // namespace lazy::detail
