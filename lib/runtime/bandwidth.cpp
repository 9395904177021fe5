#include "lib/runtime/bandwidth.hpp"

#include <sched.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <mutex>
#include <thread>

#include "lib/core/blocked_signals.hpp"
#include "lib/runtime/opencl.hpp"
#include "lib/runtime/profile_log.hpp"

namespace lazy::detail {
namespace {

/// Of each side of the copy: beyond the caches of most processors, and of any GPU.
constexpr std::size_t host_copy_bytes = 64 << 20;
constexpr std::int64_t device_copy_bytes = 256 << 20;
/// The first takes the page faults.
constexpr int copy_rounds = 5;

std::atomic<bool> may_measure_devices{true};

double rate_of_copy(std::size_t bytes, std::int64_t nanoseconds) {
    return nanoseconds > 0 ? 2e9 * static_cast<double>(bytes) / static_cast<double>(nanoseconds) : 0;
}

/// A CPU's driver copies on one core, where its kernels use all of them.
double host_bandwidth() {
    cpu_set_t allowed;
    const std::size_t cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
    const std::size_t share = host_copy_bytes / cores;
    std::vector<std::byte> memory(2 * host_copy_bytes);
    double best = 0;
    for (int round = 0; round < copy_rounds; ++round) {
        const blocked_signals inherited;
        const std::int64_t start = profile_clock();
        std::vector<std::jthread> threads;
        for (std::size_t core = 0; core < cores; ++core)
            threads.emplace_back([share, own = &memory[2 * core * share]] { std::memcpy(own + share, own, share); });
        threads.clear();
        best = std::max(best, rate_of_copy(share * cores, profile_clock() - start));
    }
    return best;
}

double device_bandwidth(hardware& device) {
    if (is_forked_child() || !may_measure_devices) return 0;
    const std::int64_t room = std::min(device.largest_buffer, (device.memory_bytes - device.allocated) / 4);
    if (room < 1 << 20) return 0;
    const auto bytes = static_cast<std::size_t>(std::min(device_copy_bytes, room)) / sizeof(cl_uint) * sizeof(cl_uint);
    const hardware::driver_objects& driver = device.driver();
    cl_int status = CL_SUCCESS;
    const cl::CommandQueue commands(driver.context, driver.device, CL_QUEUE_PROFILING_ENABLE, &status);
    check_status(status, "creating a queue");
    const cl::Buffer from(driver.context, CL_MEM_READ_WRITE, bytes, nullptr, &status);
    check_status(status, "allocating a buffer");
    const cl::Buffer to(driver.context, CL_MEM_READ_WRITE, bytes, nullptr, &status);
    check_status(status, "allocating a buffer");
    check_status(commands.enqueueFillBuffer(from, cl_uint{0x9e3779b9}, 0, bytes), "filling a buffer");
    double best = 0;
    for (int round = 0; round < copy_rounds; ++round) {
        cl::Event copied;
        check_status(commands.enqueueCopyBuffer(from, to, 0, 0, bytes, nullptr, &copied), "copying on the device");
        check_status(commands.finish(), "waiting for the device");
        cl_ulong start = 0;
        cl_ulong end = 0;
        check_status(copied.getProfilingInfo(CL_PROFILING_COMMAND_START, &start), "timing a copy");
        check_status(copied.getProfilingInfo(CL_PROFILING_COMMAND_END, &end), "timing a copy");
        best = std::max(best, rate_of_copy(bytes, static_cast<std::int64_t>(end - start)));
    }
    return best;
}

}  // namespace

double bandwidth_of(hardware* device) {
    static std::mutex mutex;
    static auto* const measured = new std::map<hardware*, double>;
    if (device != nullptr && device->traits().is_cpu) device = nullptr;
    std::unique_lock lock(mutex);
    if (const auto found = measured->find(device); found != measured->end()) return found->second;
    lock.unlock();
    try {
        const double rate = device != nullptr ? device_bandwidth(*device) : host_bandwidth();
        lock.lock();
        return measured->try_emplace(device, rate).first->second;
    } catch (const std::exception&) {
        // There is no memory, or no thread, to spare.
        return 0;
    }
}

void stop_measuring_devices() noexcept { may_measure_devices = false; }

}  // namespace lazy::detail
