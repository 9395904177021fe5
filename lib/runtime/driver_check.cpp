#include "lib/runtime/driver_check.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <optional>

#include <lazy_array/error.hpp>
#include <lazy_array/settings.hpp>

#include "lib/cache/store.hpp"
#include "lib/core/log.hpp"
#include "lib/core/settings.hpp"
#include "lib/runtime/check_process.hpp"

namespace lazy::detail {
namespace {

struct tested_driver {
    std::string_view platform;
    /// How the driver's version starts.
    std::string_view version;
    bool is_cpu;
};

/// docs/install.md has the same list. All ran on x86-64.
constexpr std::array<tested_driver, 8> tested_drivers{{
    {pocl_platform, "3.1", true},
    {pocl_platform, "5.0", true},
    {pocl_platform, "6.0", true},
    {pocl_platform, "7.1", true},
    {"Intel(R) OpenCL", "2026.", true},
    {"rusticl", "26.1.", true},
    {"NVIDIA CUDA", "580.", false},
    {"Oclgrind", "Oclgrind ", false},
}};

#ifdef __x86_64__
constexpr bool is_tested_processor = true;
#else
constexpr bool is_tested_processor = false;
#endif

bool is_tested(const hardware& device) {
    return is_tested_processor && std::ranges::any_of(tested_drivers, [&](const tested_driver& each) {
               return device.platform == each.platform && device.driver_version.starts_with(each.version) &&
                      device.traits().is_cpu == each.is_cpu;
           });
}

/// Stands in the cache's key where a kernel has its source. Another release has other kernels, so it checks afresh.
std::string subject_of(const hardware& device) {
    const device_traits traits = device.traits();
    return fmt::format("the known-answer check of lazy_array {}; CPU: {}, float64: {}, groups of {}", version(),
                       traits.is_cpu, traits.has_float64, traits.group_size);
}

std::optional<driver_verdict> read_verdict(std::string_view report) {
    if (report.starts_with(check_report::failed)) {
        return driver_verdict{
            fmt::format("in a check against known answers, {}. Use another device or another version of the driver",
                        report.substr(check_report::failed.size()))};
    }
    if (!report.starts_with(check_report::passed)) return std::nullopt;
    int widest = 0;
    std::from_chars(report.data() + check_report::passed.size(), report.data() + report.size(), widest);
    return widest > 0 ? std::optional(driver_verdict{{}, widest}) : std::nullopt;
}

}  // namespace

std::string full_name(const hardware& device) {
    return fmt::format("{} ({}, driver {})", device.name, device.platform, device.driver_version);
}

driver_verdict judge_driver(const hardware& device) {
    if (is_tested(device) || is_switched_on("LAZY_ARRAY_TRUST_DRIVER")) return {};
    const std::string subject = subject_of(device);
    const cache_key key{subject, device.build_options, device.identity};
    std::optional<driver_verdict> verdict;
    load_binary(key, [&](const std::vector<unsigned char>& report) {
        verdict = read_verdict(std::string(report.begin(), report.end()));
        return verdict.has_value();
    });
    if (verdict) return *verdict;

    if (is_strict()) {
        throw compile_error(
            fmt::format("strict mode forbids compiling the check of {}, which is not a tested driver and has no "
                        "verdict in the cache; run lazy-array prewarm on this hardware and driver",
                        full_name(device)));
    }
    if (log_enabled()) log_line(fmt::format("checking {}, which is not a tested driver", full_name(device)));
    const check_outcome outcome = run_check_process(device.identity);
    verdict = read_verdict(outcome.report);
    if (!verdict) {
        throw device_error(
            fmt::format("{} is not a tested driver, and could not be checked: {}. Try again, choose another device "
                        "with LAZY_ARRAY_DEVICE, or set LAZY_ARRAY_TRUST_DRIVER=1 to use it unchecked",
                        full_name(device), outcome.report));
    }
    if (outcome.is_lasting) store_binary(key, std::vector<unsigned char>(outcome.report.begin(), outcome.report.end()));
    return *verdict;
}

}  // namespace lazy::detail
