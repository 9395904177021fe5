#include "lib/runtime/driver_room.hpp"

#include <fmt/format.h>
#include <malloc.h>
#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <initializer_list>
#include <system_error>

#include <lazy_array/error.hpp>
#include <lazy_array/settings.hpp>

#include "lib/core/settings.hpp"
#include "lib/runtime/driver_cache.hpp"
#include "lib/runtime/driver_check.hpp"
#include "lib/runtime/queue.hpp"

namespace lazy::detail {
namespace {

constexpr std::size_t mebibyte = std::size_t{1} << 20;

// Measured with PoCL 3.1 and LLVM 15, and rounded up.
constexpr std::size_t library_bytes = 256 * mebibyte;
/// Beside its stack, each of PoCL's threads has local memory and a buffer for `printf`.
constexpr std::size_t worker_bytes = 20 * mebibyte;
constexpr std::size_t compiler_bytes = 192 * mebibyte;
constexpr std::size_t compiler_bytes_per_source_byte = 512;
constexpr std::size_t loader_bytes = 16 * mebibyte;
/// PoCL measures a binary by writing it into a block of 256 MiB, after it has generated code once more.
constexpr std::size_t binary_query_bytes = 256 * mebibyte + compiler_bytes / 2;
constexpr std::size_t blas_library_bytes = 64 * mebibyte;
constexpr std::size_t blas_worker_bytes = 129 * mebibyte;
/// What glibc reserves for the heap of each thread that allocates, while it aligns it.
constexpr std::size_t thread_heap_bytes = 128 * mebibyte;

/// Whether the process could map so much more. Only the writable part counts against `ulimit -d`.
bool can_map(std::size_t writable, std::size_t other = 0) {
    void* const start = mmap(nullptr, writable + other, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (start == MAP_FAILED) return false;
    const bool can_write = mprotect(start, writable, PROT_READ | PROT_WRITE) == 0;
    munmap(start, writable + other);
    return can_write;
}

void require_memory(std::string_view step, std::size_t writable, std::size_t other = 0) {
    if (can_map(writable, other)) return;
    trim();
    if (can_map(writable, other)) return;
    throw out_of_memory(
        fmt::format("{} needs {} MiB more than the process may map; raise its limit (ulimit -v or ulimit -d)", step,
                    (writable + other) / mebibyte));
}

void require_disk(const hardware& device, std::string_view step, std::size_t bytes) {
    if (device.platform != pocl_platform) return;
    if (const std::error_code failure = try_writing(driver_cache_directory(), bytes)) {
        throw io_error(fmt::format("{} needs {} KiB in PoCL's cache \"{}\": {}; make room there, or set POCL_CACHE_DIR",
                                   step, bytes >> 10, driver_cache_directory(), failure.message()));
    }
}

/// The first of the settings that gives a count, or else the cores.
std::size_t worker_count(std::initializer_list<const char*> settings) {
    for (const char* name : settings) {
        if (const long count = std::strtol(std::string(setting(name)).c_str(), nullptr, 10); count > 0) return count;
    }
    cpu_set_t usable;
    return sched_getaffinity(0, sizeof usable, &usable) == 0 ? CPU_COUNT(&usable) : CPU_SETSIZE;
}

}  // namespace

std::size_t default_stack_bytes() {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    std::size_t bytes = 0;
    pthread_attr_getstacksize(&attributes, &bytes);
    pthread_attr_destroy(&attributes);
    return bytes;
}

void require_room_to_start() {
    const std::size_t threads = worker_count({"POCL_CPU_MAX_CU_COUNT", "POCL_MAX_PTHREAD_COUNT"}) + 1;
    const std::size_t writable = threads * (default_stack_bytes() + worker_bytes);
    const std::size_t later = threads * thread_heap_bytes + compiler_bytes + binary_query_bytes;
    if (can_map(writable, library_bytes + later)) return;
    require_memory("starting the OpenCL driver", writable, library_bytes);
    // The first threads' heaps would take the room that the later threads and the compiler cannot do without.
    mallopt(M_ARENA_MAX, 1);
}

void require_room_to_compile(const hardware& device, std::size_t source_bytes) {
    require_memory("compiling a kernel", compiler_bytes + source_bytes * compiler_bytes_per_source_byte);
    require_disk(device, "compiling a kernel", compiler_file_bytes + 4 * source_bytes);
}

void require_room_to_load(const hardware& device, std::size_t binary_bytes) {
    require_memory("loading a kernel", loader_bytes + 4 * binary_bytes);
    require_disk(device, "loading a kernel", 2 * binary_bytes);
}

bool has_room_for_binary(const hardware& device) {
    if (device.platform != pocl_platform) return true;
    return can_map(binary_query_bytes) && !try_writing(driver_cache_directory(), compiler_file_bytes);
}

void require_room_for_blas() {
    static std::atomic<bool> has_passed{false};
    if (has_passed) return;
    const std::size_t threads = std::min(worker_count({"OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"}), worker_count({}));
    require_memory(fmt::format("starting OpenBLAS with {} threads (OPENBLAS_NUM_THREADS)", threads),
                   threads * (default_stack_bytes() + blas_worker_bytes), blas_library_bytes);
    has_passed = true;
}

}  // namespace lazy::detail
