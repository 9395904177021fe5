#include "lib/runtime/timed_command.hpp"

#include <algorithm>
#include <mutex>
#include <optional>
#include <unordered_map>

#include <lazy_array/error.hpp>

#include "lib/core/places.hpp"
#include "lib/runtime/bandwidth.hpp"
#include "lib/runtime/command_samples.hpp"
#include "lib/runtime/opencl.hpp"
#include "lib/runtime/timed.hpp"

// OpenCL 1.1 has dropped this from its headers. The loaders and NVIDIA's driver keep it.
extern "C" cl_int clSetCommandQueueProperty(cl_command_queue, cl_command_queue_properties, cl_bool,
                                            cl_command_queue_properties*);

namespace lazy::detail {
namespace {

/// A queue's finished commands are looked for once in so many.
constexpr std::size_t commands_between_looks = 32;

thread_local constinit noted_launches* innermost_notes = nullptr;

struct awaited_command {
    /// Null if its time is taken from its sample.
    cl::Event first;
    /// Null if there is only one.
    cl::Event last;
    work_key key;
    work_note note;
    std::int64_t asked;
    std::shared_ptr<command_sample> sample;

    const cl::Event& ending() const { return last.get() != nullptr ? last : first; }
};

struct timed_queue {
    /// Oldest first. The queue's own bound on its backlog bounds them.
    std::deque<awaited_command> commands;
    std::size_t added = 0;
    /// When the latest logged one ended.
    std::int64_t busy_until = 0;
    std::unordered_map<command_class, std::shared_ptr<command_sample>, command_class::hash> samples;
    /// How many need the queue's timing to be on.
    int timing_users = 0;
};

struct timed_queues {
    std::mutex mutex;
    std::map<queue*, timed_queue> queues;
    std::atomic<bool> is_driver_gone{false};
};

timed_queues& the_timed_queues() {
    static auto* const instance = new timed_queues;
    return *instance;
}

bool may_ask_driver() { return !is_forked_child() && !the_timed_queues().is_driver_gone; }

/// Nothing for a command that has failed, or on a queue that was made without profiling.
std::optional<std::int64_t> time_of(const cl::Event& event, cl_profiling_info moment) {
    cl_ulong time = 0;
    if (clGetEventProfilingInfo(event.get(), moment, sizeof time, &time, nullptr) != CL_SUCCESS) return std::nullopt;
    return static_cast<std::int64_t>(time);
}

/// `change` is 1 before a command is queued with an event or that is read, and -1 afterwards.
void use_timing(queue& lane, timed_queue& state, int change) {
    const bool was_on = state.timing_users > 0;
    state.timing_users += change;
    if (was_on == (state.timing_users > 0) || !lane.open().switches_timing) return;
    clSetCommandQueueProperty(lane.open().commands.get(), CL_QUEUE_PROFILING_ENABLE, !was_on, nullptr);
}

void read_times(queue& lane, timed_queue& state, const awaited_command& command, work_event& event) {
    use_timing(lane, state, 1);
    const auto queued = time_of(command.first, CL_PROFILING_COMMAND_QUEUED);
    const auto start = time_of(command.first, CL_PROFILING_COMMAND_START);
    const auto end = time_of(command.ending(), CL_PROFILING_COMMAND_END);
    use_timing(lane, state, -1);
    if (!queued || !start || !end || *start == 0 || *start > *end) return;
    // The device has a clock of its own. The moment of queuing is the one that is known on both.
    event.start += std::max<std::int64_t>(*start - *queued, 0);
    event.duration = *end - *start;
    if (command.sample) command.sample->note(event.duration);
}

void log_command(queue& lane, timed_queue& state, const awaited_command& command) {
    work_event event{command.key, command.asked, -1, command.note.bytes, &lane};
    if (command.first.get() != nullptr) {
        read_times(lane, state, command, event);
    } else {
        event.duration = command.sample->duration();
    }
    if (event.duration >= 0) {
        event.start = std::max(event.start, state.busy_until);
        state.busy_until = event.start + event.duration;
    }
    log_work(event, command.asked, std::max<std::int64_t>(event.duration, 0), command.note.blamed);
}

void log_finished_commands(queue& lane, timed_queue& state) {
    for (auto& commands = state.commands; !commands.empty(); commands.pop_front()) {
        cl_int status = CL_COMPLETE;
        if (const cl::Event& ending = commands.front().ending(); ending.get() != nullptr)
            ending.getInfo(CL_EVENT_COMMAND_EXECUTION_STATUS, &status);
        if (status > CL_COMPLETE) return;
        log_command(lane, state, commands.front());
    }
}

std::shared_ptr<command_sample> sample_of(queue& lane, timed_queue& state, const command_class& alike) {
    std::shared_ptr<command_sample>& sample = state.samples[alike];
    if (!sample) {
        sample = std::make_shared<command_sample>();
    } else if (!sample->is_known()) {
        log_finished_commands(lane, state);
    }
    return sample;
}

}  // namespace

noted_launches::noted_launches(const work_note& note) noexcept
    : note_(note), outer_(std::exchange(innermost_notes, this)) {}

noted_launches::~noted_launches() { innermost_notes = outer_; }

work_note noted_launches::join(std::span<const work_note> notes) {
    work_note joined;
    std::vector<const origin*> places;
    for (const work_note& each : notes) {
        joined.bytes += each.bytes;
        if (std::ranges::find(places, each.place) == places.end()) places.push_back(each.place);
    }
    joined.place = joined_place(std::move(places));
    // The launch's time cannot be shared out, so it is at stake only for a mistake in all of its parts.
    for (std::size_t i = 0; i < joined.blamed.size() && !notes.empty(); ++i) {
        const auto is_same = [&](const work_note& each) { return each.blamed[i] == notes[0].blamed[i]; };
        if (std::ranges::all_of(notes, is_same)) joined.blamed[i] = notes[0].blamed[i];
    }
    return joined;
}

work_note noted_launches::take() noexcept {
    work_note note;
    if (innermost_notes != nullptr) {
        note = innermost_notes->note_;
        innermost_notes->note_.bytes = 0;
    }
    if (note.place == nullptr) note.place = timed::place(&note);
    return note;
}

void noted_launches::blame_on_loop(const char* cause) {
    if (innermost_notes == nullptr) return;
    work_note& note = innermost_notes->note_;
    if (note.place == nullptr) note.place = timed::place(&note);
    const mistake* const made = cause != nullptr ? intern_mistake({mistake::kind::loop, note.place, cause}) : nullptr;
    note.blamed[static_cast<std::size_t>(mistake::kind::loop)] = made;
    if (made != nullptr) log_mistake(made);
}

void timed_command::begin(queue& target, activity kind, const char* name, std::int64_t bytes,
                          std::optional<group_count> groups) noexcept try {
    if (untimed::is_active()) return;
    target.open();
    kind_ = kind;
    name_ = name;
    note_ = kind == activity::kernel ? noted_launches::take() : work_note{timed::place(this), bytes};
    const std::lock_guard lock(the_timed_queues().mutex);
    timed_queue& state = the_timed_queues().queues[&target];
    if (groups && target.device().traits().gpu_schedule) {
        const work_key row{kind, name, note_.place, nullptr};
        sample_ = sample_of(target, state, {row, note_.bytes, static_cast<std::int64_t>(*groups)});
    }
    wants_event_ = !sample_ || !sample_->skips_next();
    if (wants_event_) use_timing(target, state, 1);
    target_ = &target;
    asked_ = profile_clock();
} catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the command goes without a row, or fails by itself
}

