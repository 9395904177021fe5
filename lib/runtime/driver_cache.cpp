#include "lib/runtime/driver_cache.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <filesystem>

#include "lib/core/log.hpp"
#include "lib/core/settings.hpp"

namespace lazy::detail {
namespace {

namespace fs = std::filesystem;

constexpr const char* setting_name = "POCL_CACHE_DIR";

fs::path directory_of_pocl() {
    if (has_setting(setting_name)) return setting(setting_name);
    if (const std::string base(setting("XDG_CACHE_HOME")); !base.empty()) return base + "/pocl/kcache";
    const std::string home(setting("HOME"));
    return home.empty() ? "/tmp/pocl/kcache" : home + "/.cache/pocl/kcache";
}

/// A new directory in `parent` that only this user can enter; empty if none can be made.
std::string private_directory_in(const fs::path& parent) {
    std::string path = parent / "lazy_array_pocl_XXXXXX";
    return parent.empty() || mkdtemp(path.data()) == nullptr ? "" : path;
}

/// Permissions do not tell, for root or on a full disk, so this tries it where PoCL would start making directories.
bool can_write_under(const fs::path& wanted, std::size_t bytes) {
    std::error_code ignored;
    fs::path path = fs::absolute(wanted, ignored);
    while (path.has_relative_path() && !fs::exists(fs::symlink_status(path, ignored))) path = path.parent_path();
    const std::string probe = private_directory_in(path);
    return !probe.empty() && rmdir(probe.c_str()) == 0 && (bytes == 0 || !try_writing(path, bytes));
}

void remove_at_exit(const std::string& path) {
    static const auto* const directory = new std::string(path);
    static const pid_t owner = getpid();
    const auto remove = [] {
        std::error_code ignored;
        if (getpid() == owner) fs::remove_all(*directory, ignored);
    };
    std::atexit(remove);
    std::at_quick_exit(remove);
}

/// A private directory for PoCL if it needs one, preferring one with room to compile; else empty.
std::string substitute_for(const fs::path& usual) {
    for (const std::size_t bytes : {2 * compiler_file_bytes, std::size_t{0}}) {
        if (can_write_under(usual, bytes)) break;
        for (const std::string_view parent :
             std::array<std::string_view, 4>{setting("TMPDIR"), "/tmp", setting("XDG_RUNTIME_DIR"), "/dev/shm"}) {
            if (parent.empty() || !can_write_under(parent, bytes)) continue;
            if (std::string path = private_directory_in(parent); !path.empty()) return path;
        }
    }
    return {};
}

}  // namespace

const std::string& driver_cache_directory() {
    // PoCL too reads the setting only once.
    static const auto* const directory = new std::string(directory_of_pocl());
    return *directory;
}

std::error_code try_writing(const std::string& directory, std::size_t bytes) {
    std::error_code ignored;
    fs::create_directories(directory, ignored);
    std::string path = directory + "/lazy_array_probe_XXXXXX";
    const int probe = mkostemp(path.data(), O_CLOEXEC);
    if (probe < 0) return {errno, std::generic_category()};
    unlink(path.c_str());
    const int failure = posix_fallocate(probe, 0, static_cast<off_t>(bytes));
    close(probe);
    return {failure, std::generic_category()};
}

driver_cache_scope::driver_cache_scope() {
    const fs::path usual = directory_of_pocl();
    if (const std::string path = substitute_for(usual); !path.empty()) {
        if (log_enabled()) log_line(fmt::format("cannot write to {}; PoCL gets {} instead", usual.string(), path));
        if (has_setting(setting_name)) outer_ = setting(setting_name);
        is_replaced_ = setenv(setting_name, path.c_str(), 1) == 0;
        remove_at_exit(path);
    }
    driver_cache_directory();
}

driver_cache_scope::~driver_cache_scope() {
    if (is_replaced_) static_cast<void>(outer_ ? setenv(setting_name, outer_->c_str(), 1) : unsetenv(setting_name));
}

}  // namespace lazy::detail
