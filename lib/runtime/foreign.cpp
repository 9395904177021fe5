#include "lib/runtime/foreign.hpp"

#include <fmt/format.h>

#include <map>

#include <lazy_array/error.hpp>

#include "lib/runtime/opencl.hpp"
#include "lib/runtime/residence.hpp"
#include "lib/runtime/timed.hpp"
#include "lib/runtime/timed_command.hpp"

namespace lazy::detail {
namespace {

std::shared_ptr<storage> create_over_host(queue& owner, cl_mem_flags flags, void* start, std::int64_t bytes) {
    cl_int status = CL_SUCCESS;
    cl_mem buffer = clCreateBuffer(native_context(owner), flags, bytes, start, &status);
    check_status(status, fmt::format("making a buffer of {} bytes in host memory", bytes));
    return std::make_shared<storage>(&owner, buffer, bytes, 0);
}

struct copied_region {
    const std::byte* start;
    /// Whether the driver's copy has writes that the host's memory lacks.
    bool is_written = false;
};

/// The live borrowed buffers on devices whose drivers keep a copy of each.
struct copied_regions {
    std::mutex mutex;
    std::map<const storage*, copied_region> live;
};

/// Mapping a buffer brings the memory that it was made over up to date.
cl_int write_back(const storage& memory) {
    const timed waiting(activity::wait, "for a copy from the device", memory.bytes);
    cl_command_queue commands = native_queue(*memory.owner);
    cl_int status = CL_SUCCESS;
    void* const start = clEnqueueMapBuffer(commands, memory.buffer, CL_TRUE, CL_MAP_READ, 0, memory.bytes, 0, nullptr,
                                           nullptr, &status);
    return status != CL_SUCCESS ? status : clEnqueueUnmapMemObject(commands, memory.buffer, start, 0, nullptr, nullptr);
}

copied_regions& the_copied_regions() {
    static auto* const regions = new copied_regions;
    return *regions;
}

}  // namespace

queue& adopt_queue(cl_command_queue commands) {
    static std::mutex mutex;
    if (commands == nullptr) throw device_error("adopt: the queue is null");
    const cl::CommandQueue given(commands, true);
    if ((given.getInfo<CL_QUEUE_PROPERTIES>() & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0) {
        throw device_error("adopt: the queue is out of order; lazy_array needs an in-order one");
    }
    note_driver_started();
    auto place = std::make_unique<hardware::driver_objects>(
        hardware::driver_objects{given.getInfo<CL_QUEUE_DEVICE>(), given.getInfo<CL_QUEUE_CONTEXT>()});
    const std::lock_guard lock(mutex);
    hardware* device = nullptr;
    for (queue* known : queue::all()) {
        if (!known->is_open()) continue;
        if (native_queue(*known) == commands) return *known;
        const auto& other = known->device().driver();
        if (other.context.get() == place->context.get() && other.device.get() == place->device.get())
            device = &known->device();
    }
    if (device == nullptr) {
        auto described = std::make_unique<hardware>(std::move(place));
        described->require_usable();
        device = described.release();
    }
    queue& adopted = queue::make(*device, std::make_unique<queue::driver_objects>(queue::driver_objects{given, {}}));
    adopted.driver();
    return adopted;
}

cl_command_queue native_queue(queue& ours) { return ours.driver().commands.get(); }

cl_context native_context(queue& ours) {
    ours.open();
    return ours.device().driver().context.get();
}

std::shared_ptr<storage> wrap_buffer(queue& owner, cl_mem buffer, std::int64_t bytes) {
    if (buffer == nullptr) throw device_error("wrap: the buffer is null");
    const cl::Buffer given(buffer, true);
    if (given.getInfo<CL_MEM_CONTEXT>().get() != native_context(owner)) {
        throw device_error("wrap: the buffer belongs to another context; adopt a queue of that context first");
    }
    const auto size = static_cast<std::int64_t>(given.getInfo<CL_MEM_SIZE>());
    if (size < bytes)
        throw shape_error(fmt::format("wrap: the shape takes {} bytes, but the buffer has {}", bytes, size));
    clRetainMemObject(buffer);
    return std::make_shared<storage>(&owner, buffer, bytes, 0);
}

std::shared_ptr<storage> borrow_memory(queue& owner, void* start, std::int64_t bytes, bool writable) {
    const cl_mem_flags access = writable ? CL_MEM_READ_WRITE : CL_MEM_READ_ONLY;
    std::shared_ptr<storage> memory =
        owner.device().shares_memory ? std::make_shared<storage>(&owner, nullptr, bytes, 0,
                                                                 static_cast<std::byte*>(start), storage::side::shared)
                                     : create_over_host(owner, CL_MEM_USE_HOST_PTR | access, start, bytes);
    memory->is_external = writable;
    memory->is_read_only = !writable;
    memory->is_borrowed = true;
    if (owner.device().shares_memory) return memory;
    std::shared_ptr<storage> listed(memory.get(), [memory](const storage* ending) {
        std::unique_lock lock(the_copied_regions().mutex);
        const auto region = the_copied_regions().live.extract(ending);
        lock.unlock();
        if (region && region.mapped().is_written && !is_forked_child()) write_back(*ending);
    });
    const std::lock_guard lock(the_copied_regions().mutex);
    the_copied_regions().live[memory.get()] = {static_cast<const std::byte*>(start)};
    return listed;
}

void begin_write_to_borrowed(const storage& memory) {
    copied_regions& regions = the_copied_regions();
    const std::lock_guard lock(regions.mutex);
    const auto own = regions.live.find(&memory);
    if (own == regions.live.end()) return;
    const std::byte* const start = own->second.start;
    const std::less<> is_before;
    for (const auto& [other, region] : regions.live) {
        if (other == &memory || !is_before(region.start, start + memory.bytes) ||
            !is_before(start, region.start + other->bytes))
            continue;
        throw value_error(
            fmt::format("cannot write to borrowed memory that another array borrows too: {} keeps a copy for each, and "
                        "one would undo the other's writes; borrow it once and take views, or copy it",
                        memory.owner->device().name));
    }
    own->second.is_written = true;
}

void refresh_mirror(const storage& memory) {
    if (!is_mirrored(memory)) return;
    std::unique_lock lock(the_copied_regions().mutex);
    const copied_region region = the_copied_regions().live.at(&memory);
    lock.unlock();
    if (region.is_written) return;
    check_status(
        clEnqueueWriteBuffer(native_queue(*memory.owner), memory.buffer, CL_FALSE, 0, memory.bytes, region.start, 0,
                             nullptr, timed_command(*memory.owner, "to the device", memory.bytes).event()),
        "copying borrowed memory to the device");
}

void finish_and_write_back(queue& owner) {
    owner.finish();
    const std::lock_guard lock(the_copied_regions().mutex);
    for (auto& [memory, region] : the_copied_regions().live) {
        if (memory->owner == &owner && std::exchange(region.is_written, false))
            check_status(write_back(*memory), "copying to borrowed memory");
    }
}

std::shared_ptr<storage> constant_buffer(queue& owner, std::span<const std::byte> bytes) {
    return create_over_host(owner, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, const_cast<std::byte*>(bytes.data()),
                            std::ssize(bytes));
}

std::shared_ptr<storage> allocate_pinned(queue& owner, std::int64_t bytes) {
    if (owner.device().is_host) return owner.pool().allocate(bytes);
    return create_over_host(owner, CL_MEM_ALLOC_HOST_PTR, nullptr, bytes);
}

std::shared_ptr<std::byte> map_to_host(const std::shared_ptr<storage>& memory, std::int64_t offset, std::int64_t bytes,
                                       bool writable) {
    if (is_on_host(*memory)) {
        std::byte* const start = host_bytes(*memory) + offset;
        if (!writable) return {memory, start};
        note_host_write(*memory);
        ++memory->writable_mappings;
        return {start, [memory](std::byte* /*unused*/) {
                    note_host_write(*memory);
                    --memory->writable_mappings;
                }};
    }
    // PoCL finds the mapping to end by its address. It may thus free another thread's, which that one has yet to read.
    static std::mutex mutex;
    const timed waiting(activity::wait, "for a mapping", bytes);
    cl_command_queue commands = native_queue(*memory->owner);
    memory->owner->wait_interruptibly();
    cl_int status = CL_SUCCESS;
    cl::Event mapped;
    std::unique_lock lock(mutex);
    void* const start =
        clEnqueueMapBuffer(commands, memory->buffer, CL_FALSE, CL_MAP_READ | (writable ? CL_MAP_WRITE : 0), offset,
                           bytes, 0, nullptr, &mapped(), &status);
    lock.unlock();
    check_status(status, "mapping an array into host memory");
    if (writable) forget_contents(*memory);
    memory->writable_mappings += writable ? 1 : 0;
    std::shared_ptr<std::byte> result(static_cast<std::byte*>(start), [memory, commands, writable](std::byte* ending) {
        if (is_forked_child()) return;
        memory->writable_mappings -= writable ? 1 : 0;
        const std::lock_guard alone(mutex);
        clEnqueueUnmapMemObject(commands, memory->buffer, ending, 0, nullptr, nullptr);
    });
    check_status(mapped.wait(), "mapping an array into host memory");
    return result;
}

class pending_copy {
public:
    cl::Event done;
};

std::shared_ptr<pending_copy> start_write(const storage& target, const std::byte* from, std::int64_t bytes) {
    if (target.owner->device().is_host) return target.owner->write(target, 0, {from, from + bytes}), nullptr;
    auto copy = std::make_shared<pending_copy>();
    timed_command timing(*target.owner, "to the device", bytes);
    check_status(clEnqueueWriteBuffer(native_queue(*target.owner), buffer_to_write(target), CL_FALSE, 0, bytes, from, 0,
                                      nullptr, &copy->done()),
                 "copying to the device");
    timing.share(copy->done.get());
    target.owner->note_command();
    target.owner->flush();
    return copy;
}

std::shared_ptr<pending_copy> start_read(const storage& source, std::int64_t offset, std::byte* to,
                                         std::int64_t bytes) {
    if (source.owner->device().is_host) return source.owner->read(source, offset, {to, to + bytes}), nullptr;
    auto copy = std::make_shared<pending_copy>();
    timed_command timing(*source.owner, "from the device", bytes);
    check_status(clEnqueueReadBuffer(native_queue(*source.owner), buffer_to_read(source), CL_FALSE, offset, bytes, to,
                                     0, nullptr, &copy->done()),
                 "reading from the device");
    timing.share(copy->done.get());
    source.owner->note_command();
    source.owner->flush();
    return copy;
}

void wait_for(pending_copy& copy) {
    refuse_forked_child();
    const timed waiting(activity::wait, "for a transfer");
    check_status(copy.done.wait(), "waiting for a transfer");
}

}  // namespace lazy::detail
