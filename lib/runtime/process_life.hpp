#pragma once

// What the driver's threads mean for `fork` and for `exit`.
namespace lazy::detail {

/// Whether this process was forked after the driver had started, so that calling the driver would hang.
bool is_forked_child() noexcept;
/// Throws `device_error` if so.
void refuse_forked_child();

/// Notes that the driver is about to start, so that a child forked from here on is refused.
void note_driver_starting();
/// Notes that it has started, and arranges for queued work to finish before the process exits.
void note_driver_started();

/// Call it just before `exit`. If an interruption has left work that does not end soon, the process then ends without
/// it, and without the remaining exit handlers, which would pull the driver from under its threads.
void leave_abandoned_work_at_exit();

}  // namespace lazy::detail
