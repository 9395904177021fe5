#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <unordered_map>

// What a profile collects. Times are in nanoseconds. Any thread may call these functions, under any lock.
namespace lazy::detail {

class hardware;
class queue;
struct origin;

/// How many logs are open.
extern constinit std::atomic<int> open_profile_logs;
inline bool is_profiling() noexcept { return open_profile_logs.load(std::memory_order_relaxed) != 0; }

std::int64_t profile_clock() noexcept;

enum class activity : std::uint8_t { kernel, host, transfer, wait, compile, engine, numpy };

/// Something in the user's program that may cost time needlessly.
struct mistake {
    enum class kind : std::uint8_t { read, float64, copy, loop };

    kind made;
    const origin* place;
    /// A phrase for the advice, which lasts until the process ends.
    const char* cause = "";

    friend auto operator<=>(const mistake&, const mistake&) = default;
};
/// The one lasting copy.
const mistake* intern_mistake(const mistake& wanted);
/// By kind, the mistakes that have some work's time at stake.
using blame = std::array<const mistake*, 4>;

/// What the time of a launch, or of other work, is put down to.
struct work_note {
    const origin* place = nullptr;
    std::int64_t bytes = 0;
    blame blamed = {};
};

struct work_key {
    activity kind;
    /// It lasts until the process ends.
    const char* name;
    const origin* place;
    /// Null for the host's work.
    hardware* device;

    friend bool operator==(const work_key&, const work_key&) = default;
    struct hash {
        std::size_t operator()(const work_key& key) const noexcept {
            return reinterpret_cast<std::size_t>(key.name) * 31 + reinterpret_cast<std::size_t>(key.place);
        }
    };
};

/// One stretch of work, on a thread or on a device.
struct work_event {
    work_key key;
    std::int64_t start;
    /// Negative if the queue does not time its commands.
    std::int64_t duration;
    std::int64_t bytes;
    /// Null on a thread.
    const queue* lane = nullptr;
    // `log_work` sets these two.
    int thread = 0;
    std::int64_t bytes_in_use = 0;
};

struct profile_log {
    struct work_totals {
        std::int64_t calls = 0;
        std::int64_t untimed_calls = 0;
        std::int64_t time = 0;
        std::int64_t bytes = 0;
    };
    struct mistake_totals {
        std::int64_t count = 0;
        std::int64_t time = 0;
    };

    std::int64_t start = 0;
    /// 0 while it is open.
    std::int64_t end = 0;
    /// The thread that has opened it, and that one's time in the rows.
    int thread = 0;
    std::int64_t thread_time = 0;
    std::unordered_map<work_key, work_totals, work_key::hash> work;
    std::unordered_map<const mistake*, mistake_totals> mistakes;
    /// The latest ones, and how many came before them.
    std::deque<work_event> events;
    std::int64_t dropped_events = 0;
};

/// A log that collects until it is closed, which must be before it is destroyed. Read it only through `copy_of`.
std::unique_ptr<profile_log> open_profile_log();
void close_profile_log(profile_log& log) noexcept;
bool is_open(const profile_log& log) noexcept;
/// The log as if it were closed now.
profile_log copy_of(const profile_log& log, bool with_events);

/// Adds to the logs that have been open since `asked`. The `own_time` leaves out any work inside this.
void log_work(work_event event, std::int64_t asked, std::int64_t own_time, const blame& blamed) noexcept;
/// Counts one more occurrence.
void log_mistake(const mistake* made) noexcept;

}  // namespace lazy::detail
