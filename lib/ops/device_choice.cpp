// Choosing a device, and waiting for one. Writes that are still queued run first, where they were written.
#include <lazy_array/device.hpp>
#include <lazy_array/evaluation.hpp>

#include "lib/exec/pending_writes.hpp"
#include "lib/runtime/devices.hpp"
#include "lib/runtime/foreign.hpp"

namespace lazy {
namespace {

detail::queue* switch_queue(detail::queue* chosen) noexcept {
    try {
        detail::try_queued_writes();
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): they stay pending, and run when they are read
    }
    return detail::exchange_scoped_queue(chosen);
}

}  // namespace

void set_device(const device& chosen) {
    chosen.internal().device().require_usable();
    detail::try_queued_writes();
    detail::set_default_queue(chosen.internal());
}

device_scope::device_scope(const device& chosen) noexcept : outer_(switch_queue(&chosen.internal())) {}
device_scope::~device_scope() { switch_queue(outer_); }

void device::synchronize() const {
    detail::run_queued_writes();
    detail::finish_and_write_back(*queue_);
}

void synchronize() {
    detail::run_queued_writes();
    for (detail::queue* each : detail::queue::all()) detail::finish_and_write_back(*each);
}

}  // namespace lazy
