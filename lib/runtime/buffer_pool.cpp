#include "lib/runtime/buffer_pool.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <memory>
#include <span>

#include <lazy_array/error.hpp>
#include <lazy_array/settings.hpp>

#include "lib/core/extents.hpp"
#include "lib/core/host_tuning.hpp"
#include "lib/core/memory_notes.hpp"
#include "lib/runtime/counters.hpp"
#include "lib/runtime/host_pages.hpp"
#include "lib/runtime/opencl.hpp"
#include "lib/runtime/timed.hpp"

namespace lazy {
namespace {

std::atomic<std::int64_t> memory_limit{0};
std::atomic<std::int64_t> pool_limit{-1};

/// A pool may always keep so much,
constexpr std::int64_t least_allowance = std::int64_t{32} << 20;
/// and can earn room for so many times its peak, beside the peak itself.
constexpr std::int64_t most_peaks_earned = 3;

/// Sizes are rounded up by a sixteenth at most, so that arrays of nearly one size share buffers.
std::int64_t capacity_for(std::int64_t bytes) {
    const auto step = std::max<std::int64_t>(256, static_cast<std::int64_t>(std::bit_floor<std::uint64_t>(bytes)) / 16);
    return detail::divide_up(std::max<std::int64_t>(bytes, 1), step) * step;
}

/// Host memory that a buffer lies over.
struct pages_under_buffer {
    pages_under_buffer(std::byte* first, std::int64_t size) : start(first), bytes(size) {}
    pages_under_buffer(const pages_under_buffer&) = delete;
    pages_under_buffer& operator=(const pages_under_buffer&) = delete;
    ~pages_under_buffer() { detail::free_host_memory(start, bytes); }

