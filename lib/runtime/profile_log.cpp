#include "lib/runtime/profile_log.hpp"

#include <pthread.h>

#include <algorithm>
#include <chrono>
#include <mutex>
#include <set>
#include <vector>

#include "lib/runtime/counters.hpp"

namespace lazy::detail {
namespace {

/// About 10 MB in memory, and twice that as a file.
constexpr std::size_t most_logged_events = 1 << 17;

struct log_list {
    std::mutex mutex;
    std::vector<profile_log*> open;
    std::set<mistake> mistakes;
};

log_list& the_logs() {
    static auto* const list = new log_list;
    return *list;
}

/// A child leaves the parent's work to the parent.
void close_logs_in_child() {
    log_list& logs = the_logs();
    for (profile_log* each : logs.open) each->end = profile_clock();
    logs.open.clear();
    open_profile_logs = 0;
    logs.mutex.unlock();
}

int thread_number() noexcept {
    static constinit std::atomic<int> threads{0};
    thread_local constinit int number = 0;
    return number != 0 ? number : number = ++threads;
}

}  // namespace

constinit std::atomic<int> open_profile_logs{0};

std::int64_t profile_clock() noexcept {
    return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

const mistake* intern_mistake(const mistake& wanted) {
    thread_local constinit const mistake* latest = nullptr;
    if (latest != nullptr && *latest == wanted) return latest;
    const std::lock_guard lock(the_logs().mutex);
    return latest = &*the_logs().mistakes.insert(wanted).first;
}

std::unique_ptr<profile_log> open_profile_log() {
    [[maybe_unused]] static const int watches_forks =
        pthread_atfork([] { the_logs().mutex.lock(); }, [] { the_logs().mutex.unlock(); }, close_logs_in_child);
    auto log = std::make_unique<profile_log>();
    log->thread = thread_number();
    const std::lock_guard lock(the_logs().mutex);
    log->start = profile_clock();
    the_logs().open.push_back(log.get());
    ++open_profile_logs;
    return log;
}

void close_profile_log(profile_log& log) noexcept {
    const std::lock_guard lock(the_logs().mutex);
    if (std::erase(the_logs().open, &log) == 0) return;
    log.end = profile_clock();
    --open_profile_logs;
}

bool is_open(const profile_log& log) noexcept {
    const std::lock_guard lock(the_logs().mutex);
    return log.end == 0;
}

profile_log copy_of(const profile_log& log, bool with_events) {
    const std::lock_guard lock(the_logs().mutex);
    return {log.start,
            log.end != 0 ? log.end : profile_clock(),
            log.thread,
            log.thread_time,
            log.work,
            log.mistakes,
            with_events ? log.events : std::deque<work_event>(),
            log.dropped_events};
}

void log_work(work_event event, std::int64_t asked, std::int64_t own_time, const blame& blamed) noexcept {
    if (event.lane == nullptr) event.thread = thread_number();
    event.bytes_in_use = counters.bytes_in_use.load(std::memory_order_relaxed);
    const std::lock_guard lock(the_logs().mutex);
    for (profile_log* log : the_logs().open) {
        if (asked < log->start) continue;
        try {
            profile_log::work_totals& totals = log->work[event.key];
            ++totals.calls;
            totals.untimed_calls += event.duration < 0 ? 1 : 0;
            totals.time += own_time;
            totals.bytes += event.bytes;
            if (event.thread == log->thread) log->thread_time += own_time;
            for (const mistake* each : blamed) {
                if (each != nullptr) log->mistakes[each].time += own_time;
            }
            log->events.push_back(event);
            if (log->events.size() <= most_logged_events) continue;
            log->events.pop_front();
        } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): the work itself has not failed
        }
        ++log->dropped_events;
    }
}

void log_mistake(const mistake* made) noexcept {
    const std::lock_guard lock(the_logs().mutex);
    try {
        for (profile_log* log : the_logs().open) ++log->mistakes[made].count;
    } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): as above
    }
}

}  // namespace lazy::detail
