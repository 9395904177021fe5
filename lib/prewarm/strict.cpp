#include "lib/prewarm/strict.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include <lazy_array/error.hpp>
#include <lazy_array/settings.hpp>

#include "lib/cache/maintenance.hpp"
#include "lib/prewarm/summary.hpp"

namespace lazy::detail {
namespace {

/// From codegen/schedules/header.cl. Only prewarming builds a kernel that says this.
constexpr std::string_view general_mark = "// A general kernel";

std::string on_one_line(std::string identity) {
    std::ranges::replace(identity, '\n', ' ');
    return identity;
}

/// What the caches hold for one device.
struct cache_survey {
    explicit cache_survey(const hardware& device) {
        std::vector<std::string> paths = read_only_cache_dirs();
        if (!cache_dir().empty()) paths.push_back(cache_dir());
        for (const std::string& path : paths) {
            try {
                read(cache_directory(path), device);
                states.push_back(fmt::format("the cache \"{}\" holds no usable kernel", path));
            } catch (const std::exception& failure) {
                states.push_back(fmt::format("the cache \"{}\" cannot be used ({})", path, failure.what()));
            }
        }
    }

    void read(const cache_directory& directory, const hardware& device) {
        directory.require_trust();
        for (const cache_file& item : directory.files()) {
            if (is_prewarmed) return;
            const entry_report report = inspect_entry(directory, item.name);
            if (!report.defect.empty()) continue;
            if (report.device_identity != device.identity) {
                other_devices.insert(on_one_line(report.device_identity));
                continue;
            }
            has_kernels = true;
            is_prewarmed = report.source.find(general_mark) != std::string::npos;
        }
    }

    std::string why_cold(const hardware& device) const {
        if (has_kernels) return {};
        if (states.empty()) return "there is no kernel cache; set LAZY_ARRAY_CACHE_DIR";
        if (other_devices.empty()) return fmt::format("{}", fmt::join(states, ", and "));
        return fmt::format(
            R"(the cache's entries are for another device, CPU model or driver: "{}", where this is "{}")",
            fmt::join(other_devices, "\" and \""), on_one_line(device.identity));
    }

    bool has_kernels = false;
    bool is_prewarmed = false;
    std::set<std::string> other_devices;
    /// What to say of each cache if none has a kernel.
    std::vector<std::string> states;
};

[[noreturn]] void refuse(std::string_view subject, const origin* written, const hardware& device,
                         std::string_view cause) {
    const std::string place = describe_evaluation(written);
    throw compile_error(
        fmt::format("strict mode forbids compiling {}\n{}  cause: {}\n  record this run with LAZY_ARRAY_RECORD, and "
                    "prewarm that manifest for {}",
                    subject, place.empty() ? "" : "  " + place + "\n", cause, device.name));
}

}  // namespace

void refuse_compile(const flat_graph& graph, std::size_t missing, const hardware& device) {
    const cache_survey caches(device);
    const origin* const written = graph.nodes[missing].written_at;
    refuse(summary_of(graph), written != nullptr ? written : graph.nodes.back().written_at, device,
           !caches.has_kernels    ? caches.why_cold(device)
           : !caches.is_prewarmed ? "the cache holds only what earlier runs compiled, and was never prewarmed"
                                  : fmt::format("no {} was prewarmed, so this is an unrecorded path or type",
                                                operation_of(graph, missing)));
}

void refuse_compile_if_strict(const kernel_source& users_kernel, const hardware& device) {
    refuse_compile_if_strict("kernel " + users_kernel.name, device, "it was not recorded, or its source has changed");
}

void refuse_compile_if_strict(std::string_view subject, const hardware& device, std::string_view cause) {
    if (!is_strict()) return;
    const std::string cold = why_cache_is_cold(device);
    refuse(subject, nullptr, device, cold.empty() ? cause : cold);
}

std::string why_cache_is_cold(const hardware& device) { return cache_survey(device).why_cold(device); }

}  // namespace lazy::detail
