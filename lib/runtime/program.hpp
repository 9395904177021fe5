#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <span>
#include <string>

#include "lib/runtime/queue.hpp"

namespace lazy::detail {

/// A generated kernel takes buffers and then one struct of numbers, and returns at once if those are all zero.
struct kernel_source {
    std::string text;
    std::string name;
    std::size_t buffers = 0;
    /// The size of the struct; 0 if the numbers come in the last buffer instead.
    std::size_t argument_bytes = 0;
    std::size_t group_size = 1;
    /// A user's kernel follows no such rule, so on a CPU it is stored only after its first real launch.
    bool is_generated = true;
};

/// The bytes of a buffer handle or a value; or, with no bytes, the size of a local array.
struct raw_argument {
    const void* bytes;
    std::size_t size;
};

/// One kernel, ready to launch on the queues of one device. Making one may be `interrupted`.
class program {
public:
    /// The kernel from the disk cache, or null.
    static std::unique_ptr<program> load(hardware& device, const kernel_source& source);
    /// Compiles the kernel and stores it. Throws `compile_error`.
    static std::unique_ptr<program> compile(hardware& device, const kernel_source& source);
    ~program();

    /// See machine_code.hpp.
    bool is_from_machine_code() const { return is_from_machine_code_; }
    /// Stores a user's kernel without waiting for its first launch.
    void store(hardware& device);

    /// Queues `groups` work-groups.
    void launch(queue& target, std::span<_cl_mem* const> buffers, std::span<const std::byte> arguments,
                std::int64_t groups);
    /// The same for a launch that the queue has held, and counted already.
    void start(queue& target, std::span<_cl_mem* const> buffers, std::span<const std::byte> arguments,
               std::int64_t groups);
    /// Queues a user's kernel over up to three dimensions. `local` may be empty.
    void launch(queue& target, std::span<const raw_argument> arguments, std::span<const std::size_t> global,
                std::span<const std::size_t> local);

private:
    struct driver_objects;

    explicit program(const kernel_source& source);

    std::int32_t enqueue(queue& target, std::span<_cl_mem* const> buffers, std::span<const std::byte> arguments,
                         std::int64_t groups);
    /// Runs on the driver's thread.
    static std::unique_ptr<program> build(hardware& device, const kernel_source& source);
    void launch_idle(hardware& device, const kernel_source& source);

    std::unique_ptr<driver_objects> objects_;
    /// It outlasts a user's kernel, as a profile may.
    const char* name_;
    std::size_t group_size_;
    bool is_from_machine_code_ = false;
    /// A kernel object holds one set of arguments.
    std::mutex mutex_;
};

}  // namespace lazy::detail
