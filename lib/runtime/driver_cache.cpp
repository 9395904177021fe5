#include "lib/runtime/driver_cache.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>

#include "lib/core/log.hpp"

namespace lazy::detail {
namespace {

namespace fs = std::filesystem;

constexpr const char* setting_name = "POCL_CACHE_DIR";

std::string variable(const char* name) {
    const char* value = std::getenv(name);
    return value != nullptr ? value : "";
}

fs::path directory_of_pocl() {
    if (std::getenv(setting_name) != nullptr) return variable(setting_name);
    if (const std::string base = variable("XDG_CACHE_HOME"); !base.empty()) return base + "/pocl/kcache";
    const std::string home = variable("HOME");
    return home.empty() ? "/tmp/pocl/kcache" : home + "/.cache/pocl/kcache";
}

/// A new directory in `parent` that only this user can enter; empty if none can be made.
std::string private_directory_in(const fs::path& parent) {
    std::string path = parent / "lazy_array_pocl_XXXXXX";
    return parent.empty() || mkdtemp(path.data()) == nullptr ? "" : path;
}

/// Permissions do not tell, for root or on a full disk, so this tries it where PoCL would start making directories.
bool can_write_under(const fs::path& wanted) {
    std::error_code ignored;
    fs::path path = fs::absolute(wanted, ignored);
    while (path.has_relative_path() && !fs::exists(fs::symlink_status(path, ignored))) path = path.parent_path();
    const std::string probe = private_directory_in(path);
    return !probe.empty() && rmdir(probe.c_str()) == 0;
}

void remove_at_exit(const std::string& path) {
    static const auto* const directory = new std::string(path);
    static const pid_t owner = getpid();
    std::atexit([] {
        std::error_code ignored;
        if (getpid() == owner) fs::remove_all(*directory, ignored);
    });
}

}  // namespace

driver_cache_scope::driver_cache_scope() {
    const fs::path usual = directory_of_pocl();
    if (can_write_under(usual)) return;
    for (const std::string& parent :
         {variable("TMPDIR"), std::string("/tmp"), variable("XDG_RUNTIME_DIR"), std::string("/dev/shm")}) {
        const std::string path = private_directory_in(parent);
        if (path.empty()) continue;
        if (log_enabled()) log_line(fmt::format("cannot write to {}; PoCL gets {} instead", usual.string(), path));
        if (std::getenv(setting_name) != nullptr) outer_ = variable(setting_name);
        is_replaced_ = setenv(setting_name, path.c_str(), 1) == 0;
        remove_at_exit(path);
        return;
    }
}

driver_cache_scope::~driver_cache_scope() {
    if (is_replaced_) static_cast<void>(outer_ ? setenv(setting_name, outer_->c_str(), 1) : unsetenv(setting_name));
}

}  // namespace lazy::detail
