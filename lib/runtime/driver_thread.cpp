#include "lib/runtime/driver_thread.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <csignal>
#include <memory>
#include <mutex>
#include <system_error>
#include <utility>

#include <lazy_array/error.hpp>

#include "lib/core/blocked_signals.hpp"
#include "lib/core/interruption.hpp"
#include "lib/runtime/driver_room.hpp"
#include "lib/runtime/signal_handlers.hpp"

namespace lazy::detail {
namespace {

/// What Clang asks for itself.
constexpr std::size_t least_stack_bytes = std::size_t{8} << 20;
/// The longest that a driver's handler stays installed while the caller waits.
constexpr std::chrono::milliseconds reclaim_period{1};
/// After so many of those periods, the caller runs a job that its thread has not begun.
constexpr int rounds_to_begin = 200;

std::atomic<int> running_jobs{0};

/// Shared by the thread and its caller, either of which may be done with it first.
struct job_state {
    std::function<void()> work;
    std::atomic<bool> is_begun{false};
    std::exception_ptr failure;
    std::mutex mutex;
    std::condition_variable ended;
    bool is_done = false;
};

/// Does nothing if the other side has begun the job.
bool try_running(job_state& job) {
    if (job.is_begun.exchange(true)) return false;
    // LLVM gives the thread an alternate stack, which a sanitizer would take for its own and unmap.
    stack_t alternate_stack{};
    sigaltstack(nullptr, &alternate_stack);
    try {
        const handler_guard guard;
        std::exchange(job.work, nullptr)();
    } catch (...) {
        job.failure = std::current_exception();
    }
    sigaltstack(&alternate_stack, nullptr);
    --running_jobs;
    const std::lock_guard lock(job.mutex);
    job.is_done = true;
    job.ended.notify_one();
    return true;
}

void* run_job(void* owned) {
    const std::unique_ptr<std::shared_ptr<job_state>> state(static_cast<std::shared_ptr<job_state>*>(owned));
    // This waits for the dynamic loader's lock, which drivers need. A plugin that makes an array while it is being
    // loaded holds that lock, so that only its own thread can do the job.
    Dl_info symbol;
    dladdr(&running_jobs, &symbol);
    try_running(**state);
    return nullptr;
}

pthread_t start(const std::shared_ptr<job_state>& job) {
    auto owned = std::make_unique<std::shared_ptr<job_state>>(job);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, std::max(default_stack_bytes(), least_stack_bytes));
    const blocked_signals inherited;
    pthread_t thread{};
    ++running_jobs;
    const int failure = pthread_create(&thread, &attributes, run_job, owned.get());
    pthread_attr_destroy(&attributes);
    if (failure != 0) {
        --running_jobs;
        throw out_of_memory(fmt::format("cannot start a thread for the OpenCL driver: {}; raise ulimit -v or ulimit -u",
                                        std::generic_category().message(failure)));
    }
    [[maybe_unused]] const auto* owned_by_thread = owned.release();
    return thread;
}

bool ends_soon(job_state& job) {
    // In a program with one thread, a signal thus waits until its own handler is back.
    const blocked_signals held_back;
    std::unique_lock lock(job.mutex);
    if (job.ended.wait_for(lock, reclaim_period, [&] { return job.is_done; })) return true;
    lock.unlock();
    reclaim_handlers();
    return false;
}

}  // namespace

void run_on_driver_thread(std::function<void()> job, const std::function<void()>& while_waiting) {
    const auto state = std::make_shared<job_state>();
    state->work = std::move(job);
    const pthread_t thread = start(state);
    bool is_run_here = false;
    try {
        for (int round = 1; !ends_soon(*state); ++round) {
            if (round == rounds_to_begin && !state->is_begun) {
                const blocked_signals inherited;
                is_run_here = try_running(*state);
            }
            if (while_waiting) while_waiting();
            if (!is_run_here && round % (interruption_period / reclaim_period) == 0) check_interruption();
        }
    } catch (const interrupted&) {
        pthread_detach(thread);
        throw;
    }
    // The next job then takes over this one's stack and heap.
    is_run_here ? pthread_detach(thread) : pthread_join(thread, nullptr);
    if (state->failure) std::rethrow_exception(state->failure);
}

bool is_driver_thread_busy() noexcept { return running_jobs > 0; }

}  // namespace lazy::detail
