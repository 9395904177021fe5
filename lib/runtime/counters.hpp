#pragma once

#include <atomic>
#include <cstdint>

namespace lazy::detail {

/// The live numbers behind `lazy::stats()`.
struct process_counters {
    std::atomic<std::int64_t> kernels_compiled{0};
    std::atomic<std::int64_t> kernels_loaded{0};
    std::atomic<std::int64_t> kernels_launched{0};
    std::atomic<std::int64_t> bytes_in_use{0};
    std::atomic<std::int64_t> peak_bytes{0};
    std::atomic<std::int64_t> bytes_pooled{0};
    std::atomic<std::int64_t> plans_made{0};
    std::atomic<std::int64_t> host_evaluations{0};
};

inline constinit process_counters counters;

}  // namespace lazy::detail
