#pragma once

#include <cstdint>
#include <string>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace lazy::cli {

using json = nlohmann::ordered_json;

/// Paths and drivers' names need not be UTF-8, so bad bytes are replaced.
inline void print_json(const json& report) {
    fmt::print("{}\n", report.dump(2, ' ', false, json::error_handler_t::replace));
}

/// A size as people read it: "12 B", "3.4 MiB".
inline std::string readable_size(std::int64_t bytes) {
    if (bytes < 1024) return fmt::format("{} B", bytes);
    auto size = static_cast<double>(bytes) / 1024;
    std::size_t unit = 0;
    for (; size >= 1024; size /= 1024) ++unit;
    return fmt::format("{:.1f} {}iB", size, "KMGTPE"[unit]);
}

}  // namespace lazy::cli
