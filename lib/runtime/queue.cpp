#include "lib/runtime/queue.hpp"

#include <fmt/format.h>
#include <pthread.h>

#include <cstdlib>

#include <lazy_array/error.hpp>

#include "lib/runtime/opencl.hpp"

namespace lazy::detail {
namespace {

std::atomic<bool> was_forked{false};

std::mutex queues_mutex;
std::vector<queue*>& queues() {
    static auto* const list = new std::vector<queue*>;
    return *list;
}

std::string_view status_name(cl_int status) {
    switch (status) {
        case CL_DEVICE_NOT_AVAILABLE: return "the device is not available";
        case CL_COMPILER_NOT_AVAILABLE: return "the driver has no compiler";
        case CL_MEM_OBJECT_ALLOCATION_FAILURE: return "the device is out of memory";
        case CL_OUT_OF_RESOURCES: return "the device is out of resources, or a kernel faulted";
        case CL_OUT_OF_HOST_MEMORY: return "the host is out of memory";
        case CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST: return "earlier work failed";
        case CL_INVALID_COMMAND_QUEUE: return "the queue is invalid, as it is after a kernel has faulted";
        case CL_INVALID_KERNEL_NAME: return "the program has no kernel of that name";
        case CL_INVALID_ARG_INDEX: return "the kernel has fewer arguments";
        case CL_INVALID_KERNEL_ARGS: return "the kernel has more arguments";
        case CL_INVALID_ARG_SIZE: return "an argument has the wrong size";
        case CL_INVALID_WORK_GROUP_SIZE: return "the work-group size does not suit the kernel or the range";
        default: return "the driver refused";
    }
}

/// Runs a command that may make the driver commit a buffer's memory, with one more try after emptying the pools.
template <class Command>
void enqueue(std::string_view action, const Command& command) {
    cl_int status = command();
    if (is_allocation_failure(status)) {
        for (queue* each : queue::all()) each->pool().trim();
        status = command();
    }
    check_status(status, action);
}

}  // namespace

void check_status(cl_int status, std::string_view action) {
    if (status == CL_SUCCESS) return;
    const std::string message = fmt::format("{}: {} (OpenCL status {})", action, status_name(status), status);
    if (is_allocation_failure(status)) throw out_of_memory(message);
    throw device_error(message);
}

bool is_forked_child() noexcept { return was_forked.load(std::memory_order_relaxed); }

void refuse_forked_child() {
    if (is_forked_child()) {
        throw device_error(
            "OpenCL drivers do not survive fork: fork before the first use of lazy_array, or exec in the child");
    }
}

void note_driver_started() {
    static std::once_flag noted;
    std::call_once(noted, [] {
        pthread_atfork(nullptr, nullptr, [] { was_forked = true; });
        // This runs before the driver's own destructors, which its threads must not outlast.
        std::atexit([] {
            try {
                for (queue* each : queue::all()) each->finish();
            } catch (const error&) {  // NOLINT(bugprone-empty-catch): nobody is left to read the results
            }
        });
    });
}

queue::queue(hardware& device, std::unique_ptr<driver_objects> objects)
    : device_(device), pool_(*this), objects_(std::move(objects)) {}

queue& queue::make(hardware& device, std::unique_ptr<driver_objects> objects) {
    const std::lock_guard lock(queues_mutex);
    return *queues().emplace_back(new queue(device, std::move(objects)));
}

queue& queue::make(hardware& device) { return make(device, std::make_unique<driver_objects>()); }

std::vector<queue*> queue::all() {
    refuse_forked_child();
    const std::lock_guard lock(queues_mutex);
    return queues();
}

queue::driver_objects& queue::driver() {
    refuse_forked_child();
    if (is_open_.load(std::memory_order_acquire)) return *objects_;
    std::call_once(opened_, [this] {
        if (objects_->commands.get() == nullptr) {
            cl_int status = CL_SUCCESS;
            objects_->commands = cl::CommandQueue(device_.driver().context, device_.driver().device, 0, &status);
            check_status(status, "creating a queue");
        }
        is_open_ = true;
    });
    return *objects_;
}

void queue::write(const storage& target, std::int64_t offset, std::span<const std::byte> bytes) {
    enqueue("copying to the device", [&] {
        return clEnqueueWriteBuffer(driver().commands.get(), target.buffer, CL_TRUE, offset, bytes.size(), bytes.data(),
                                    0, nullptr, nullptr);
    });
}

void queue::read(const storage& source, std::int64_t offset, std::span<std::byte> bytes) {
    enqueue("reading from the device", [&] {
        return clEnqueueReadBuffer(driver().commands.get(), source.buffer, CL_TRUE, offset, bytes.size(), bytes.data(),
                                   0, nullptr, nullptr);
    });
}

void queue::clear(const storage& target, std::int64_t bytes) {
    // Oclgrind takes memory that has been filled for uninitialised.
    if (device_.platform == "Oclgrind") return write(target, 0, std::vector<std::byte>(bytes));
    const cl_uint zero = 0;
    enqueue("clearing a buffer", [&] {
        return clEnqueueFillBuffer(driver().commands.get(), target.buffer, &zero, sizeof zero, 0, bytes, 0, nullptr,
                                   nullptr);
    });
}

void queue::follow(queue& other) {
    std::vector<cl::Event> marker(1);
    check_status(other.driver().commands.enqueueMarkerWithWaitList(nullptr, marker.data()), "ordering two queues");
    other.flush();
    check_status(driver().commands.enqueueBarrierWithWaitList(&marker), "ordering two queues");
}

void queue::flush() { check_status(driver().commands.flush(), "starting queued work"); }

void queue::finish() {
    if (is_open_) check_status(driver().commands.finish(), "waiting for the device");
}

void queue::limit_backlog() {
    constexpr std::uint32_t batch_size = 512;
    if (++launches_ % batch_size != 0) return;
    const std::lock_guard lock(batch_mutex_);
    driver_objects& objects = driver();
    if (objects.batch.get() != nullptr) check_status(objects.batch.wait(), "waiting for the device");
    check_status(objects.commands.enqueueMarkerWithWaitList(nullptr, &objects.batch), "marking the queue");
}

}  // namespace lazy::detail
