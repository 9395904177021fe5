#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include <lazy_array/error.hpp>

#include "lib/runtime/queue.hpp"

struct _cl_kernel;  // NOLINT(bugprone-reserved-identifier): OpenCL's own name

// A driver's limits on the size and the number of a generated kernel's work-groups.
namespace lazy::detail {

/// A kernel that the driver runs only in smaller groups than it was written for, as when it needs many registers.
class group_too_wide : public device_error {
public:
    group_too_wide(const std::string& message, int limit) : device_error(message), widest(limit) {}

    int widest;
};

/// Throws `group_too_wide` if so.
void require_group_fits(hardware& device, _cl_kernel* kernel, const std::string& name, std::size_t group_size);

/// Queues the groups, in several launches if they are too many for one, and gives OpenCL's status.
std::int32_t enqueue_groups(queue& target, _cl_kernel* kernel, const char* name, std::int64_t groups,
                            std::size_t group_size);

}  // namespace lazy::detail
