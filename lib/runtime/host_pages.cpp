#include "lib/runtime/host_pages.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>

#include "lib/core/extents.hpp"

namespace lazy::detail {
namespace {

constexpr std::size_t widest_vector_bytes = 128;
/// From this size on, memory comes straight from the system, which gets it back at once, as it may not from `free`.
/// It is in huge pages, since first touching ordinary ones costs several times the kernel that does it.
constexpr std::int64_t huge_page = std::int64_t{2} << 20;

constexpr std::int64_t page = 4096;
/// Arrays of this size and more would all start at the same place in a page.
constexpr std::int64_t least_staggered_bytes = 32 << 10;
/// Larger ones wait for memory and not for a cache, and their transposes are quicker from the start of a page.
constexpr std::int64_t most_staggered_bytes = 32 << 20;

/// A kernel goes through several arrays in step. If they started alike, they would compete for the same sets of every
/// cache, and each load would seem to follow a store. An odd number of vectors reaches every place in a page in turn.
std::int64_t next_stagger() {
    static constinit std::atomic<std::uint32_t> count{0};
    return static_cast<std::int64_t>(count++ % (page / widest_vector_bytes) * 9 * widest_vector_bytes);
}

std::int64_t distance_into(const std::byte* address, std::int64_t unit) {
    return static_cast<std::int64_t>(reinterpret_cast<std::uintptr_t>(address) % unit);
}

/// A last piece stays in small pages, rather than take a whole huge one.
std::int64_t mapped_bytes(std::int64_t used) {
    const std::int64_t unit = used % huge_page < huge_page / 16 ? std::int64_t{sysconf(_SC_PAGESIZE)} : huge_page;
    return divide_up(used, unit) * unit;
}

}  // namespace

std::byte* allocate_host_memory(std::int64_t bytes) noexcept {
    if (bytes < least_staggered_bytes) return static_cast<std::byte*>(std::aligned_alloc(widest_vector_bytes, bytes));
    if (bytes < huge_page) {
        auto* const block = static_cast<std::byte*>(std::aligned_alloc(page, (divide_up(bytes, page) + 1) * page));
        return block != nullptr ? block + next_stagger() % page : nullptr;
    }
    const std::int64_t stagger = bytes <= most_staggered_bytes ? next_stagger() : 0;
    const std::int64_t size = mapped_bytes(stagger + bytes);
    void* const mapped = mmap(nullptr, size + huge_page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapped == MAP_FAILED) return nullptr;
    const auto lead = static_cast<std::int64_t>(-reinterpret_cast<std::uintptr_t>(mapped) % huge_page);
    std::byte* const start = static_cast<std::byte*>(mapped) + lead;
    if (lead > 0) munmap(mapped, lead);
    munmap(start + size, huge_page - lead);
#ifdef MADV_HUGEPAGE
    madvise(start, size, MADV_HUGEPAGE);
#endif
    return start + stagger;
}

void free_host_memory(std::byte* start, std::int64_t bytes) noexcept {
    if (bytes < huge_page) return std::free(start - (bytes < least_staggered_bytes ? 0 : distance_into(start, page)));
    const std::int64_t stagger = distance_into(start, huge_page);
    munmap(start - stagger, mapped_bytes(stagger + bytes));
}

}  // namespace lazy::detail
