#pragma once

#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#include <CL/opencl.hpp>

#include <deque>
#include <string_view>
#include <vector>

#include "lib/runtime/queue.hpp"

namespace lazy::detail {

/// Throws `out_of_memory` or `device_error`, naming `action` and the status, unless the status is success.
void check_status(cl_int status, std::string_view action);

inline bool is_allocation_failure(cl_int status) {
    return status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_HOST_MEMORY;
}

struct hardware::driver_objects {
    cl::Device device;
    cl::Context context;
};

struct queue::driver_objects {
    cl::CommandQueue commands;
    /// These mark the ends of the last batch of launches, and of the one before if nobody has waited for it yet.
    cl::Event batch;
    cl::Event overdue_batch = {};
    /// The copies that may still be under way, with their bytes, oldest first.
    std::deque<std::pair<cl::Event, std::vector<std::byte>>> uploads = {};
    /// Whether timing is off, but can be switched on for a while.
    bool switches_timing = false;
};

}  // namespace lazy::detail
