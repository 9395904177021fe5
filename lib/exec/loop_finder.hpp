#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace lazy::detail {

class program;

/// Watches the short launches of one queue, and tells when the same few kernels keep coming. It looks for no period,
/// since pending writes and bounds on depth make a loop's launches come in bursts.
class loop_finder {
public:
    struct loop {
        /// The kernels that keep coming. A rolled kernel that has these will do.
        std::vector<const program*> recurring;
        /// With those that ran once among them, and may be yet to recur.
        std::vector<const program*> members;
    };

    /// A launch `joins` the one before if that was short too, and nothing has used the queue since. Gives a loop when
    /// it has settled, and again whenever another kernel recurs in it.
    std::optional<loop> note(const program& kernel, bool joins);
    /// Whether the latest launch may turn out to be part of a loop.
    bool suspects_loop() const { return is_suspect_; }

private:
    /// Time counts the launches that join.
    struct sighting {
        const program* kernel;
        std::int64_t first;
        std::int64_t last;
        std::int64_t count;
    };

    sighting& sighting_of(const program& kernel);
    bool is_forgotten(const sighting& seen) const;
    bool recurs(const sighting& seen) const;
    loop current_loop() const;

    std::vector<sighting> recent_;
    std::int64_t now_ = 0;
    std::int64_t latest_newcomer_ = 0;
    bool has_news_ = false;
    bool is_suspect_ = false;
};

}  // namespace lazy::detail
