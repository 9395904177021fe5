#include "lib/prewarm/recording.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <unordered_map>
#include <unordered_set>

#include <lazy_array/prewarm.hpp>

#include "codegen/rolled_kernel.hpp"
#include "lib/core/file.hpp"
#include "lib/core/leaves.hpp"
#include "lib/core/log.hpp"
#include "lib/core/settings.hpp"
#include "lib/prewarm/hidden_offsets.hpp"
#include "lib/prewarm/lines.hpp"
#include "lib/prewarm/manifest.hpp"

namespace lazy {
namespace detail {
namespace {

/// A program that walks through sizes would fill the file with lines that need the same kernels.
constexpr std::size_t most_alike = 8;

thread_local bool is_lowering = false;

/// What tells a line from others.
struct line_key {
    explicit line_key(const flat_graph& graph) {
        for (flat_node each : graph.nodes) {
            const bool is_stored = each.kind == node_kind::stored;
            structure.add(each.kind, is_stored ? op::positive : each.operation, each.extents.size(), each.is_root);
            structure.add_address(leaves_of(each.type).data());
            structure.add_address(is_stored ? nullptr : each.text);
            structure.add_list(each.inputs);
            for_each_offset(each, [](std::int64_t& offset) { offset = 0; });
            sizes.add_list(each.extents);
            sizes.add_list(each.numbers);
        }
    }

    /// With the kernels, or a primitive's attributes.
    structural_key structure;
    structural_key sizes;
};

class manifest_file {
public:
    explicit manifest_file(const std::string& path) : path_(std::filesystem::absolute(path)) {}

    /// Whether a line is worth adding. Of those that differ only in offsets and need the same kernels, one is.
    bool wants(const line_key& key) {
        std::vector<structural_key>& seen = alike_[key.structure];
        if (seen.size() == most_alike || std::ranges::count(seen, key.sizes) > 0) return false;
        seen.push_back(key.sizes);
        return true;
    }

    void add(manifest_entry entry) {
        try {
            hide_offsets(entry.graph);
            for (recorded_body& body : entry.loop) hide_offsets(body.graph);
            append(write_entry(entry));
        } catch (const std::exception& failure) {
            if (!std::exchange(warned_, true))
                log_line(fmt::format("cannot record to \"{}\": {}", path_, failure.what()));
        }
    }

    /// Keeps the first graph that leads to each kernel, for the loops that it may turn up in.
    void remember_bodies(const flat_graph& graph, const plan& planned) {
        for (std::size_t step = 0; step < planned.steps.size(); ++step) {
            const kernel_spec& spec = planned.steps[step].spec;
            if (structural_key key = key_of(spec); can_be_rolled(spec) && !bodies_.contains(key))
                bodies_.emplace(std::move(key), recorded_body{graph, step});
        }
    }

    /// A general kernel that stands in for a plan's own has no graph, and leaves its loop unrecorded.
    void add_loop(std::span<const kernel_spec> specs) {
        manifest_entry entry;
        for (const kernel_spec& spec : specs) {
            const auto found = bodies_.find(key_of(spec));
            if (found == bodies_.end()) return;
            entry.loop.push_back(found->second);
        }
        add(std::move(entry));
    }

private:
    static structural_key key_of(const kernel_spec& spec) {
        structural_key key;
        describe(spec, key);
        return key;
    }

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
    std::unordered_map<structural_key, std::vector<structural_key>, structural_key::hash> alike_;
    std::unordered_map<structural_key, recorded_body, structural_key::hash> bodies_;
    std::unordered_set<std::string> lines_;
    off_t known_bytes_ = 0;
    bool warned_ = false;
};

struct recorder {
    recorder() { start(std::string(setting("LAZY_ARRAY_RECORD"))); }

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

void add_if_new(const line_key& key, const manifest_entry& entry) {
    recorder& state = the_recorder();
    const std::lock_guard lock(state.mutex);
    if (state.target && state.target->wants(key)) state.target->add(entry);
}

}  // namespace

std::uint32_t recording_number() noexcept { return the_recorder().number.load(std::memory_order_relaxed); }

void record(const flat_graph& graph, const plan& planned) {
    if (recording_number() == 0) return;
    {
        recorder& state = the_recorder();
        const std::lock_guard lock(state.mutex);
        if (state.target) state.target->remember_bodies(graph, planned);
    }
    if (is_lowering) return;
    line_key key(graph);
    for (const plan_step& step : planned.steps) describe(step.spec, key.structure);
    add_if_new(key, {graph});
}

void record(const kernel_source& users_kernel) {
    recorder& state = the_recorder();
    const std::lock_guard lock(state.mutex);
    if (state.target) state.target->add({.kernel_name = users_kernel.name, .kernel_source = users_kernel.text});
}

void record_loop(std::span<const kernel_spec> bodies) {
    recorder& state = the_recorder();
    const std::lock_guard lock(state.mutex);
    if (state.target) state.target->add_loop(bodies);
}

recorded_lowering::recorded_lowering(const primitive_job& job) : was_lowering_(is_lowering) {
    if (recording_number() != 0) {
        manifest_entry entry = entry_of(job);
        recorded_primitive& primitive = entry.primitive.value();
        line_key key(entry.graph);
        const auto add_field = [&](const char* /*name*/, auto value) { key.structure.add(value); };
        std::visit([&](auto& attributes) { attributes.fields(add_field); }, primitive.attributes);
        key.structure.add(primitive.attributes.index(), primitive.store.has_value());
        key.structure.add_list(primitive.operands);
        key.structure.add_list(primitive.functions);
        for (const result_spec& result : primitive.results) {
            key.structure.add(result.is_wanted);
            key.structure.add_address(leaves_of(result.type).data());
            key.sizes.add_list(result.extents);
        }
        key.sizes.add_list(primitive.held);
        key.sizes.add_list(primitive.computed);
        add_if_new(key, entry);
    }
    is_lowering = true;
}

recorded_lowering::~recorded_lowering() { is_lowering = was_lowering_; }

}  // namespace detail

void set_record(const std::string& path) {
    const std::lock_guard lock(detail::the_recorder().mutex);
    detail::the_recorder().start(path);
}

}  // namespace lazy
