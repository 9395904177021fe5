#include <algorithm>
#include <filesystem>
#include <mutex>

#include <fmt/format.h>
#include <lazy_array/error.hpp>
#include <lazy_array/settings.hpp>

#include "lib/cache/maintenance.hpp"
#include "lib/core/log.hpp"
#include "lib/core/settings.hpp"

namespace lazy {
namespace {

constexpr std::int64_t default_limit = std::int64_t{1} << 30;

/// Fixes a relative path now, so that the cache stays put when the program changes directory.
std::string anchored(const std::string& path) {
    std::error_code ignored;
    return path.empty() ? path : std::filesystem::absolute(path, ignored).string();
}

std::string default_directory() {
    if (const std::string chosen(detail::setting("LAZY_ARRAY_CACHE_DIR")); !chosen.empty()) return anchored(chosen);
    if (const std::string base(detail::setting("XDG_CACHE_HOME")); base.starts_with('/')) return base + "/lazy_array";
    const std::string home(detail::setting("HOME"));
    return home.empty() ? home : anchored(home + "/.cache/lazy_array");
}

std::vector<std::string> default_read_only_directories() {
    const std::string list(detail::setting("LAZY_ARRAY_READ_ONLY_CACHE_DIRS"));
    std::vector<std::string> paths;
    for (std::size_t start = 0; start < list.size();) {
        const std::size_t end = std::min(list.find(':', start), list.size());
        if (end > start) paths.push_back(anchored(list.substr(start, end - start)));
        start = end + 1;
    }
    return paths;
}

std::int64_t limit_from_environment() {
    const std::string text(detail::setting("LAZY_ARRAY_CACHE_LIMIT"));
    if (const auto bytes = detail::parse_byte_count(text)) return *bytes;
    if (!text.empty()) {
        detail::log_line(fmt::format("LAZY_ARRAY_CACHE_LIMIT is \"{}\", not a size such as 500M; using 1G", text));
    }
    return default_limit;
}

struct cache_settings {
    std::mutex lock;
    std::string directory = default_directory();
    std::vector<std::string> read_only_directories = default_read_only_directories();
    std::int64_t limit = limit_from_environment();
};

/// Never destroyed, because kernels are still saved while the program exits.
cache_settings& settings() {
    static auto* const instance = new cache_settings;
    return *instance;
}

}  // namespace

std::string cache_dir() {
    const std::lock_guard guard(settings().lock);
    return settings().directory;
}

void set_cache_dir(const std::string& path) {
    const std::lock_guard guard(settings().lock);
    settings().directory = anchored(path);
}

std::vector<std::string> read_only_cache_dirs() {
    const std::lock_guard guard(settings().lock);
    return settings().read_only_directories;
}

void set_read_only_cache_dirs(std::vector<std::string> paths) {
    std::erase(paths, "");
    for (std::string& path : paths) path = anchored(path);
    const std::lock_guard guard(settings().lock);
    settings().read_only_directories = std::move(paths);
}

std::int64_t cache_limit() {
    const std::lock_guard guard(settings().lock);
    return settings().limit;
}

void set_cache_limit(std::int64_t bytes) {
    if (bytes < 0) throw value_error(fmt::format("set_cache_limit: {} is negative", bytes));
    const std::lock_guard guard(settings().lock);
    settings().limit = bytes;
}

}  // namespace lazy
