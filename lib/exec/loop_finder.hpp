#pragma once

#include <cstdint>
#include <vector>

namespace lazy::detail {

class program;

/// Watches the short launches of one queue, and tells when the same few kernels keep coming. It looks for no period,
/// since pending writes and bounds on depth make a loop's launches come in bursts.
class loop_finder {
public:
    /// A launch `joins` the one before if that was short too, and nothing has used the queue since. Gives the kernels
    /// of a loop once it has settled, unless an earlier loop has them; else none. A loop that goes on to take another
    /// kernel is given again with it.
    std::vector<const program*> note(const program* kernel, bool joins);
    /// Notes that something other than a launch has used the queue.
    void note_use() { latest_use_ = now_; }
    /// Whether the latest launch may turn out to be part of a loop.
    bool suspects_loop() const { return is_suspect_; }

private:
    /// Time counts the launches that join.
    struct sighting {
        const program* kernel;
        std::int64_t first;
        std::int64_t last;
        std::int64_t count;
        /// A bit for each of `loops_` that has the kernel.
        std::uint64_t loops;
    };

    bool is_forgotten(const sighting& seen) const;
    bool recurs(const sighting& seen) const;
    sighting& sighting_of(const program* kernel);
    std::vector<const program*> add_current_loop();

    std::vector<sighting> recent_;
    std::vector<std::vector<const program*>> loops_;
    std::int64_t now_ = 0;
    std::int64_t latest_newcomer_ = 0;
    std::int64_t latest_use_ = 0;
    /// The loops that have every kernel of the current run of launches.
    std::uint64_t run_loops_ = 0;
    /// It grows whenever a run has to go on in another loop's kernel, and shrinks with each other launch.
    std::int64_t strain_ = 0;
    bool is_suspect_ = false;
};

}  // namespace lazy::detail
