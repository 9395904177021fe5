#include "lib/runtime/work_groups.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "lib/runtime/opencl.hpp"
#include "lib/runtime/timed_command.hpp"

namespace lazy::detail {

void require_group_fits(hardware& device, cl_kernel kernel, const std::string& name, std::size_t group_size) {
    // NVIDIA's driver answers 256 even for a kernel that it has compiled for 1024.
    if (group_size == 1 || device.traits().is_nvidia) return;
    std::size_t widest = 0;
    check_status(clGetKernelWorkGroupInfo(kernel, device.driver().device.get(), CL_KERNEL_WORK_GROUP_SIZE,
                                          sizeof widest, &widest, nullptr),
                 "asking for a kernel's largest work-group");
    if (widest >= group_size) return;
    widest = std::bit_floor(std::max<std::size_t>(widest, 1));
    throw group_too_wide(fmt::format("{} runs kernel {} in groups of at most {}, not {}; set LAZY_ARRAY_GROUP_SIZE={}",
                                     device.name, name, widest, group_size, widest),
                         static_cast<int>(widest));
}

cl_int enqueue_groups(queue& target, cl_kernel kernel, const char* name, std::int64_t groups, std::size_t group_size) {
    const std::size_t items = static_cast<std::size_t>(groups) * group_size;
    const std::uint64_t most = target.device().most_work_items;
    const std::size_t share = items <= most ? items : most / group_size * group_size;
    timed_command launch(target, name, group_count{groups});
    cl_int status = CL_SUCCESS;
    for (std::size_t first = 0; first < items && status == CL_SUCCESS; first += share) {
        const std::size_t count = std::min(share, items - first);
        status = clEnqueueNDRangeKernel(target.open().commands.get(), kernel, 1, first > 0 ? &first : nullptr, &count,
                                        &group_size, 0, nullptr, launch.event());
    }
    target.note_command();
    return status;
}

}  // namespace lazy::detail
