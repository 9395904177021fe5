#pragma once

#include <string>
#include <string_view>

// The known-answer check runs in a process of its own. So a driver's crash or hang cannot reach the
// application, and neither can the check's kernels reach its statistics, its manifest or its memory limit.
namespace lazy::detail {

/// The program writes lines to its channel: one as each step starts, and then a last one of another kind.
namespace check_report {
/// Then the step's name.
inline constexpr std::string_view step = "step ";
/// Then the size of the work-groups.
inline constexpr std::string_view passed = "passed ";
/// Then what went wrong. A last line that starts in neither of these ways says why there is no verdict.
inline constexpr std::string_view failed = "failed ";
}  // namespace check_report

struct check_outcome {
    /// The program's last line, or one in its place if it crashed or hung.
    std::string report;
    /// Whether another run would end in the same way.
    bool is_lasting = true;
};

/// Checks the device with this identity, and waits.
check_outcome run_check_process(const std::string& identity);

}  // namespace lazy::detail
