#include "lib/runtime/timed.hpp"

#include <sys/resource.h>

#include <algorithm>
#include <ctime>
#include <new>
#include <utility>

#include "lib/core/places.hpp"

namespace lazy::detail {
namespace {

thread_local constinit timed* innermost_timed = nullptr;
thread_local constinit int untimed_scopes = 0;

constexpr auto read_position = static_cast<std::size_t>(mistake::kind::read);

/// Making a node takes too little time to measure. So the time between two rows counts as that of writing expressions
/// if the thread has made one at least this often, in nanoseconds.
constexpr std::int64_t slowest_writing = 5000;

/// The time and `nodes_made` at the end of this thread's latest outermost row.
thread_local constinit std::pair<std::int64_t, std::uint32_t> latest_row_end{};

/// The system's account of a thread takes half a microsecond to read, and far longer in some sandboxes. So it is read
/// at most this often, and for at most one part in so many of the time.
constexpr std::int64_t least_usage_interval = 500'000;
constexpr std::int64_t usage_share = 200;
thread_local constinit std::int64_t quickest_usage_reading = 0;

std::int64_t usage_interval() noexcept { return std::max(least_usage_interval, usage_share * quickest_usage_reading); }

struct thread_usage {
    std::int64_t when = 0;
    std::int64_t running_time = 0;
    /// How often the thread has given up its core by itself.
    long sleeps = 0;
};
thread_local constinit thread_usage latest_usage;

thread_usage current_usage() noexcept {
    const std::int64_t start = profile_clock();
    timespec running{};
    rusage counts{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &running);
    getrusage(RUSAGE_THREAD, &counts);
    const std::int64_t now = profile_clock();
    // One that has cost the thread its core says nothing of the others.
    if (quickest_usage_reading == 0 || now - start < quickest_usage_reading)
        quickest_usage_reading = std::min(now - start, least_usage_interval / 2);
    return {now, running.tv_sec * 1'000'000'000 + running.tv_nsec, counts.ru_nvcsw};
}

/// The time since `start`, less that for which the thread was kept from its core, as a CPU's kernels keep it.
std::int64_t time_on_core(std::int64_t start, std::int64_t now) noexcept {
    if (now - start < usage_interval()) return now - start;
    const thread_usage before = std::exchange(latest_usage, current_usage());
    if (latest_usage.sleeps != before.sleeps) return now - start;
    return latest_usage.running_time - before.running_time - (start - before.when);
}

/// Reading the usage often costs a busy machine's thread its core, so it counts as part of the row.
std::int64_t end_of_outermost_row() noexcept {
    const std::int64_t now = profile_clock();
    if (now - latest_usage.when < usage_interval()) return now;
    latest_usage = current_usage();
    return latest_usage.when;
}

void log_writing(std::int64_t now, const origin* place) noexcept {
    const auto [start, nodes] = latest_row_end;
    const std::int64_t longest = slowest_writing * (nodes_made - nodes);
    if (longest == 0 || (now - start >= longest && time_on_core(start, now) >= longest)) return;
    log_work({{activity::engine, "write expressions", place, nullptr}, start, now - start, 0}, start, now - start, {});
}

}  // namespace

const origin* timed::place(const void* depth) noexcept {
    try {
        if (innermost_timed == nullptr) return calling_place(depth);
        const origin* const known = calling_origin();
        return known != nullptr ? known : innermost_timed->state_->note.place;
    } catch (const std::bad_alloc&) {
        return nullptr;
    }
}

const mistake* timed::read() noexcept {
    return innermost_timed != nullptr ? innermost_timed->state_->note.blamed[read_position] : nullptr;
}

void timed::begin(activity kind, const char* name, work_note note) noexcept {
    if (name == nullptr || untimed::is_active()) return;
    const std::int64_t start = profile_clock();
    if (note.place == nullptr) note.place = place(this);
    if (kind == activity::engine && note.blamed[read_position] == nullptr) note.blamed[read_position] = read();
    if (innermost_timed == nullptr) log_writing(start, note.place);
    state_ = {kind, name, note, innermost_timed, start, 0};
    innermost_timed = this;
}

void timed::end() noexcept {
    const auto& [kind, name, note, outer, start, inner_time] = *state_;
    const std::int64_t duration = (outer != nullptr ? profile_clock() : end_of_outermost_row()) - start;
    innermost_timed = outer;
    if (outer != nullptr) {
        outer->state_->inner_time += duration;
    } else {
        latest_row_end = {start + duration, nodes_made};
    }
    log_work({{kind, name, note.place, nullptr}, start, duration, note.bytes}, start, duration - inner_time,
             note.blamed);
}

untimed::untimed() noexcept { ++untimed_scopes; }
untimed::~untimed() { --untimed_scopes; }
bool untimed::is_active() noexcept { return untimed_scopes > 0; }

}  // namespace lazy::detail
