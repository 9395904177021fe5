#include "lib/runtime/buffer_pool.hpp"

#include <fmt/format.h>
#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <cstdlib>

#include <lazy_array/error.hpp>
#include <lazy_array/settings.hpp>

#include "lib/core/extents.hpp"
#include "lib/runtime/counters.hpp"
#include "lib/runtime/opencl.hpp"

namespace lazy {
namespace {

std::atomic<std::int64_t> memory_limit{0};
std::atomic<std::int64_t> pool_limit{-1};

constexpr std::int64_t huge_page = std::int64_t{2} << 20;

/// Sizes are rounded up by a sixteenth at most, so that arrays of nearly one size share buffers.
std::int64_t capacity_for(std::int64_t bytes) {
    const auto step = std::max<std::int64_t>(256, static_cast<std::int64_t>(std::bit_floor<std::uint64_t>(bytes)) / 16);
    return detail::divide_up(std::max<std::int64_t>(bytes, 1), step) * step;
}

/// On a CPU, first touching ordinary pages costs several times the kernel that does it.
cl_mem create_on_huge_pages(cl_context context, std::int64_t capacity, cl_int& status) {
    const auto size = static_cast<std::size_t>(detail::divide_up(capacity, huge_page) * huge_page);
    void* const pages = std::aligned_alloc(huge_page, size);
    status = CL_OUT_OF_HOST_MEMORY;
    if (pages == nullptr) return nullptr;
#ifdef MADV_HUGEPAGE
    madvise(pages, size, MADV_HUGEPAGE);
#endif
    cl_mem buffer = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, capacity, pages, &status);
    if (buffer == nullptr) {
        std::free(pages);
    } else {
        clSetMemObjectDestructorCallback(
            buffer, [](cl_mem /*unused*/, void* memory) { std::free(memory); }, pages);
    }
    return buffer;
}

}  // namespace

void set_memory_limit(std::int64_t bytes) {
    if (bytes < 0) throw value_error(fmt::format("set_memory_limit: {} bytes is negative", bytes));
    memory_limit = bytes;
    trim();
}

void set_pool_limit(std::int64_t bytes) {
    if (bytes < 0) throw value_error(fmt::format("set_pool_limit: {} bytes is negative", bytes));
    pool_limit = bytes;
    trim();
}

void trim() {
    for (detail::queue* each : detail::queue::all()) each->pool().trim();
}

namespace detail {

storage::~storage() {
    if (buffer == nullptr) return;
    if (is_forked_child()) return;
    if (capacity == 0) {
        if (is_borrowed) clFinish(owner->driver().commands.get());
        clReleaseMemObject(buffer);
    } else {
        owner->pool().give_back(*this);
    }
}

std::shared_ptr<storage> buffer_pool::allocate(std::int64_t bytes) {
    const hardware& device = owner_.device();
    if (bytes > device.largest_buffer) {
        throw out_of_memory(fmt::format("an array of {} bytes is over the largest buffer of {}, which is {} bytes",
                                        bytes, device.name, device.largest_buffer));
    }
    const std::int64_t capacity = std::min(capacity_for(bytes), device.largest_buffer);
    cl_mem buffer = take(capacity);
    if (buffer == nullptr) buffer = create(capacity);
    if (buffer == nullptr) {
        for (queue* each : queue::all()) each->finish();
        lazy::trim();
        buffer = create(capacity);
    }
    if (buffer == nullptr) {
        const std::int64_t limit = memory_limit;
        throw out_of_memory(fmt::format("no room for {} bytes on {}: arrays hold {} bytes, and {} is {}", bytes,
                                        device.name, counters.bytes_in_use.load(),
                                        limit > 0 ? "the memory limit" : "its memory",
                                        limit > 0 ? limit : device.memory_bytes));
    }
    const std::int64_t in_use = counters.bytes_in_use += bytes;
    std::int64_t peak = counters.peak_bytes;
    while (peak < in_use && !counters.peak_bytes.compare_exchange_weak(peak, in_use)) {
    }
    return std::make_shared<storage>(&owner_, buffer, bytes, capacity);
}

cl_mem buffer_pool::take(std::int64_t capacity) {
    const std::lock_guard lock(mutex_);
    const auto found = free_.find(capacity);
    if (found == free_.end() || found->second.empty()) return nullptr;
    cl_mem buffer = found->second.back();
    found->second.pop_back();
    pooled_ -= capacity;
    counters.bytes_pooled -= capacity;
    return buffer;
}

cl_mem buffer_pool::create(std::int64_t capacity) {
    refuse_forked_child();
    hardware& device = owner_.device();
    const std::int64_t limit =
        memory_limit > 0 ? std::min(memory_limit.load(), device.memory_bytes) : device.memory_bytes;
    if (device.allocated + capacity > limit) return nullptr;
    cl_context context = device.driver().context.get();
    cl_int status = CL_SUCCESS;
    cl_mem buffer = device.traits().is_cpu && capacity >= huge_page
                        ? create_on_huge_pages(context, capacity, status)
                        : clCreateBuffer(context, CL_MEM_READ_WRITE, capacity, nullptr, &status);
    if (is_allocation_failure(status)) return nullptr;
    check_status(status, "allocating a buffer");
    device.allocated += capacity;
    return buffer;
}

void buffer_pool::give_back(const storage& memory) noexcept {
    counters.bytes_in_use -= memory.bytes;
    const std::int64_t limit = pool_limit < 0 ? owner_.device().memory_bytes / 4 : pool_limit.load();
    if (memory.is_external || memory.capacity > limit) return release(memory.buffer, memory.capacity);
    std::unique_lock lock(mutex_);
    if (pooled_ + memory.capacity > limit) {
        // Starting afresh drops the sizes that the program has moved on from.
        lock.unlock();
        trim();
        lock.lock();
    }
    try {
        free_[memory.capacity].push_back(memory.buffer);
    } catch (const std::bad_alloc&) {
        return release(memory.buffer, memory.capacity);
    }
    pooled_ += memory.capacity;
    counters.bytes_pooled += memory.capacity;
}

void buffer_pool::release(cl_mem buffer, std::int64_t capacity) noexcept {
    clReleaseMemObject(buffer);
    owner_.device().allocated -= capacity;
}

void buffer_pool::trim() noexcept {
    const std::lock_guard lock(mutex_);
    for (const auto& [capacity, buffers] : free_) {
        for (cl_mem buffer : buffers) release(buffer, capacity);
    }
    free_.clear();
    counters.bytes_pooled -= std::exchange(pooled_, 0);
}

}  // namespace detail
}  // namespace lazy
