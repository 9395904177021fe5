#include "lib/runtime/process_life.hpp"

#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <thread>

#include <lazy_array/error.hpp>

#include "lib/core/interruption.hpp"
#include "lib/runtime/driver_thread.hpp"
#include "lib/runtime/queue.hpp"
#include "lib/runtime/timed_command.hpp"

namespace lazy::detail {
namespace {

/// How long an exit waits for abandoned work.
constexpr std::chrono::milliseconds grace{300};

std::atomic<bool> was_forked{false};

void finish_queues() {
    try {
        for (queue* each : queue::all()) each->finish();
    } catch (const error&) {  // NOLINT(bugprone-empty-catch): nobody is left to read the results
    }
    finish_timed_commands();
}

void finish_soon_or_leave(int status, void* /*unused*/) {
    static const auto deadline = std::chrono::steady_clock::now() + grace;
    try {
        const interruption_scope limited({[](bool /*unused*/) { return std::chrono::steady_clock::now() > deadline; }});
        for (; is_driver_thread_busy(); check_interruption()) std::this_thread::sleep_for(interruption_period);
        finish_queues();
    } catch (const interrupted&) {
        std::fflush(nullptr);
        std::quick_exit(status);
    }
}

}  // namespace

bool is_forked_child() noexcept { return was_forked.load(std::memory_order_relaxed); }

void refuse_forked_child() {
    if (is_forked_child()) {
        throw device_error(
            "OpenCL drivers do not survive fork: fork before the first use of lazy_array, or exec in the child");
    }
}

void note_driver_starting() {
    static std::once_flag noted;
    std::call_once(noted, [] { pthread_atfork(nullptr, nullptr, [] { was_forked = true; }); });
}

void note_driver_started() {
    note_driver_starting();
    static std::once_flag noted;
    // This runs before the driver's own destructors, which its threads must not outlast.
    std::call_once(noted, [] { std::atexit(finish_queues); });
}

void leave_abandoned_work_at_exit() {
    if (is_forked_child()) return;
    if (is_driver_thread_busy() || std::ranges::any_of(queue::all(), &queue::has_abandoned_work))
        on_exit(finish_soon_or_leave, nullptr);
}

}  // namespace lazy::detail
