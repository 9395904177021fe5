#include "lib/runtime/timed.hpp"

#include <new>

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

void log_writing(std::int64_t now, const origin* place) noexcept {
    const auto [start, nodes] = latest_row_end;
    if (now - start < slowest_writing * (nodes_made - nodes))
        log_work({{activity::engine, "write expressions", place, nullptr}, start, now - start, 0}, start, now - start,
                 {});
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
    const std::int64_t duration = profile_clock() - start;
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
