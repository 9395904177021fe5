#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "lib/cache/directory.hpp"

// Inspecting and shrinking a cache directory. Only files with the library's own names are touched.
namespace lazy::detail {

/// What an entry is for, or what is wrong with it.
struct entry_report {
    /// Empty if the entry is sound.
    std::string defect;
    std::string device_identity = {};
    std::string build_options = {};
    std::string source = {};
};

struct removal {
    std::int64_t files = 0;
    std::int64_t bytes = 0;
    std::int64_t bytes_left = 0;
};

entry_report inspect_entry(const cache_directory& directory, const std::string& name);

/// Removes abandoned temporary files, then the least recently used files until `limit` bytes are left.
removal evict(const cache_directory& directory, std::int64_t limit);
/// Removes the entries that have a defect, then evicts.
removal prune(const cache_directory& directory, std::int64_t limit);
removal clear(const cache_directory& directory);

/// Reads "4096", "500M", "2GiB" and the like; the units are powers of 1024.
std::optional<std::int64_t> parse_byte_count(std::string_view text);

}  // namespace lazy::detail
