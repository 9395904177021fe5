#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace lazy {

/// Where compiled kernels are kept: `LAZY_ARRAY_CACHE_DIR`, else `$XDG_CACHE_HOME/lazy_array`, else
/// `~/.cache/lazy_array`. Empty if there is no such place.
std::string cache_dir();
/// Moves the kernel cache. An empty path turns it off.
void set_cache_dir(const std::string& path);
/// Caches that are searched first and never written: `LAZY_ARRAY_READ_ONLY_CACHE_DIRS`, separated by colons.
std::vector<std::string> read_only_cache_dirs();
void set_read_only_cache_dirs(std::vector<std::string> paths);
/// The bytes past which the least recently used kernels go: `LAZY_ARRAY_CACHE_LIMIT`, else 1 GiB. 0 lifts the cap.
std::int64_t cache_limit();
void set_cache_limit(std::int64_t bytes);

/// Reports compiles, cache hits and launches on standard error, as `LAZY_ARRAY_LOG=1` does.
void set_log(bool enabled);

/// When the host does the work instead of a kernel.
enum class host_use {
    /// For small work, and on a CPU for large work whose kernels are still being compiled.
    automatic,
    never,
    /// If this is set before the first array is made, no OpenCL driver is needed.
    always,
};

/// As `LAZY_ARRAY_HOST=auto`, `never` or `always`.
void set_host(host_use chosen);

/// The shape of generated kernels.
enum class schedule {
    /// The one that suits the device.
    automatic,
    /// Vector loops over chunks, without barriers.
    cpu,
    /// Work-groups and 16-byte accesses. It runs, slowly, on a CPU device too.
    gpu,
};

/// Overrides the schedule, as `LAZY_ARRAY_SCHEDULE=cpu` or `gpu` does. Meant for testing.
void set_schedule(schedule chosen);

/// Caps the device memory in use and pooled together; past it, allocation throws `out_of_memory`. 0 lifts the cap.
void set_memory_limit(std::int64_t bytes);
/// Caps the memory that each queue keeps for reuse. The default is a quarter of the device's memory.
void set_pool_limit(std::int64_t bytes);
/// Gives all pooled memory back to the driver.
void trim();

/// The library's version, such as "0.1.0".
std::string version();

}  // namespace lazy
