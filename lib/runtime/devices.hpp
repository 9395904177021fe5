#pragma once

namespace lazy::detail {

/// Whether `current_queue` has a device already, and need not start and check drivers to find one.
bool has_current_queue() noexcept;

}  // namespace lazy::detail
