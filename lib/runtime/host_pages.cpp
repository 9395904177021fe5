#include "lib/runtime/host_pages.hpp"

#include <sys/mman.h>

#include <cstdlib>

#include "lib/core/extents.hpp"

namespace lazy::detail {
namespace {

constexpr std::size_t widest_vector_bytes = 128;
/// From this size on, memory comes straight from the system, which gets it back at once, as it may not from `free`.
/// It is in huge pages, since first touching ordinary ones costs several times the kernel that does it.
constexpr std::int64_t huge_page = std::int64_t{2} << 20;

std::int64_t whole_pages(std::int64_t bytes) { return divide_up(bytes, huge_page) * huge_page; }

}  // namespace

std::byte* allocate_host_memory(std::int64_t bytes) noexcept {
    if (bytes < huge_page) return static_cast<std::byte*>(std::aligned_alloc(widest_vector_bytes, bytes));
    const std::int64_t size = whole_pages(bytes);
    void* const mapped = mmap(nullptr, size + huge_page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapped == MAP_FAILED) return nullptr;
    const auto lead = static_cast<std::int64_t>(-reinterpret_cast<std::uintptr_t>(mapped) % huge_page);
    std::byte* const start = static_cast<std::byte*>(mapped) + lead;
    if (lead > 0) munmap(mapped, lead);
    munmap(start + size, huge_page - lead);
#ifdef MADV_HUGEPAGE
    madvise(start, size, MADV_HUGEPAGE);
#endif
    return start;
}

void free_host_memory(std::byte* start, std::int64_t bytes) noexcept {
    if (bytes < huge_page) return std::free(start);
    munmap(start, whole_pages(bytes));
}

}  // namespace lazy::detail
