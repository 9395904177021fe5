#pragma once

#include <memory>
#include <optional>
#include <span>

#include "lib/runtime/profile_log.hpp"

struct _cl_event;  // NOLINT(bugprone-reserved-identifier): OpenCL's own name

// The device's time, from the events of its commands. Nothing here waits, unless it says so.
namespace lazy::detail {

/// While it lives, this thread's launches are put down to its note. Only the first counts the bytes.
class noted_launches {
public:
    explicit noted_launches(const work_note& note) noexcept;
    noted_launches(const noted_launches&) = delete;
    noted_launches& operator=(const noted_launches&) = delete;
    ~noted_launches();

    /// For a rolled kernel: one note that stands for all of these.
    static work_note join(std::span<const work_note> notes);
    /// The note for the next launch. Without one, it has the place of the call.
    static work_note take() noexcept;
    /// Counts the next launch as one that is not rolled, unless the cause is null.
    static void blame_on_loop(const char* cause);

private:
    work_note note_;
    noted_launches* outer_;
};

class command_sample;
enum class group_count : std::int64_t {};

/// Puts the command that is queued while it lives into a row of the profile. Without a profile it does nothing. Its
/// name lasts until the process ends.
class timed_command {
public:
    /// For a launch whose time follows from its size,
    timed_command(queue& target, const char* name, group_count groups) noexcept {
        if (is_profiling()) begin(target, activity::kernel, name, 0, groups);
    }
    /// for any other launch,
    timed_command(queue& target, const char* name) noexcept {
        if (is_profiling()) begin(target, activity::kernel, name, 0, std::nullopt);
    }
    /// and for a copy.
    timed_command(queue& target, const char* name, std::size_t bytes) noexcept {
        if (is_profiling()) begin(target, activity::transfer, name, static_cast<std::int64_t>(bytes), group_count{});
    }
    timed_command(const timed_command&) = delete;
    timed_command& operator=(const timed_command&) = delete;
    ~timed_command() {
        if (target_ != nullptr) end();
    }

    /// The last argument of an OpenCL call. If there are several calls, the time runs from the first to the last.
    _cl_event** event() noexcept { return wants_event_ ? next_event() : nullptr; }
    /// For a call whose event the caller needs too. It may be null.
    void share(_cl_event* made) noexcept;

private:
    void begin(queue& target, activity kind, const char* name, std::int64_t bytes,
               std::optional<group_count> groups) noexcept;
    _cl_event** next_event() noexcept;
    void end() noexcept;

    queue* target_ = nullptr;
    activity kind_ = activity::kernel;
    const char* name_ = nullptr;
    work_note note_;
    std::int64_t asked_ = 0;
    /// Null if each command of this kind is timed.
    std::shared_ptr<command_sample> sample_;
    bool wants_event_ = false;
    _cl_event* first_ = nullptr;
    _cl_event* last_ = nullptr;
};

/// Starts the launches that are held, waits for the timed commands so far, and logs them. It may be `interrupted`.
void collect_timed_commands();
/// Lets go of the commands that no profile is left to ask about.
void drop_timed_commands() noexcept;
/// The last use of the driver for a profile, before the process exits.
void finish_timed_commands() noexcept;

}  // namespace lazy::detail
