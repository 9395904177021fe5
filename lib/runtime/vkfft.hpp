#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "lib/core/transform_spec.hpp"

// NOLINTBEGIN(bugprone-reserved-identifier): OpenCL's own names
struct _cl_command_queue;
struct _cl_mem;
// NOLINTEND(bugprone-reserved-identifier)

// VkFFT as a source of kernels, which its caller compiles and launches. Its header takes long to compile, so this file
// depends on nothing that changes often.
namespace lazy::detail {

struct vkfft_launch {
    const std::string& name;
    const std::string& source;
    /// Stays the same for a kernel as long as the plan lives.
    std::size_t kernel_number;
    std::span<const std::vector<std::byte>> arguments;
    std::span<const std::size_t> global, local;
};
using vkfft_launcher = std::function<void(const vkfft_launch&)>;
using vkfft_allocator = std::function<_cl_mem*(std::int64_t bytes)>;

/// The kernels and tables of one transform. One thread at a time may use it.
class transform_plan {
public:
    transform_plan() = default;
    transform_plan(const transform_plan&) = delete;
    transform_plan& operator=(const transform_plan&) = delete;
    virtual ~transform_plan() = default;

    /// Gives `launch` the transform's kernels, in order. Scratch memory comes from `allocate`.
    virtual void run(_cl_mem* input, _cl_mem* output, const vkfft_allocator& allocate,
                     const vkfft_launcher& launch) = 0;
};

/// `launch` gets the kernels that fill the tables, and must put them on `commands`.
std::unique_ptr<transform_plan> make_vkfft_plan(const transform_spec& spec, _cl_command_queue* commands,
                                                const vkfft_launcher& launch);

}  // namespace lazy::detail
