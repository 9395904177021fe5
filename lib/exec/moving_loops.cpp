#include "lib/exec/moving_loops.hpp"

#include <algorithm>

#include "lib/core/roll_tuning.hpp"
#include "lib/core/settings.hpp"
#include "lib/exec/rolling.hpp"

namespace lazy::detail {

loop_mover::advice loop_mover::advise(const cached_plan& entry, const walk& nodes, queue& target) {
    // What comes from the host must stay there whatever the timing, since that decides where inexact work runs.
    if (entry.host_work < roll_tuning.least_moved_work || entry.fitness != host::fitness::exact ||
        is_small_and_from_host(entry, nodes) || is_strict())
        return advice::stay;
    host_work_ += entry.host_work;
    if (host_work_ < roll_tuning.work_before_moving) return advice::stay;
    if (!entry.has_kernels()) {
        // A fixed stride could keep missing one statement of the loop.
        sample_ = sample_ * 1664525 + 1013904223;
        return (sample_ >> 16) % roll_tuning.runs_per_search == 0 ? advice::seek_kernels : advice::stay;
    }
    return note_host_run(target, entry.planned, entry.kernels) && is_time_to_try(target) ? advice::launch
                                                                                         : advice::stay;
}

bool loop_mover::is_time_to_try(queue& target) {
    if (left_at_ && target.is_busy()) return true;
    if (left_at_) {
        const bool has_paid = launched_steps(target) - *left_at_ >= roll_tuning.least_launches_per_wait;
        stay_ = has_paid ? 0 : std::clamp(2 * stay_, roll_tuning.least_launches_per_wait, roll_tuning.longest_stay);
        stayed_ = 0;
        left_at_.reset();
    }
    if (stayed_++ < stay_) return false;
    left_at_ = launched_steps(target);
    return true;
}

}  // namespace lazy::detail
