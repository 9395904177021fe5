#include "lib/exec/growth.hpp"

#include <algorithm>
#include <vector>

#include "lib/exec/engine.hpp"
#include "lib/exec/evaluate.hpp"
#include "lib/exec/old_readers.hpp"
#include "lib/exec/pending_writes.hpp"
#include "lib/graph/deferred_work.hpp"
#include "lib/graph/pending.hpp"
#include "lib/runtime/counters.hpp"

namespace lazy::detail {
namespace {

/// The depth, and the pinned bytes, at which a loop's graph is evaluated.
constexpr int deep = 96;
constexpr std::int64_t much = std::int64_t{128} << 20;

/// The bytes that storing a walk's roots would free.
std::int64_t spent_bytes(const walk& nodes) {
    std::int64_t bytes = 0;
    for (std::size_t i = 0; i < nodes.buffers().size(); ++i) {
        const storage& memory = **nodes.buffers()[i].memory;
        if (nodes.is_spent(i) && memory.owner != nullptr) bytes += memory.bytes;
    }
    return bytes;
}

std::int64_t bytes_pinned_by(node& root) {
    return spent_bytes(engine_turn().walk_from(std::array{&root}, keep_held::none));
}

/// The small results that alone keep large arrays alive, if that is much in all. Oldest first.
std::vector<node_ref> pinning_results() {
    std::vector<node_ref> results = small_results();
    std::vector<node*> roots;
    for (const node_ref& each : results) roots.push_back(each.get());
    std::vector<node_ref> pinning;
    engine_turn turn;
    const walk& nodes = turn.walk_from(roots, keep_held::none);
    if (spent_bytes(nodes) < much / 2) return pinning;
    std::vector<bool> pins;
    for (const walk::entry& entry : nodes.entries()) {
        const auto input_pins = [&](const node_ref& input) { return pins[input->walk_position]; };
        pins.push_back(entry.buffer >= 0 ? nodes.is_spent(entry.buffer)
                                         : std::ranges::any_of(entry.target->inputs, input_pins));
    }
    for (const node_ref& each : results) {
        if (pins[each->walk_position] && !each->is_stored()) pinning.push_back(each);
    }
    return pinning;
}

/// Evaluating a loop's graph stores each round that something still holds. If that is much, these are the small results
/// that hold them, which can run one round at a time instead.
std::vector<node_ref> results_of_rounds(node& assigned) {
    std::vector<node_ref> results;
    std::int64_t bytes = 0;
    engine_turn turn;
    for (const walk::entry& entry : turn.walk_from(std::array{&assigned}, keep_held::all).entries()) {
        if (!entry.is_root || entry.target == &assigned || !entry.target->has_listed_readers) continue;
        bytes += entry.target->bytes();
        for (node_ref& each : small_results_of(*entry.target)) results.push_back(std::move(each));
    }
    if (bytes < much) return {};
    return results;
}

void copy_all_out(std::vector<node_ref> results) {
    for (node_ref& each : results) try_to_copy_out(std::exchange(each, {}));
}

}  // namespace

bool may_have_outgrown(const node& value) noexcept {
    if (value.depth < deep && value.source_bytes < much) return false;
    return !value.is_stored() && value.open == 0 && value.kind() != node_kind::masked;
}

void bound_growth(node& assigned) noexcept {
    if (!may_have_outgrown(assigned)) return;
    try {
        if (is_tracing_function()) {
            if (assigned.depth >= deep) defer_evaluation(std::array{&assigned}, keep_held::all);
            return;
        }
        const std::int64_t enough = std::max(much, 2 * assigned.bytes() + 1);
        const bool is_deep =
            assigned.depth >= (is_oversize(assigned.bytes(), assigned.largest_source) ? 8 * deep : deep);
        if (is_deep || (assigned.source_bytes >= static_cast<double>(enough) && bytes_pinned_by(assigned) >= enough)) {
            copy_all_out(results_of_rounds(assigned));
            evaluate(std::array{&assigned}, keep_held::all);
        }
    } catch (const std::exception&) {
        // The error returns when the array is read. Until then, each further step should not try again.
        if (assigned.references == 1) assigned.depth = 0;
    }
}

void limit_pinned_memory() {
    /// The least that has been in use since the last look.
    static constinit std::atomic<std::int64_t> low_water{0};
    thread_local constinit bool is_looking = false;
    const std::int64_t in_use = counters.bytes_in_use.load(std::memory_order_relaxed);
    const std::int64_t grown = in_use - low_water.load(std::memory_order_relaxed);
    if (grown < 0) low_water.store(in_use, std::memory_order_relaxed);
    if (grown < much || is_looking || engine_turn::depth() > 0) return;
    is_looking = true;
    try {
        try_queued_writes();
        copy_all_out(pinning_results());
    } catch (...) {
        is_looking = false;
        throw;
    }
    is_looking = false;
    low_water = counters.bytes_in_use.load();
}

}  // namespace lazy::detail
