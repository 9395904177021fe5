#pragma once

#include <memory>
#include <span>
#include <vector>

#include "lib/core/structural_key.hpp"
#include "lib/exec/launch_tape.hpp"
#include "lib/graph/graph_pattern.hpp"

namespace lazy::detail {

/// Runs a traced graph. The general way makes its nodes again and evaluates them like any others, so that tiers,
/// manifests and failures are the engine's. If that took plans alone, they become a tape, which later calls in the same
/// circumstances replay. Threads may share one.
class traced_program {
public:
    /// `is_replaced` tells the arguments that a call gives up, and whose memory it may take. `numbers` outlasts this.
    traced_program(graph_pattern pattern, std::vector<bool> is_replaced, const symbol_table& numbers);

    /// The arguments are stored and their indices verified. If `outputs` is set, even by a call that throws, then the
    /// replaced ones are gone; otherwise all have their old values. Outputs stay pending after a failure that came too
    /// late for that, and its error returns when they are read. Call it without `graph_mutex`.
    void run(std::span<node_ref> arguments, std::span<const scalar> numbers, node_list& outputs);

    const graph_pattern& pattern() const { return pattern_; }

private:
    struct known_tape {
        structural_key circumstances;
        std::shared_ptr<launch_tape> tape;
    };

    queue& target_for(std::span<const node_ref> arguments) const;
    bool is_spent(std::span<const node_ref> arguments, std::size_t position) const;
    /// Sets `key_` to all that the engine's choices depend on beside the pattern.
    void describe(std::span<const node_ref> arguments, queue& target);
    /// Gives whether it has; if not, sets `missed` if a tape is worth recording.
    bool try_to_replay(std::span<node_ref> arguments, std::span<const scalar> numbers, node_list& outputs,
                       std::optional<structural_key>& missed);
    void rebuild_and_record(std::span<node_ref> arguments, std::span<const scalar> numbers, node_list& outputs,
                            structural_key circumstances);
    void rebuild(std::span<node_ref> arguments, std::span<const scalar> numbers, node_list& outputs) const;

    graph_pattern pattern_;
    std::vector<bool> is_replaced_;
    const symbol_table& numbers_;
    std::atomic<bool> may_have_tapes_;
    /// These two are guarded by `graph_mutex`. The latest tape comes first.
    std::vector<known_tape> tapes_;
    structural_key key_;
};

}  // namespace lazy::detail
