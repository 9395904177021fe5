#include <lazy_array/profile.hpp>

#include "lib/profile/advice.hpp"
#include "lib/profile/report.hpp"
#include "lib/profile/table.hpp"
#include "lib/profile/trace_file.hpp"
#include "lib/runtime/process_life.hpp"
#include "lib/runtime/timed_command.hpp"

namespace lazy {
namespace {

detail::report report_so_far(const detail::profile_log& log, bool with_events = false) {
    // Another thread of the parent may have held one of the locks that a report takes.
    detail::refuse_forked_child();
    if (detail::is_open(log)) detail::collect_timed_commands();
    return detail::report(detail::copy_of(log, with_events));
}

}  // namespace

profile::profile() : log_(detail::open_profile_log()) {}

profile::~profile() {
    detail::close_profile_log(*log_);
    detail::drop_timed_commands();
}

void profile::stop() {
    if (!detail::is_open(*log_)) return;
    try {
        detail::collect_timed_commands();
    } catch (...) {
        detail::close_profile_log(*log_);
        throw;
    }
    detail::close_profile_log(*log_);
}

std::string profile::table() const { return detail::table_of(report_so_far(*log_)); }

std::vector<profile_row> profile::rows() const { return detail::rows_of(report_so_far(*log_), detail::paths::whole); }

std::vector<profile_advice> profile::advice() const {
    return detail::advice_of(report_so_far(*log_), detail::paths::whole);
}

void profile::save_trace(const std::string& path) const { detail::save_trace(report_so_far(*log_, true), path); }

}  // namespace lazy
