#pragma once

#include "lib/exec/plan_cache.hpp"

namespace lazy::detail {

/// Decides when a loop of small plans leaves the host for its rolled kernel on a CPU, which runs beside the program.
/// Once one plan has left, the others find their memory in use and follow, until something waits for the device. The
/// two give the same bits. Guarded by `graph_mutex`.
class loop_mover {
public:
    enum class advice : std::uint8_t {
        stay,
        /// Stay too, but look for the plan's kernels first, and count the time towards them if they are missing.
        seek_kernels,
        launch,
    };

    /// For a plan that the host would run at once.
    advice advise(const cached_plan& entry, const walk& nodes, queue& target);

private:
    /// Whether the loop has served its time on the host since it last came back.
    bool is_time_to_try(queue& target);

    double host_work_ = 0;
    std::uint32_t sample_ = 1;
    /// The queue's count of launches when the loop left, if it is away.
    std::optional<std::int64_t> left_at_;
    /// In plans.
    std::int64_t stay_ = 0;
    std::int64_t stayed_ = 0;
};

}  // namespace lazy::detail
