#include "lib/prewarm/recording.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <unordered_map>
#include <unordered_set>

#include <lazy_array/prewarm.hpp>

#include "lib/core/file.hpp"
#include "lib/core/log.hpp"
#include "lib/prewarm/lines.hpp"
#include "lib/prewarm/manifest.hpp"
#include "lib/prewarm/rehearsal.hpp"

namespace lazy {
namespace detail {
namespace {

/// A program that walks through sizes or offsets would fill the file with lines that need the same kernels.
constexpr int most_alike = 8;

class manifest_file {
public:
    explicit manifest_file(const std::string& path) : path_(std::filesystem::absolute(path)) {}

    /// Whether another line with this key is worth adding.
    bool wants(const structural_key& key) { return alike_[key] < most_alike && ++alike_[key] > 0; }

    void add(const manifest_entry& entry) {
        try {
            append(write_entry(entry));
        } catch (const std::exception& failure) {
            if (!std::exchange(warned_, true))
                log_line(fmt::format("cannot record to \"{}\": {}", path_, failure.what()));
        }
    }

private:
    /// The lock makes looking for the line and adding it one step among processes. It ends when the file is closed.
    void append(const std::string& line) {
        if (lines_.contains(line)) return;
        const file opened(open(path_.c_str(), O_RDWR | O_APPEND | O_CREAT | O_CLOEXEC, 0666));
        while (flock(opened.descriptor(), LOCK_EX) != 0 && errno == EINTR) continue;
        const off_t size = opened.status().st_size;
        if (size < known_bytes_) known_bytes_ = 0;
        std::string added(static_cast<std::size_t>(size - known_bytes_), '\0');
        lseek(opened.descriptor(), known_bytes_, SEEK_SET);
        added.resize(opened.read(std::as_writable_bytes(std::span(added))));
        for (const manifest_line& each : lines_of(added)) lines_.emplace(each.text);
        known_bytes_ = size;
        if (!lines_.insert(line).second) return;
        const std::string text = (added.empty() || added.ends_with('\n') ? "" : "\n") + line + "\n";
        opened.write(std::as_bytes(std::span(text)));
    }

    std::string path_;
    std::unordered_map<structural_key, int, structural_key::hash> alike_;
    std::unordered_set<std::string> lines_;
    off_t known_bytes_ = 0;
    bool warned_ = false;
};

struct recorder {
    recorder() {
        const char* const path = std::getenv("LAZY_ARRAY_RECORD");
        start(path != nullptr ? path : "");
    }

    void start(const std::string& path) {
        target = path.empty() ? nullptr : std::make_unique<manifest_file>(path);
        number = path.empty() ? 0 : ++started;
    }

    std::mutex mutex;
    std::unique_ptr<manifest_file> target;
    std::uint32_t started = 0;
    std::atomic<std::uint32_t> number{0};
};

recorder& the_recorder() {
    static auto* const instance = new recorder;
    return *instance;
}

void add_graph(const flat_graph& graph, const plan& planned, std::string_view schedule) {
    structural_key key;
    key.add_list(schedule);
    for (const flat_node& each : graph.nodes) {
        key.add(each.kind, each.extents.size());
        key.add_list(each.inputs);
    }
    for (const plan_step& step : planned.steps) describe(step.spec, key);
    recorder& state = the_recorder();
    const std::lock_guard lock(state.mutex);
    if (state.target && state.target->wants(key)) state.target->add({graph, std::string(schedule)});
}

}  // namespace

std::uint32_t recording_number() noexcept { return the_recorder().number.load(std::memory_order_relaxed); }

void record(const flat_graph& graph, const plan& planned, const device_traits& device) {
    if (recording_number() != 0) add_graph(graph, planned, has_algorithm(graph) ? schedule_name(device) : "");
}

void record(const kernel_source& users_kernel) {
    recorder& state = the_recorder();
    const std::lock_guard lock(state.mutex);
    if (state.target) state.target->add({.kernel_name = users_kernel.name, .kernel_source = users_kernel.text});
}

void record(const transform_spec& transform) {
    recorder& state = the_recorder();
    const std::lock_guard lock(state.mutex);
    if (state.target) state.target->add({.transform = transform});
}

void record(const primitive_job& job) {
    if (recording_number() == 0) return;
    const device_traits cpu{.compute_units = 8};
    const device_traits gpu{.gpu_schedule = true, .is_cpu = false, .compute_units = 64};
    const device_traits nvidia{.gpu_schedule = true, .is_cpu = false, .is_nvidia = true, .compute_units = 128};
    for (const device_traits& device : {cpu, gpu, nvidia}) {
        dry_executor trial(device);
        try {
            trial.rehearse(job);
        } catch (const std::exception& failure) {
            // Dry values can mislead an algorithm. The steps up to there are still right.
            if (log_enabled()) log_line(fmt::format("an algorithm is recorded only in part: {}", failure.what()));
        }
        for (const flat_graph& graph : trial.graphs())
            add_graph(graph, make_plan(graph, device), schedule_name(device));
    }
}

}  // namespace detail

void set_record(const std::string& path) {
    const std::lock_guard lock(detail::the_recorder().mutex);
    detail::the_recorder().start(path);
}

}  // namespace lazy
