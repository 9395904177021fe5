#include "lib/runtime/buffer_pool.hpp"

#include <fmt/format.h>
#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <memory>
#include <span>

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
/// A pool may always keep so much,
constexpr std::int64_t least_allowance = std::int64_t{32} << 20;
/// and can earn room for so many times its peak, beside the peak itself.
constexpr std::int64_t most_peaks_earned = 3;

/// Sizes are rounded up by a sixteenth at most, so that arrays of nearly one size share buffers.
std::int64_t capacity_for(std::int64_t bytes) {
    const auto step = std::max<std::int64_t>(256, static_cast<std::int64_t>(std::bit_floor<std::uint64_t>(bytes)) / 16);
    return detail::divide_up(std::max<std::int64_t>(bytes, 1), step) * step;
}

/// Memory straight from the system, which gets it back at once, as it may not from `free`.
struct mapped_pages {
    explicit mapped_pages(std::size_t bytes)
        : size(bytes), start(mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)) {}
    mapped_pages(const mapped_pages&) = delete;
    mapped_pages& operator=(const mapped_pages&) = delete;
    ~mapped_pages() {
        if (start != MAP_FAILED) munmap(start, size);
    }

    std::size_t size;
    void* start;
};

/// Destroys `owned` once the driver is done with `buffer`.
template <class T>
void destroy_after(cl_mem buffer, std::unique_ptr<T> owned) {
    clSetMemObjectDestructorCallback(
        buffer, [](cl_mem /*unused*/, void* object) { delete static_cast<T*>(object); }, owned.release());
}

/// On a CPU, first touching ordinary pages costs several times the kernel that does it.
cl_mem create_on_huge_pages(cl_context context, std::int64_t capacity, cl_int& status) {
    const auto size = static_cast<std::size_t>(detail::divide_up(capacity, huge_page) * huge_page);
    auto pages = std::make_unique<mapped_pages>(size + huge_page);
    status = CL_OUT_OF_HOST_MEMORY;
    if (pages->start == MAP_FAILED) return nullptr;
    void* aligned = pages->start;
    std::size_t room = pages->size;
    std::align(huge_page, size, aligned, room);
#ifdef MADV_HUGEPAGE
    madvise(aligned, size, MADV_HUGEPAGE);
#endif
    cl_mem buffer = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, capacity, aligned, &status);
    if (buffer != nullptr) destroy_after(buffer, std::move(pages));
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
        if (is_borrowed && keeper && owner->has_abandoned_work()) {
            // The program has just refused to wait for this work.
            destroy_after(buffer, std::make_unique<std::shared_ptr<void>>(std::move(keeper)));
        } else if (is_borrowed) {
            clFinish(owner->driver().commands.get());
        }
        clReleaseMemObject(buffer);
    } else {
        owner->pool().give_back(*this);
    }
}

void make_room() {
    for (queue* each : queue::all()) each->finish();
    lazy::trim();
}

std::shared_ptr<storage> buffer_pool::allocate(std::int64_t bytes) {
    try {
        return allocate_at_once(bytes);
    } catch (const out_of_memory&) {
        make_room();
        return allocate_at_once(bytes);
    }
}

std::shared_ptr<storage> buffer_pool::allocate_at_once(std::int64_t bytes) {
    const hardware& device = owner_.device();
    if (bytes > device.largest_buffer) {
        throw out_of_memory(fmt::format("an array of {} bytes is over the largest buffer of {}, which is {} bytes",
                                        bytes, device.name, device.largest_buffer));
    }
    const std::int64_t capacity = std::min(capacity_for(bytes), device.largest_buffer);
    cl_mem buffer = take(capacity);
    if (buffer == nullptr) buffer = create(capacity);
    if (buffer == nullptr) {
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
    size_class& wanted = sizes_[capacity];
    if (!wanted.idle.empty()) {
        cl_mem buffer = wanted.idle.back().buffer;
        wanted.idle.pop_back();
        pooled_ -= capacity;
        counters.bytes_pooled -= capacity;
        note_use(capacity);
        return buffer;
    }
    const std::int64_t peak = std::max(peak_, in_use_ + capacity);
    const std::int64_t most_earned = most_peaks_earned * peak;
    if (wanted.missed > 0 && evicted_ - wanted.evicted_at <= most_earned) {
        --wanted.missed;
        earned_ = std::min(earned_ + capacity, most_earned);
    }
    shrink_to(std::max(least_allowance, peak) + earned_);
    return nullptr;
}

void buffer_pool::note_use(std::int64_t capacity) noexcept {
    in_use_ += capacity;
    peak_ = std::max(peak_, in_use_);
}

void buffer_pool::shrink_to(std::int64_t bytes) noexcept {
    const auto age_order = [](const auto& entry) {
        return entry.second.idle.empty() ? UINT64_MAX : entry.second.idle.front().serial;
    };
    while (pooled_ > bytes) {
        auto& [capacity, oldest] = *std::ranges::min_element(sizes_, {}, age_order);
        const auto count = std::min(std::ssize(oldest.idle), divide_up(pooled_ - bytes, capacity));
        for (const idle_buffer& each : std::span(oldest.idle).first(count)) release(each.buffer, capacity);
        oldest.idle.erase(oldest.idle.begin(), oldest.idle.begin() + count);
        pooled_ -= count * capacity;
        counters.bytes_pooled -= count * capacity;
        evicted_ += count * capacity;
        oldest.missed += count;
        oldest.evicted_at = evicted_;
    }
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
    const std::lock_guard lock(mutex_);
    note_use(capacity);
    return buffer;
}

void buffer_pool::give_back(const storage& memory) noexcept {
    counters.bytes_in_use -= memory.bytes;
    const std::int64_t limit = pool_limit < 0 ? owner_.device().memory_bytes / 4 : pool_limit.load();
    const std::lock_guard lock(mutex_);
    in_use_ -= memory.capacity;
    if (memory.is_external || memory.capacity > limit) return release(memory.buffer, memory.capacity);
    shrink_to(limit - memory.capacity);
    try {
        sizes_[memory.capacity].idle.push_back({memory.buffer, ++returns_});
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
    shrink_to(0);
    sizes_.clear();
    peak_ = in_use_;
    evicted_ = earned_ = 0;
}

}  // namespace detail
}  // namespace lazy
