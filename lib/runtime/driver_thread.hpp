#pragma once

#include <functional>

namespace lazy::detail {

/// Runs a job that starts a driver or compiles, on a new thread, and waits for it; throws what it throws. The program
/// keeps its signal handlers, and the calling thread its mask and alternate stack. The driver's threads, and the
/// programs that it runs, get no signals. If the wait is `interrupted` the job goes on, so it must own what it uses.
void run_on_driver_thread(std::function<void()> job, const std::function<void()>& while_waiting = {});

/// Whether any job is running.
bool is_driver_thread_busy() noexcept;

}  // namespace lazy::detail
