#include "lib/exec/growth.hpp"

#include <algorithm>
#include <vector>

#include "lib/exec/engine.hpp"
#include "lib/exec/evaluate.hpp"
#include "lib/exec/old_readers.hpp"
#include "lib/exec/pending_writes.hpp"
#include "lib/graph/axes.hpp"
#include "lib/graph/deferred_work.hpp"
#include "lib/graph/pending.hpp"
#include "lib/graph/primitive.hpp"
#include "lib/graph/time_steps.hpp"
#include "lib/graph/update.hpp"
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

/// Whether storing a node would free much. That counts only if memory has been taken since it last did not.
bool pins_much(node& root) {
    thread_local constinit std::int64_t harmless = 0;
    const std::int64_t enough = std::max(much, 2 * root.bytes() + 1);
    const std::int64_t in_use = counters.bytes_in_use.load(std::memory_order_relaxed);
    harmless = std::min(harmless, in_use);
    if (root.source_bytes < static_cast<double>(enough) || in_use == harmless) return false;
    if (spent_bytes(engine_turn().walk_from(std::array{&root}, keep_held::none)) >= enough) return true;
    harmless = in_use;
    return false;
}

/// The longest chain of pending nodes that ends at each entry. The nodes' own count dates from their construction.
std::vector<int> depths_in(const walk& nodes) {
    std::vector<int> depths;
    for (const walk::entry& entry : nodes.entries()) {
        int depth = 0;
        for (const node_ref& input : entry.target->inputs) depth = std::max(depth, depths[input->walk_position] + 1);
        depths.push_back(is_write(*entry.target) ? 0 : depth);
    }
    return depths;
}

/// Gives the nodes their true depth. The next look comes when there is much that is new to see.
void postpone(const walk& nodes, const std::vector<int>& depths, bool is_stencil) {
    const int allowed = is_stencil ? std::min(3 * depths.back(), 8 * deep) : 0;
    for (std::size_t i = 0; i < depths.size(); ++i) {
        nodes.entries()[i].target->depth.store(depths[i], std::memory_order_relaxed);
        nodes.entries()[i].target->allowed_depth.store(allowed, std::memory_order_relaxed);
    }
}

int depth_bound(const node& value) {
    return is_oversize(value.bytes(), value.largest_source) ? 8 * deep : std::max(deep, value.allowed_depth.load());
}

/// What to evaluate of a graph that has outgrown a bound: its earlier steps, nothing yet, or else all of it.
std::optional<std::vector<node_list>> steps_to_evaluate(node& assigned, bool is_pinning) {
    engine_turn turn;
    const walk& nodes = turn.walk_from(std::array{&assigned}, keep_held::none);
    const std::vector<int> depths = depths_in(nodes);
    std::vector<node_list> steps;
    // A transform is stored anyway, while storing the work after it could cost a pass of its own.
    for (auto entry = nodes.entries().rbegin(); nodes.first_deferred() != nullptr && entry != nodes.entries().rend();
         ++entry) {
        const node& each = *entry->target;
        if (each.kind() == node_kind::primitive &&
            std::holds_alternative<transform_attributes>(each.call->job_on(each.inputs).attributes))
            return std::vector<node_list>{{node_ref(entry->target)}};
    }
    const bool is_stencil = has_pending_stencil(nodes);
    if (is_stencil) {
        steps = results_of_steps(nodes);
        // It takes two rounds to find a loop.
        if (steps.empty() && depths.back() >= (is_pinning ? 2 : 8) * deep) return std::nullopt;
    } else if (is_pinning || depths.back() >= deep / 2) {
        return std::nullopt;
    }
    if (steps.empty()) postpone(nodes, depths, is_stencil);
    return steps;
}

/// A traced loop of stencils is cut into its steps when it runs, as long as it is within the largest bound.
void defer_if_deep(node& assigned) {
    if (assigned.depth < depth_bound(assigned)) return;
    {
        engine_turn turn;
        const walk& nodes = turn.walk_from(std::array{&assigned}, keep_held::none);
        if (assigned.depth < 8 * deep && has_pending_stencil(nodes)) return void(assigned.allowed_depth = 8 * deep);
    }
    defer_evaluation(std::array{&assigned}, keep_held::all);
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
    const walk& nodes = turn.walk_from(std::array{&assigned}, keep_held::all);
    for (const walk::entry& entry : nodes.entries()) {
        if (!entry.is_root || entry.target == &assigned || !entry.target->has_listed_readers) continue;
        const std::size_t before = results.size();
        for (node_ref& each : small_results_of(*entry.target)) {
            if (!nodes.has(*each)) results.push_back(std::move(each));
        }
        if (results.size() > before) bytes += entry.target->bytes();
    }
    if (bytes < much) return {};
    return results;
}

void copy_all_out(std::vector<node_ref> results) {
    for (node_ref& each : results) try_to_copy_out(std::exchange(each, {}));
}

}  // namespace

bool may_have_outgrown(const node& value) noexcept {
    if (value.depth < std::max(deep, value.allowed_depth.load()) && value.source_bytes < much) return false;
    return !value.is_stored() && value.open == 0 && value.kind() != node_kind::masked;
}

void bound_growth(node& assigned) noexcept {
    if (!may_have_outgrown(assigned)) return;
    try {
        if (is_tracing_function()) return defer_if_deep(assigned);
        const bool is_pinning = pins_much(assigned);
        if (assigned.depth < depth_bound(assigned) && !is_pinning) return;
        std::optional<std::vector<node_list>> steps = steps_to_evaluate(assigned, is_pinning);
        if (steps && steps->empty()) return;
        if (!steps) {
            copy_all_out(results_of_rounds(assigned));
            return void(evaluate(std::array{&assigned}, keep_held::all));
        }
        evaluate_steps(std::move(*steps));
        engine_turn turn;
        const walk& rest = turn.walk_from(std::array{&assigned}, keep_held::none);
        postpone(rest, depths_in(rest), true);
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
        try_writes_in_place();
        copy_all_out(pinning_results());
    } catch (...) {
        is_looking = false;
        throw;
    }
    is_looking = false;
    low_water = counters.bytes_in_use.load();
}

}  // namespace lazy::detail
