#include "lib/runtime/queue.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include <lazy_array/error.hpp>

#include "lib/core/interruption.hpp"
#include "lib/runtime/opencl.hpp"
#include "lib/runtime/residence.hpp"
#include "lib/runtime/timed.hpp"
#include "lib/runtime/timed_command.hpp"

namespace lazy::detail {
namespace {

constexpr std::uint32_t launches_in_batch = 512;
/// Bytes times operations: up to about half a second's work on a few cores, and on a GPU.
constexpr double work_in_cpu_batch = 5e8;
constexpr double work_in_gpu_batch = 5e10;
/// Up to here, one more copy costs less than one more wait.
constexpr std::size_t most_staged_bytes = 64 << 10;
/// A rolled kernel clears byte by byte.
constexpr std::int64_t most_held_cleared_bytes = 256;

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

queue::queue(hardware& device, std::unique_ptr<driver_objects> objects)
    : device_(device), pool_(*this), held_(*this), objects_(std::move(objects)) {}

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
    driver_objects& objects = open();
    release_launches();
    uses_.fetch_add(1, std::memory_order_relaxed);
    return objects;
}

queue::driver_objects& queue::open() {
    refuse_forked_child();
    if (is_open_.load(std::memory_order_acquire)) return *objects_;
    const hardware::driver_objects& place = device_.driver();
    std::call_once(opened_, [&] {
        if (objects_->commands.get() == nullptr) {
            cl_int status = CL_SUCCESS;
            // Timing makes each read from an NVIDIA GPU a third slower. Only that driver can switch it on later.
            objects_->switches_timing = device_.traits().is_nvidia;
            const cl_command_queue_properties timing = objects_->switches_timing ? 0 : CL_QUEUE_PROFILING_ENABLE;
            objects_->commands = cl::CommandQueue(place.context, place.device, timing, &status);
            check_status(status, "creating a queue");
        }
        is_open_ = true;
    });
    return *objects_;
}

bool queue::try_to_hold(const launch_request& launch) {
    while (!held_.try_to_add(launch)) {
        if (!launch.is_short) return false;
        release_launches();
    }
    ++launches_;
    note_command();
    return true;
}

void queue::release_launches() {
    if (held_.is_empty()) return;
    const timed rolling(activity::engine, "roll launches");
    const driver_objects& objects = open();
    try {
        held_.release();
    } catch (const out_of_memory&) {
        for (queue* each : all()) each->pool().trim();
        held_.release();
    }
    check_status(objects.commands.flush(), "starting queued work");
    end_batch_if_full();
}

void release_all_launches() {
    if (is_forked_child()) return;
    for (queue* each : queue::all()) {
        try {
            if (each->holds_launches()) each->driver();
        } catch (const error&) {  // NOLINT(bugprone-empty-catch): they are still held
        }
    }
}

bool queue::needs_interruptible_wait() const { return launches_ != finished_launches_ && is_interruptible(); }

void queue::wait_for(cl_event command, std::uint32_t launches, staging_bytes staging) {
    check_status(open().commands.flush(), "starting queued work");
    try {
        wait_for_event(device_, command, std::move(staging));
    } catch (const interrupted&) {
        has_abandoned_work_ = true;
        throw;
    }
    has_abandoned_work_ = false;
    finished_launches_ = launches;
}

void queue::wait_interruptibly() {
    if (!needs_interruptible_wait()) return;
    const std::uint32_t launches = launches_;
    cl::Event marker;
    check_status(driver().commands.enqueueMarkerWithWaitList(nullptr, &marker), "marking the queue");
    wait_for(marker.get(), launches);
    unflushed_work_ = 0;
}

staging_bytes queue::staging_for(std::size_t size) {
    if (!needs_interruptible_wait()) return nullptr;
    // A GPU's driver may block in a copy to ordinary memory, whatever it is told.
    if (size <= most_staged_bytes && device_.traits().is_cpu) {
        unflushed_work_ = 0;
        return std::make_shared<std::vector<std::byte>>(size);
    }
    wait_interruptibly();
    return nullptr;
}

void queue::write(const storage& target, std::int64_t offset, std::span<const std::byte> bytes) {
    if (is_on_host(target)) {
        const timed copying(activity::transfer, "from the program", std::ssize(bytes));
        std::ranges::copy(bytes, host_bytes(target) + offset);
        return note_host_write(target);
    }
    forget_contents(target);
    const timed waiting(activity::wait, "for a copy to the device");
    const staging_bytes staging = staging_for(bytes.size());
    if (staging) std::ranges::copy(bytes, staging->begin());
    const std::uint32_t launches = launches_;
    cl::Event copied;
    timed_command copy(*this, "to the device", bytes.size());
    enqueue("copying to the device", [&] {
        return clEnqueueWriteBuffer(driver().commands.get(), target.buffer, staging ? CL_FALSE : CL_TRUE, offset,
                                    bytes.size(), staging ? staging->data() : bytes.data(), 0, nullptr,
                                    staging ? &copied() : copy.event());
    });
    copy.share(copied.get());
    if (staging) wait_for(copied.get(), launches, staging);
}

void queue::read(const storage& source, std::int64_t offset, std::span<std::byte> bytes) {
    if (is_on_host(source)) {
        const timed copying(activity::transfer, "to the program", std::ssize(bytes));
        return void(std::copy_n(host_bytes(source) + offset, bytes.size(), bytes.begin()));
    }
    const timed waiting(activity::wait, "for a copy from the device");
    const staging_bytes staging = staging_for(bytes.size());
    const std::uint32_t launches = launches_;
    cl::Event copied;
    timed_command copy(*this, "from the device", bytes.size());
    enqueue("reading from the device", [&] {
        return clEnqueueReadBuffer(driver().commands.get(), source.buffer, staging ? CL_FALSE : CL_TRUE, offset,
                                   bytes.size(), staging ? staging->data() : bytes.data(), 0, nullptr,
                                   staging ? &copied() : copy.event());
    });
    copy.share(copied.get());
    if (!staging) return;
    wait_for(copied.get(), launches, staging);
    std::ranges::copy(*staging, bytes.begin());
}

void queue::upload(cl_mem target, std::span<const std::byte> bytes) {
    driver();
    start_upload(target, bytes);
}

void queue::start_upload(cl_mem target, std::span<const std::byte> bytes) {
    driver_objects& objects = open();
    const std::lock_guard lock(upload_mutex_);
    auto& uploads = objects.uploads;
    while (!uploads.empty() && uploads.front().first.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>() <= CL_COMPLETE)
        uploads.pop_front();
    std::vector<std::byte> staged(bytes.begin(), bytes.end());
    cl::Event copied;
    timed_command copy(*this, "to the device", bytes.size());
    enqueue("copying to the device", [&] {
        return clEnqueueWriteBuffer(objects.commands.get(), target, CL_FALSE, 0, staged.size(), staged.data(), 0,
                                    nullptr, &copied());
    });
    copy.share(copied.get());
    uploads.emplace_back(std::move(copied), std::move(staged));
    note_command();
}

void queue::clear(const storage& target, std::int64_t bytes) {
    if (is_on_host(target) && (!is_in_use_by_device(target) || target.is_from_host)) {
        std::fill_n(host_bytes(target), bytes, std::byte{});
        return note_host_write(target);
    }
    cl_mem buffer = buffer_to_write(target);
    if (holds_launches() && bytes <= most_held_cleared_bytes)
        return hold_filling({&buffer, 1}, {.offset = 0, .bytes = static_cast<std::uint32_t>(bytes), .clears = 1});
    release_launches();
    start_clearing(buffer, bytes);
}

void queue::read_each(std::span<const storage* const> sources, std::span<std::byte> bytes) {
    const auto share = static_cast<std::uint32_t>(bytes.size() / sources.size());
    const std::shared_ptr<storage> gathered = pool_.allocate(std::ssize(bytes));
    for (std::uint32_t i = 0; i < sources.size(); ++i) {
        hold_filling(std::array{buffer_to_write(*gathered), buffer_to_read(*sources[i])},
                     {.offset = i * share, .bytes = share, .clears = 0});
    }
    read(*gathered, 0, bytes);
}

void queue::hold_filling(std::span<const cl_mem> buffers, const filling_arguments& filled) {
    try_to_hold({nullptr, buffers, 1, std::as_bytes(std::span(&filled, 1)), 1, true, 0});
}

void queue::start_clearing(cl_mem target, std::size_t bytes) {
    // Oclgrind takes memory that has been filled for uninitialised.
    if (device_.platform == "Oclgrind") return start_upload(target, std::vector<std::byte>(bytes));
    const cl_uint zero = 0;
    enqueue("clearing a buffer", [&] {
        return clEnqueueFillBuffer(open().commands.get(), target, &zero, sizeof zero, 0, bytes, 0, nullptr,
                                   timed_command(*this, "clear", bytes).event());
    });
    note_command();
}

void queue::follow(queue& other) {
    if (!other.is_open_) return;
    std::vector<cl::Event> marker(1);
    check_status(other.driver().commands.enqueueMarkerWithWaitList(nullptr, marker.data()), "ordering two queues");
    other.flush();
    check_status(driver().commands.enqueueBarrierWithWaitList(&marker), "ordering two queues");
    // What the other queue has launched can keep a wait here long.
    --finished_launches_;
    note_command();
}

void queue::flush() {
    if (!is_open_) return;
    const timed starting(activity::engine, "start queued work");
    unflushed_work_.store(0, std::memory_order_relaxed);
    check_status(driver().commands.flush(), "starting queued work");
}

void queue::finish() {
    if (!is_open_) return;
    const timed waiting(activity::wait, "for the device");
    release_launches();
    const std::uint64_t commands = commands_;
    wait_interruptibly();
    check_status(driver().commands.finish(), "waiting for the device");
    // If a thread with a later count gets here first, the queue only seems busy.
    finished_commands_ = commands;
}

void queue::count_launch() {
    ++launches_;
    end_batch_if_full();
}

void queue::end_batch_if_full() {
    if (launches_ - batch_start_ < launches_in_batch) return;
    batch_start_ = launches_.load();
    end_batch();
}

void queue::limit_backlog() {
    if (has_overdue_batch_) catch_up();
    count_launch();
}

void queue::end_batch() {
    const std::lock_guard lock(batch_mutex_);
    driver_objects& objects = open();
    if (objects.overdue_batch.get() != nullptr) return;
    objects.overdue_batch = std::exchange(objects.batch, {});
    has_overdue_batch_ = objects.overdue_batch.get() != nullptr;
    unflushed_work_ = 0;
    check_status(objects.commands.enqueueMarkerWithWaitList(nullptr, &objects.batch), "marking the queue");
}

bool queue::has_much_work() const {
    return unflushed_work_ >= (device_.is_gpu ? work_in_gpu_batch : work_in_cpu_batch) && is_interruptible();
}

bool queue::is_behind() const { return has_overdue_batch_ || has_much_work(); }

void queue::catch_up() {
    const timed waiting(activity::wait, "for the device to catch up");
    if (!has_overdue_batch_) {
        // Releasing may end the batch by itself.
        const std::uint32_t start = batch_start_;
        release_launches();
        if (batch_start_ == start) end_batch();
    }
    std::unique_lock lock(batch_mutex_);
    cl::Event& overdue = open().overdue_batch;
    const cl::Event awaited = overdue;
    if (awaited.get() == nullptr) return;
    lock.unlock();
    wait_for(awaited.get(), finished_launches_);
    lock.lock();
    if (overdue.get() != awaited.get()) return;
    overdue = {};
    has_overdue_batch_ = false;
}

}  // namespace lazy::detail
