#include "lib/prewarm/strict.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include <lazy_array/error.hpp>
#include <lazy_array/settings.hpp>

#include "lib/cache/maintenance.hpp"
#include "lib/prewarm/manifest.hpp"
#include "lib/prewarm/rehearsal.hpp"

namespace lazy::detail {
namespace {

std::string on_one_line(std::string identity) {
    std::ranges::replace(identity, '\n', ' ');
    return identity;
}

std::string_view likely_cause(const flat_graph& graph) {
    constexpr int loop_depth = 24;
    constexpr std::int64_t much = std::int64_t{64} << 20;
    std::vector<int> depths;
    std::vector<std::int64_t> pinned(graph.buffer_is_spent.size());
    bool has_single = false;
    for (const flat_node& each : graph.nodes) {
        int depth = 0;
        for (const int input : each.inputs) depth = std::max(depth, depths[input] + 1);
        depths.push_back(depth);
        if (each.kind != node_kind::stored) continue;
        has_single = has_single || std::ranges::count(each.extents, 1) > 0;
        if (graph.buffer_is_spent[each.buffer])
            pinned[each.buffer] = bytes_spanned(each.type, each.extents, each.numbers);
    }
    std::int64_t pinned_bytes = 0;
    for (const std::int64_t bytes : pinned) pinned_bytes += std::min(bytes, much / 2);
    if (pinned_bytes >= much) {
        return "a cut under memory pressure: the expression holds large temporaries, so it is evaluated in other "
               "pieces than were recorded; record at this size, or call eval in the loop";
    }
    if (std::ranges::max(depths) >= loop_depth) {
        return "an unrecorded path or, as the expression is deep, a loop remainder that was not recorded; record with "
               "this number of rounds, or call eval in the loop";
    }
    if (has_algorithm(graph)) {
        return "an unrecorded path, or a size at which this algorithm takes other kernels; record this run with "
               "LAZY_ARRAY_RECORD and prewarm again";
    }
    return has_single ? "an unrecorded path, or an axis of extent 1 that was longer in the recording; record this run "
                        "with LAZY_ARRAY_RECORD and prewarm again"
                      : "an unrecorded path, type or layout; record this run with LAZY_ARRAY_RECORD and prewarm again";
}

[[noreturn]] void refuse(std::string_view subject, const hardware& device, std::string_view cause) {
    const std::string cold = why_cache_is_cold(device);
    throw compile_error(fmt::format("strict mode forbids compiling {} for {}. Likely cause: {}", subject, device.name,
                                    cold.empty() ? cause : cold));
}

}  // namespace

void refuse_compile_if_strict(const flat_graph& graph, const hardware& device) {
    if (is_strict()) refuse(summary_of(graph), device, likely_cause(graph));
}

void refuse_compile_if_strict(const kernel_source& users_kernel, const hardware& device) {
    if (is_strict()) refuse("kernel " + users_kernel.name, device, "it was not recorded, or its source has changed");
}

void refuse_compile_if_strict(std::string_view subject, const hardware& device, std::string_view cause) {
    if (is_strict()) refuse(subject, device, cause);
}

std::string why_cache_is_cold(const hardware& device) {
    std::vector<std::string> paths = read_only_cache_dirs();
    if (!cache_dir().empty()) paths.push_back(cache_dir());
    if (paths.empty()) return "there is no kernel cache; set LAZY_ARRAY_CACHE_DIR";
    std::set<std::string> others;
    for (std::string& path : paths) {
        std::string state = "holds no usable kernel";
        try {
            const cache_directory directory(path);
            directory.require_trust();
            for (const cache_file& item : directory.files()) {
                const entry_report report = inspect_entry(directory, item.name);
                if (report.defect.empty() && report.device_identity == device.identity) return {};
                if (report.defect.empty()) others.insert(on_one_line(report.device_identity));
            }
        } catch (const std::exception& failure) {
            state = fmt::format("cannot be used ({})", failure.what());
        }
        path = fmt::format("the cache \"{}\" {}", path, state);
    }
    if (others.empty()) return fmt::format("{}", fmt::join(paths, ", and "));
    return fmt::format("the cache's entries are for another device, CPU model or driver: \"{}\", where this is \"{}\"",
                       fmt::join(others, "\" and \""), on_one_line(device.identity));
}

}  // namespace lazy::detail
