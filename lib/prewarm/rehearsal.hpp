#pragma once

#include <span>

#include "lib/prewarm/dry_executor.hpp"

namespace lazy::detail {

/// While one lives, this thread's evaluations of stand-ins go to it, so that a user's function can be run dry.
/// Arrays that do not depend on a stand-in are left as they are, or evaluated as usual.
class rehearsal final : public dry_executor {
public:
    explicit rehearsal(const device_traits& device);
    ~rehearsal() override;

    static bool is_running() noexcept;
    /// The rehearsal that these nodes belong to, or null if they are to be evaluated.
    static rehearsal* of(const walk& nodes) noexcept;
    /// Fills in what the user reads from a stand-in: 2 for an integer, which is often a count, and 0 for anything else.
    static void make_up(dtype type, std::span<std::byte> bytes);

    /// Notes an evaluation in place of running it. The caller holds `graph_mutex`.
    void take(const walk& nodes);

private:
    rehearsal* outer_;
};

}  // namespace lazy::detail
