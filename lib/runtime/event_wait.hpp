#pragma once

#include <cstddef>
#include <memory>
#include <vector>

struct _cl_event;  // NOLINT(bugprone-reserved-identifier): OpenCL's own name

namespace lazy::detail {

class hardware;

/// Host memory that a queued copy uses.
using staging_bytes = std::shared_ptr<std::vector<std::byte>>;

/// Waits for a command that has been flushed, and may be `interrupted`. On a CPU, `staging` lives until it has ended.
void wait_for_event(const hardware& device, _cl_event* event, staging_bytes staging = nullptr);

}  // namespace lazy::detail
