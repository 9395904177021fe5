#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include <lazy_array/settings.hpp>

#include "lib/cache/entry.hpp"
#include "tests/support/process.hpp"

namespace lazy::test {

/// Points the kernel cache at a folder that does not exist yet, and puts the settings back afterwards.
struct temporary_cache {
    temporary_cache() { set_cache_dir(folder); }
    temporary_cache(const temporary_cache&) = delete;
    temporary_cache& operator=(const temporary_cache&) = delete;
    ~temporary_cache() {
        set_cache_dir(outer_directory);
        set_cache_limit(outer_limit);
        set_read_only_cache_dirs(outer_read_only);
    }

    std::filesystem::path path_of(const detail::cache_key& key) const { return folder / detail::entry_name(key); }
    environment for_child() const { return {{"LAZY_ARRAY_CACHE_DIR", folder}}; }

    scratch_directory scratch;
    std::filesystem::path folder = scratch / "parent" / "cache";
    std::string outer_directory = cache_dir();
    std::int64_t outer_limit = cache_limit();
    std::vector<std::string> outer_read_only = read_only_cache_dirs();
};

inline std::ptrdiff_t file_count(const std::filesystem::path& folder) {
    return std::distance(std::filesystem::directory_iterator(folder), std::filesystem::directory_iterator());
}

}  // namespace lazy::test