    std::byte* start;
    std::int64_t bytes;
};

/// Destroys `owned` once the driver is done with `buffer`.
template <class T>
void destroy_after(cl_mem buffer, std::unique_ptr<T> owned) {
    clSetMemObjectDestructorCallback(
        buffer, [](cl_mem /*unused*/, void* object) { delete static_cast<T*>(object); }, owned.release());
}

void count_in_use(std::int64_t bytes) {
    const std::int64_t in_use = detail::counters.bytes_in_use += bytes;
    std::int64_t peak = detail::counters.peak_bytes;
    while (peak < in_use && !detail::counters.peak_bytes.compare_exchange_weak(peak, in_use)) {
    }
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
    detail::drop_all_notes();
    for (detail::queue* each : detail::queue::all()) each->pool().trim();
}

namespace detail {

storage::~storage() {
    if (owner == nullptr || is_forked_child()) return;
    forget_contents(*this);
    if (capacity > 0) owner->pool().give_back(*this);
    if (capacity > 0 || buffer == nullptr) return;
    if (is_borrowed && keeper && owner->has_abandoned_work()) {
        // The program has just refused to wait for this work.
        destroy_after(buffer, std::make_unique<std::shared_ptr<void>>(std::move(keeper)));
    } else if (is_borrowed) {
        const timed waiting(activity::wait, "for the device");
        clFinish(owner->open().commands.get());
    }
    clReleaseMemObject(buffer);
}

void make_room() {
    for (queue* each : queue::all()) each->finish();
    lazy::trim();
}

std::shared_ptr<storage> buffer_pool::allocate(std::int64_t bytes, bool on_host) {
    try {
        return allocate_at_once(bytes, on_host);
    } catch (const out_of_memory&) {
        make_room();
        return allocate_at_once(bytes, on_host);
    }
}

std::shared_ptr<storage> buffer_pool::allocate_at_once(std::int64_t bytes, bool on_host) {
    using side = storage::side;
    const hardware& device = owner_.device();
    if (bytes > device.largest_buffer) {
        throw out_of_memory(fmt::format("an array of {} bytes is over the largest buffer of {}, which is {} bytes",
                                        bytes, device.name, device.largest_buffer));
    }
    const std::int64_t capacity = std::min(capacity_for(bytes), device.largest_buffer);
    const side holder = device.shares_memory ? side::shared : on_host ? side::host : side::device;
    const block found = holder == side::host ? block{nullptr, allocate_host_memory(capacity)}
                                             : find_block(capacity, on_host && owner_.is_busy());
    if (!found) refuse(bytes);
    count_in_use(bytes);
    auto memory = std::make_shared<storage>(&owner_, found.buffer, bytes, capacity, found.host, holder);
    memory->is_from_host.store(holder != side::device && bytes <= host_tuning.small_bytes, std::memory_order_relaxed);
    return memory;
}

cl_mem buffer_pool::buffer_for(const storage& memory) {
    const block found = find_block(memory.capacity, false);
    if (!found) refuse(memory.bytes);
    return found.buffer;
}

void buffer_pool::refuse(std::int64_t bytes) const {
    const hardware& device = owner_.device();
    const std::int64_t limit = memory_limit;
    throw out_of_memory(fmt::format("no room for {} bytes on {}: arrays hold {} bytes, and {} is {}", bytes,
                                    device.name, counters.bytes_in_use.load(),
                                    limit > 0 ? "the memory limit" : "its memory",
                                    limit > 0 ? limit : device.memory_bytes));
}

buffer_pool::block buffer_pool::find_block(std::int64_t capacity, bool without_buffer) {
    block found = take(capacity, without_buffer);
    if (!found) found = create(capacity);
    if (found) return found;
    lazy::trim();
    return create(capacity);
}

buffer_pool::block buffer_pool::take(std::int64_t capacity, bool without_buffer) {
    const std::lock_guard lock(mutex_);
    size_class& wanted = sizes_[capacity];
    const auto latest = std::find_if(wanted.idle.rbegin(), wanted.idle.rend(), [&](const idle_block& each) {
        return !without_buffer || each.memory.buffer == nullptr;
    });
    if (latest != wanted.idle.rend()) {
        const block found = latest->memory;
        wanted.idle.erase(std::next(latest).base());
        pooled_ -= capacity;
        counters.bytes_pooled -= capacity;
        note_use(capacity);
        return found;
    }
    const std::int64_t peak = std::max(peak_, in_use_ + capacity);
    const std::int64_t most_earned = most_peaks_earned * peak;
    if (wanted.missed > 0 && evicted_ - wanted.evicted_at <= most_earned) {
        --wanted.missed;
        earned_ = std::min(earned_ + capacity, most_earned);
    }
    shrink_to(std::max(least_allowance, peak) + earned_);
    return {};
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
        for (const idle_block& each : std::span(oldest.idle).first(count)) release(each.memory, capacity);
        oldest.idle.erase(oldest.idle.begin(), oldest.idle.begin() + count);
        pooled_ -= count * capacity;
        counters.bytes_pooled -= count * capacity;
        evicted_ += count * capacity;
        oldest.missed += count;
        oldest.evicted_at = evicted_;
    }
}

buffer_pool::block buffer_pool::create(std::int64_t capacity) {
    refuse_forked_child();
    hardware& device = owner_.device();
    const std::int64_t limit =
        memory_limit > 0 ? std::min(memory_limit.load(), device.memory_bytes) : device.memory_bytes;
    if (device.allocated + capacity > limit) return {};
    block made;
    if (device.shares_memory) {
        made.host = allocate_host_memory(capacity);
    } else {
        cl_int status = CL_SUCCESS;
        made.buffer = clCreateBuffer(device.driver().context.get(), CL_MEM_READ_WRITE, capacity, nullptr, &status);
        if (!is_allocation_failure(status)) check_status(status, "allocating a buffer");
    }
    if (!made) return {};
    device.allocated += capacity;
    const std::lock_guard lock(mutex_);
    note_use(capacity);
    return made;
}

void buffer_pool::give_back(const storage& memory) noexcept {
    counters.bytes_in_use -= memory.bytes;
    block returned{memory.buffer, memory.host};
    if (!owner_.device().shares_memory && returned.host != nullptr)
        free_host_memory(std::exchange(returned.host, nullptr), memory.capacity);
    if (!returned) return;
    const std::int64_t limit = pool_limit < 0 ? owner_.device().memory_bytes / 4 : pool_limit.load();
    const std::lock_guard lock(mutex_);
    in_use_ -= memory.capacity;
    if (memory.is_external || memory.capacity > limit) return release(returned, memory.capacity);
    shrink_to(limit - memory.capacity);
    try {
        sizes_[memory.capacity].idle.push_back({returned, ++returns_});
    } catch (const std::bad_alloc&) {
        return release(returned, memory.capacity);
    }
    pooled_ += memory.capacity;
    counters.bytes_pooled += memory.capacity;
}

void buffer_pool::release(block unwanted, std::int64_t capacity) noexcept {
    owner_.device().allocated -= capacity;
    if (unwanted.buffer == nullptr) return free_host_memory(unwanted.host, capacity);
    if (unwanted.host != nullptr)
        destroy_after(unwanted.buffer, std::make_unique<pages_under_buffer>(unwanted.host, capacity));
    clReleaseMemObject(unwanted.buffer);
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
