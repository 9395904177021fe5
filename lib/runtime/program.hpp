#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <span>
#include <string>

#include "lib/runtime/queue.hpp"

namespace lazy::detail {

/// A generated kernel. It takes buffers and then one struct of numbers, and returns at once if those are all zero.
struct kernel_source {
    std::string text;
    std::string name;
    std::size_t buffers = 0;
    /// The size of the struct; 0 if the numbers come in the last buffer instead.
    std::size_t argument_bytes = 0;
    std::size_t group_size = 1;
};

/// One kernel, ready to launch on the queues of one device.
class program {
public:
    /// Loads the kernel from the disk cache, or else compiles and stores it. Throws `compile_error`.
    program(hardware& device, const kernel_source& source);
    ~program();

    /// Queues `groups` work-groups.
    void launch(queue& target, std::span<_cl_mem* const> buffers, std::span<const std::byte> arguments,
                std::int64_t groups);

private:
    struct driver_objects;

    std::int32_t enqueue(queue& target, std::span<_cl_mem* const> buffers, std::span<const std::byte> arguments,
                         std::int64_t groups);
    void launch_idle(hardware& device, const kernel_source& source);

    std::unique_ptr<driver_objects> objects_;
    std::string name_;
    std::size_t group_size_;
    /// A kernel object holds one set of arguments.
    std::mutex mutex_;
};

}  // namespace lazy::detail
