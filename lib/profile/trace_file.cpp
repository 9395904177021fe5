// A trace has one event on each line, which starts with its rank. So a rank can keep the others' without parsing them.
#include "lib/profile/trace_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <nlohmann/json.hpp>
#include <set>
#include <system_error>

#include <lazy_array/error.hpp>

#include "lib/core/file.hpp"
#include "lib/profile/ranks.hpp"
#include "lib/runtime/hardware.hpp"

namespace lazy::detail {
namespace {

constexpr std::string_view event_start = "{\"pid\":";
/// Tracks of queues come after those of threads.
constexpr int first_queue_track = 1'000'000;

/// A file's name need not be UTF-8.
std::string json_string(std::string_view text) {
    return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::string microseconds_text(std::int64_t nanoseconds) {
    return fmt::format("{}.{:03}", nanoseconds / 1000, nanoseconds % 1000);
}

/// Ranks share the time of day. One process counts from the start of its profile.
std::int64_t clock_offset(const profile_log& log, job_rank own) {
    if (own.ranks == 1) return -log.start;
    return std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count() - profile_clock();
}

class event_writer {
public:
    event_writer(const report& measured, job_rank own)
        : measured_(measured), own_(own), offset_(clock_offset(measured.log, own)) {}

    std::string lines() && {
        const std::int64_t dropped = measured_.log.dropped_events;
        name_track("process_name", 0, own_.ranks > 1 ? fmt::format("rank {}", own_.rank) : "lazy_array");
        if (dropped > 0) {
            add(0, fmt::format(R"("ph":"M","name":"process_labels","args":{{"labels":"without the first {} events"}})",
                               dropped));
        }
        for (const work_event& event : measured_.log.events) {
            add_work(event);
            if (event.lane == nullptr) add_memory(event);
        }
        return std::move(text_);
    }

private:
    void add(int track, std::string_view fields) {
        fmt::format_to(std::back_inserter(text_), "{}{},\"tid\":{},{}}},\n", event_start, own_.rank, track, fields);
    }

    void name_track(std::string_view kind, int track, std::string_view name) {
        add(track, fmt::format(R"("ph":"M","name":"{}","args":{{"name":{}}})", kind, json_string(name)));
    }

    int track_of(const work_event& event) {
        if (event.lane == nullptr) {
            const bool is_calling = event.thread == measured_.log.thread;
            if (threads_.insert(event.thread).second)
                name_track("thread_name", event.thread, is_calling ? "calling thread" : "thread");
            return event.thread;
        }
        const auto [entry, is_new] = queues_.try_emplace(event.lane, first_queue_track + std::ssize(queues_));
        if (is_new) name_track("thread_name", entry->second, "queue on " + event.key.device->name);
        return entry->second;
    }

    void add_work(const work_event& event) {
        std::string& fields = described_[event.key];
        if (fields.empty()) {
            const place_text& place = measured_.places.at(event.key.place);
            fields = fmt::format(R"("cat":"{}","name":{},"args":{{"label":{},"lines":{})", name_of(event.key.kind),
                                 json_string(event.key.name), json_string(place.labels), json_string(place.lines));
        }
        add(track_of(event),
            fmt::format(R"("ph":"X","ts":{},"dur":{},{},"bytes":{}}})", microseconds_text(event.start + offset_),
                        microseconds_text(std::max<std::int64_t>(event.duration, 0)), fields, event.bytes));
    }

    void add_memory(const work_event& event) {
        if (std::exchange(bytes_in_use_, event.bytes_in_use) == event.bytes_in_use) return;
        add(0, fmt::format(R"("ph":"C","ts":{},"name":"memory","args":{{"bytes in use":{}}})",
                           microseconds_text(event.start + event.duration + offset_), event.bytes_in_use));
    }

    const report& measured_;
    job_rank own_;
    std::int64_t offset_;
    std::string text_;
    std::set<int> threads_;
    std::map<const queue*, int> queues_;
    std::unordered_map<work_key, std::string, work_key::hash> described_;
    std::int64_t bytes_in_use_ = -1;
};

/// Locks the file, and empties it. Gives the lines of the other ranks, if it starts with `heading`.
std::string take_other_ranks(const file& shared, std::string_view heading, int rank) {
    while (flock(shared.descriptor(), LOCK_EX) != 0) {
        if (errno != EINTR) check_system_call(-1);
    }
    std::string old(static_cast<std::size_t>(shared.status().st_size), '\0');
    old.resize(shared.read(std::as_writable_bytes(std::span(old))));
    check_system_call(ftruncate(shared.descriptor(), 0));
    check_system_call(lseek(shared.descriptor(), 0, SEEK_SET));
    if (!old.starts_with(heading)) return {};
    const std::string own_start = fmt::format("{}{},", event_start, rank);
    std::string kept;
    for (std::size_t begin = 0, end = 0; (end = old.find('\n', begin)) != std::string::npos; begin = end + 1) {
        const std::string_view line = std::string_view(old).substr(begin, end - begin);
        if (line.starts_with(event_start) && !line.starts_with(own_start))
            kept.append(line).append(line.ends_with(',') ? "\n" : ",\n");
    }
    return kept;
}

}  // namespace

void save_trace(const report& measured, const std::string& path) {
    if (path.find('\0') != std::string::npos) throw io_error(fmt::format("save_trace: {:?} holds a null byte", path));
    const job_rank own = own_rank();
    const std::string heading = fmt::format("{{\"ranks\":{},\"traceEvents\":[\n", own.ranks);
    std::string lines = event_writer(measured, own).lines();
    lines.replace(lines.size() - 2, 2, "\n]}\n");
    try {
        const int access = own.ranks > 1 ? O_RDWR : O_WRONLY | O_TRUNC;
        const file output(open(path.c_str(), access | O_CREAT | O_CLOEXEC, 0666));
        const bool is_shared = own.ranks > 1 && S_ISREG(output.status().st_mode);
        const std::string others = is_shared ? take_other_ranks(output, heading, own.rank) : "";
        for (const std::string* part : std::array<const std::string*, 3>{&heading, &others, &lines})
            output.write(std::as_bytes(std::span(*part)));
    } catch (const std::system_error& failure) {
        throw io_error(fmt::format("save_trace: cannot write {:?}: {}", path, failure.code().message()));
    }
}

}  // namespace lazy::detail
