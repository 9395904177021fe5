#pragma once

#include <optional>

#include "lib/runtime/profile_log.hpp"

namespace lazy::detail {

/// Puts this thread's time while it lives into a row of the profile, apart from that of others inside it. Without a
/// profile, or without a name, it does nothing. Its name lasts until the process ends.
class timed {
public:
    timed(activity kind, const char* name, std::int64_t bytes = 0) noexcept {
        if (is_profiling()) begin(kind, name, {.bytes = bytes});
    }
    /// For a caller that knows of a profile. A note without a place gets that of the call.
    timed(activity kind, const char* name, const work_note& note) noexcept { begin(kind, name, note); }
    timed(const timed&) = delete;
    timed& operator=(const timed&) = delete;
    ~timed() {
        if (state_) end();
    }

    /// The place of the call that this thread is in. `depth` is as for `calling_place`.
    static const origin* place(const void* depth) noexcept;
    /// The read that this thread's evaluation is for, or null.
    static const mistake* read() noexcept;

private:
    struct state {
        activity kind;
        const char* name;
        work_note note;
        timed* outer;
        std::int64_t start;
        std::int64_t inner_time;
    };

    void begin(activity kind, const char* name, work_note note) noexcept;
    void end() noexcept;

    std::optional<state> state_;
};

/// While it lives, this thread's work gets no rows, since it is part of a row on another thread.
class untimed {
public:
    untimed() noexcept;
    untimed(const untimed&) = delete;
    untimed& operator=(const untimed&) = delete;
    ~untimed();

    static bool is_active() noexcept;
};

}  // namespace lazy::detail
