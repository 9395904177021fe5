#pragma once

namespace lazy::detail {

class queue;

/// Whether `current_queue` has a device already, and need not start and check drivers to find one.
bool has_current_queue() noexcept;

/// What `set_device` and `device_scope` set. The second gives this thread's earlier choice, which may be null.
void set_default_queue(queue& chosen) noexcept;
queue* exchange_scoped_queue(queue* chosen) noexcept;

}  // namespace lazy::detail
