#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "lib/cache/store.hpp"

// The names and the contents of the files in a cache directory. docs/cache.md gives the format.
namespace lazy::detail {

inline constexpr std::uint64_t entry_format_version = 1;
/// A larger file is not read.
inline constexpr std::int64_t max_entry_bytes = std::int64_t{256} << 20;

enum class cache_file_kind { entry, temporary, failed_source, foreign };

std::string entry_name(const cache_key& key);
std::string failed_source_name(std::string_view source);
/// A fresh name under which to write the file that will be called `name`.
std::string temporary_name(std::string_view name);
/// Which of the three functions above made this name, if any.
cache_file_kind kind_of_cache_file(std::string_view name);

/// An entry's parts, as views of the file's bytes.
struct cache_entry {
    /// What is wrong with it; empty if it is sound.
    std::string_view defect;
    cache_key key = {};
    std::string_view binary = {};
};

std::string encode_entry(const cache_key& key, std::span<const unsigned char> binary);
cache_entry decode_entry(std::string_view bytes) noexcept;

}  // namespace lazy::detail
