#include "lib/profile/whole_run.hpp"

#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <utility>

#include "lib/core/log.hpp"
#include "lib/core/settings.hpp"
#include "lib/profile/table.hpp"
#include "lib/profile/trace_file.hpp"

namespace lazy::detail {
namespace {

struct profiled_run {
    std::string path;
    pid_t process;
    std::unique_ptr<profile_log> log;
};

constinit profiled_run* the_run = nullptr;

/// The driver has started since this was registered, so its last commands have been logged, and it may be gone.
void report_run() {
    if (the_run == nullptr || the_run->process != getpid()) return;
    close_profile_log(*the_run->log);
    try {
        const report measured(copy_of(*the_run->log, true));
        // A process that only loads the library leaves the file to one that uses it.
        if (measured.log.work.empty()) return;
        std::fputs(table_of(measured).c_str(), stderr);
        save_trace(measured, the_run->path);
    } catch (const std::exception& failure) {
        log_line(std::string("LAZY_ARRAY_PROFILE: ") + failure.what());
    }
}

}  // namespace

bool start_profile_of_run() noexcept {
    const std::string_view path = setting("LAZY_ARRAY_PROFILE");
    if (path.empty()) return false;
    // The program may change its working directory.
    std::error_code failure;
    const std::string absolute = std::filesystem::absolute(path, failure);
    the_run = new profiled_run{failure ? std::string(path) : absolute, getpid(), open_profile_log()};
    std::atexit(report_run);
    return true;
}

void discard_profile_of_run() noexcept {
    if (the_run == nullptr) return;
    close_profile_log(*the_run->log);
    delete std::exchange(the_run, nullptr);
}

}  // namespace lazy::detail