cl_event* timed_command::next_event() noexcept {
    if (first_ == nullptr) return &first_;
    if (last_ != nullptr) clReleaseEvent(std::exchange(last_, nullptr));
    return &last_;
}

void timed_command::share(cl_event made) noexcept {
    if (wants_event_ && made != nullptr && clRetainEvent(made) == CL_SUCCESS) *next_event() = made;
}

void timed_command::end() noexcept {
    const work_key row{kind_, name_, note_.place, &target_->device()};
    awaited_command command{cl::Event(first_), cl::Event(last_), row, note_, asked_, std::move(sample_)};
    const std::lock_guard lock(the_timed_queues().mutex);
    timed_queue& state = the_timed_queues().queues.find(target_)->second;
    if (wants_event_) use_timing(*target_, state, -1);
    if (wants_event_ && first_ == nullptr) return;
    try {
        state.commands.push_back(std::move(command));
        if (++state.added % commands_between_looks == 0) log_finished_commands(*target_, state);
    } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): the command itself has not failed
    }
}

void collect_timed_commands() {
    if (!may_ask_driver()) return;
    release_all_launches();
    timed_queues& all = the_timed_queues();
    std::vector<queue*> lanes;
    {
        const std::lock_guard lock(all.mutex);
        for (const auto& [lane, state] : all.queues) {
            if (state.added > 0) lanes.push_back(lane);
        }
    }
    // Unlike `finish`, this leaves the queue seeming as busy as it was, so that later work goes where it would have.
    for (queue* lane : lanes) {
        try {
            const timed waiting(activity::wait, "for the profile");
            const cl::CommandQueue& commands = lane->open().commands;
            cl::Event marker;
            check_status(commands.enqueueMarkerWithWaitList(nullptr, &marker), "marking the queue");
            check_status(commands.flush(), "starting queued work");
            wait_for_event(lane->device(), marker.get());
        } catch (const error&) {  // NOLINT(bugprone-empty-catch): the queue's next use meets the failure again
        }
        const std::lock_guard lock(all.mutex);
        log_finished_commands(*lane, all.queues[lane]);
    }
}

void drop_timed_commands() noexcept {
    if (!may_ask_driver()) return;
    const std::lock_guard lock(the_timed_queues().mutex);
    if (is_profiling()) return;
    for (auto& [lane, state] : the_timed_queues().queues) {
        state.commands.clear();
        state.samples.clear();
        state.added = 0;
    }
}

void finish_timed_commands() noexcept {
    if (is_profiling() && may_ask_driver()) {
        try {
            collect_timed_commands();
            for (queue* each : queue::all()) {
                if (each->is_open() && !each->device().traits().is_cpu) bandwidth_of(&each->device());
            }
        } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the profile does without
        }
    }
    the_timed_queues().is_driver_gone = true;
    stop_measuring_devices();
}

}  // namespace lazy::detail
