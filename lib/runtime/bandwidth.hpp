#pragma once

namespace lazy::detail {

class hardware;

/// The bytes that a large copy reads and writes in a second, on a device or for null on the host; 0 if that cannot be
/// measured. The first call for each takes about a tenth of a second. It compiles nothing, and changes no counter.
double bandwidth_of(hardware* device);

/// From here on the driver may be gone, so a device that has not been measured gives 0.
void stop_measuring_devices() noexcept;

}  // namespace lazy::detail
