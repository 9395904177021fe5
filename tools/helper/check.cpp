#include <fmt/format.h>
#include <unistd.h>

#include <cstdlib>
#include <optional>

#include <lazy_array/device.hpp>
#include <lazy_array/error.hpp>

#include "lib/runtime/check_process.hpp"
#include "lib/runtime/helper_program.hpp"
#include "lib/runtime/work_groups.hpp"
#include "tools/helper/commands.hpp"
#include "tools/helper/known_answers.hpp"

namespace lazy::helper {
namespace {

namespace check_report = detail::check_report;

void report(std::string_view kind, std::string_view text) {
    const std::string line = fmt::format("{}{}\n", kind, text.substr(0, text.find('\n')));
    if (write(detail::helper_channel, line.data(), line.size()) < 0) std::exit(EXIT_FAILURE);
}

/// Of several like GPUs, some may be taken by other processes.
device open_device(std::string_view identity) {
    std::string cause = "a new process does not find the device";
    for (const device& each : devices()) {
        if (each.internal().device().identity != identity) continue;
        report(check_report::step, "opening the device");
        try {
            each.internal().driver();
            return each;
        } catch (const device_error& failure) {
            cause = failure.what();
        }
    }
    throw device_error(cause);
}

/// What goes wrong first, if anything does.
std::optional<std::string> first_fault(detail::hardware& target) {
    const std::span<const known_answer> all = known_answers();
    for (std::size_t i = 0; i < all.size();) {
        report(check_report::step, all[i].name);
        try {
            if (!all[i].is_right()) return fmt::format("it got {} wrong", all[i].name);
            ++i;
        } catch (const detail::group_too_wide& limit) {
            target.narrow_groups(limit.widest);
            i = 0;
        } catch (const compile_error& failure) {
            return fmt::format("it could not compile {}: {}", all[i].name, failure.what());
        } catch (const device_error& failure) {
            return fmt::format("it could not run {}: {}", all[i].name, failure.what());
        }
    }
    return std::nullopt;
}

}  // namespace

void check(std::string_view device_identity) try {
    const device chosen = open_device(device_identity);
    set_device(chosen);
    detail::hardware& target = chosen.internal().device();
    if (const std::optional<std::string> fault = first_fault(target)) return report(check_report::failed, *fault);
    report(check_report::passed, std::to_string(target.traits().group_size));
} catch (const std::exception& failure) {
    report("", failure.what());
}

}  // namespace lazy::helper
