#include "lib/runtime/compile_progress.hpp"

#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <mutex>

#include "lib/core/log.hpp"

namespace lazy::detail {
namespace {

using progress_clock = std::chrono::steady_clock;

constexpr std::chrono::seconds silence{1};
/// Waits that are further apart count afresh.
constexpr std::chrono::milliseconds longest_gap{500};

struct waits_in_a_row {
    std::mutex mutex;
    progress_clock::time_point start, latest_end;
    int running = 0;
    int begun = 0;
    /// The count that the terminal shows, or 0.
    int shown = 0;
} waits;

}  // namespace

compile_progress::compile_progress() : has_terminal_(isatty(STDERR_FILENO) != 0 && !log_enabled()) {
    const std::lock_guard lock(waits.mutex);
    if (waits.running++ == 0 && progress_clock::now() - waits.latest_end > longest_gap) {
        waits.start = progress_clock::now();
        waits.begun = 0;
    }
    ++waits.begun;
}

compile_progress::~compile_progress() {
    const std::lock_guard lock(waits.mutex);
    waits.latest_end = progress_clock::now();
    if (--waits.running > 0 || waits.shown == 0) return;
    waits.shown = 0;
    std::fputs("\r\x1b[K", stderr);
}

void compile_progress::show() const {
    if (!has_terminal_) return;
    const std::lock_guard lock(waits.mutex);
    if (waits.shown == waits.begun || progress_clock::now() - waits.start < silence) return;
    waits.shown = waits.begun;
    std::fprintf(stderr, "\rlazy_array: compiling kernel %d; later runs take it from the cache", waits.shown);
}

}  // namespace lazy::detail
