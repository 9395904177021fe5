#include "lib/plan/cuts.hpp"

#include <algorithm>
#include <bit>
#include <limits>
#include <set>

#include "lib/core/cut_tuning.hpp"
#include "lib/graph/patch.hpp"

namespace lazy::detail {
namespace {

bool is_too_large_to_store(const merged_node& needed) {
    const auto itemsize = static_cast<std::int64_t>(needed.source->type.itemsize());
    return is_oversize(needed.source->extents.elements() * itemsize, needed.largest_source);
}

/// Whether a patch only passes a request on to one of its sides.
bool is_settled(const request& wanted) { return wanted.inside == share::all || wanted.inside == share::none; }

/// Whether storing a node in row-major order reads some large array across its rows.
bool transposes_a_source(const merged_node& needed) {
    const shape& extents = needed.source->extents;
    for (std::size_t axis = 0; axis + 1 < extents.size(); ++axis) {
        if (contains(needed.adjacent_axes, axis) && std::min(extents[axis], extents.back()) > cut_tuning.short_row)
            return true;
    }
    return false;
}

/// Whether one work-item or team can take a whole row and pass over it several times without starving the device.
bool row_fits_kernel(const shape& input, axis_set axes) {
    const std::int64_t length = extents_in(input, axes).elements();
    const std::size_t first = std::countr_zero(axes);
    const bool is_trailing = extents_in(input, ~(axis_bit(first) - 1)).elements() == length;
    if (length <= cut_tuning.short_row) return true;
    const bool has_enough_rows = input.elements() / length >= cut_tuning.enough_rows;
    return is_trailing && length <= (has_enough_rows ? cut_tuning.longest_row : cut_tuning.long_row);
}

}  // namespace

bool only_rearranges(const flat_node& each) {
    return each.kind == node_kind::view || each.kind == node_kind::overhang || each.kind == node_kind::reshape;
}

shape loop_extents(const shape& extents) {
    shape loops;
    for (const std::int64_t extent : extents) {
        if (extent != 1) loops.push_back(extent);
    }
    return loops;
}

shape reduced_extents(const shape& input, axis_set axes) {
    const shape extents = loop_extents(extents_in(input, axes));
    return extents.empty() ? shape{1} : extents;
}

bool cut_rules::coincide(const request& a, const request& b) const {
    return a.at == b.at && tasks_[a.task].generation == tasks_[b.task].generation;
}

bool cut_rules::coincide(std::span<const request> requests) const {
    return std::all_of(requests.begin(), requests.end(),
                       [&](const request& each) { return coincide(each, requests[0]); });
}

double cut_rules::repeats(const merged_node& needed, const request& wanted) const {
    const task& user = tasks_[wanted.task];
    const shape loops =
        extents_in(user.extents, axis_bit(wanted.per_element ? user.extents.size() : user.own_loops) - 1);
    if (policy_.ignores_sizes) {
        const bool is_broadcast = (~pool_.loops_of(wanted.at) & (axis_bit(loops.size()) - 1)) != 0;
        return is_broadcast ? std::numeric_limits<double>::infinity() : 1;
    }
    return static_cast<double>(loops.elements()) / static_cast<double>(needed.source->extents.elements());
}

reduction_placement cut_rules::place_reduction(const merged_node& reduction, const request& wanted,
                                               bool is_alone) const {
    if (wanted.at.overhangs || wanted.at.in_function) return {};
    const flat_node& source = *reduction.source;
    const task& user = tasks_[wanted.task];
    const shape& input = nodes_[reduction.inputs[0]].source->extents;
    const axis_set axes = as_reduce(source).axes;
    const shape extents = reduced_extents(input, axes & ~reduction.written_axis);
    const axis_set used = pool_.loops_of(wanted.at);
    const axis_set unused = (axis_bit(user.extents.size()) - 1) & ~used;
    const bool is_broadcast = (unused & (axis_bit(user.own_loops) - 1)) != 0;
    if (policy_.ignores_sizes) {
        const bool brings_loops = is_alone && unused == 0 && user.reduced == 0 &&
                                  extents_in(user.extents, used).elements() <= source.extents.elements();
        return {brings_loops ? reduction_placement::in_loops : reduction_placement::impossible};
    }

    const std::int64_t most =
        (used & user.reduced) != 0 ? cut_tuning.unrolled_inner_reduction : cut_tuning.unrolled_reduction;
    const bool can_write_out =
        as_reduce(source).state == 0 && reduction.written_axis == 0 &&
        (extents.elements() <= most || is_best_written_out(reduction, nodes_)) &&
        (repeats(reduction, wanted) <= cut_tuning.most_unrolled_repeats || source.extents.elements() == 1);
    bool fits_loops = is_alone && extents_in(user.extents, used).elements() <= source.extents.elements();
    if (unused != 0 || user.reduced != 0) {
        fits_loops =
            fits_loops && (user.reduced == 0 || user.reduced == unused) && extents_in(user.extents, unused) == extents;
        if (is_broadcast || wanted.per_element) fits_loops = fits_loops && row_fits_kernel(input, axes);
    }
    if (can_write_out && is_best_written_out(reduction, nodes_)) return {reduction_placement::written_out};
    if (fits_loops && (is_broadcast || !can_write_out)) return {reduction_placement::in_loops, unused};
    return {can_write_out ? reduction_placement::written_out : reduction_placement::impossible};
}

double cut_rules::times_computed(const merged_node& needed, std::span<const request> requests) const {
    // What is broadcast is often hoisted out of the innermost loop. After a reduction it is, unless it varies with that
    // loop, or with one that is reduced, and is repeated for more rows than a kernel passes over twice.
    const auto most_at = [&](const request& each) {
        const task& user = tasks_[each.task];
        const axis_set inner = user.reduced | (user.own_loops > 1 ? axis_bit(user.own_loops - 1) : 0);
        const bool is_per_column =
            (pool_.loops_of(each.at) & inner) != 0 && repeats(needed, each) > cut_tuning.short_row;
        const bool is_hoisted = needed.source->extents.elements() == 1 || (needed.has_reduction && !is_per_column);
        return is_hoisted ? 1.0 : cut_tuning.most_broadcast_repeats;
    };
    const auto counts = [](const request& each) { return !each.is_edge && !is_settled(each); };
    double times = 0;
    for (const request& each : requests) {
        const auto is_same = [&](const request& other) {
            return counts(other) && each.at.coordinates == other.at.coordinates &&
                   tasks_[each.task].generation == tasks_[other.task].generation;
        };
        if (counts(each) && std::none_of(requests.data(), &each, is_same))
            times += std::min(repeats(needed, each), most_at(each));
    }
    return times;
}

bool cut_rules::slows_windows(const merged_node& padded, std::span<const request> requests) const {
    const bool has_constant_border = nodes_[padded.inputs[0]].source->extents.elements() == 1;
    const bool has_costly_edges = !has_constant_border && padded.window_size > cut_tuning.largest_window_over_edges;
    // A kernel with a reduction has no interior, and would test each element of each window.
    return std::ranges::any_of(requests, [&](const request& each) {
        const bool loops = tasks_[each.task].reduced != 0 && padded.window_size > cut_tuning.unrolled_reduction;
        return !is_settled(each) && (has_costly_edges || loops);
    });
}

bool cut_rules::repeats_work(const merged_node& needed, std::span<const request> requests) const {
    const bool is_patch = needed.source->kind == node_kind::patch;
    if (is_patch && needed.window_size > 0 && slows_windows(needed, requests)) return true;
    // A join that an interior need not test for is no work. What it joins may be worth storing.
    const auto is_free = [&](const request& each) {
        return is_settled(each) || (each.inside != share::some && !as_patch(*needed.source).is_write);
    };
    if (is_patch && std::ranges::all_of(requests, is_free)) return false;
    const double times = times_computed(needed, requests);
    if (times < cut_tuning.least_oversize_repeats && is_too_large_to_store(needed)) return false;
    // What others need too is likely to be stored for them, so that work is not counted unless it turns out repeated.
    const double repeated =
        std::min((times - 1) * needed.cost, (times - 1) * needed.exclusive_cost + repeated_above_[needed.equals[0]]);
    // Only neighbours are worth a generous try: the repeats of a broadcast are far more than they count as.
    const bool is_broadcast = std::ranges::any_of(
        requests, [&](const request& each) { return repeats(needed, each) >= cut_tuning.least_repeats; });
    if (times >= cut_tuning.least_repeats &&
        (is_broadcast ? (times - 1) * needed.cost >= cut_tuning.cost_of_storing : repeated >= policy_.cost_of_storing))
        return true;
    // Without this rule, each round of a loop with a reduction in it would redo all the rounds before it.
    std::set<int> generations;
    for (const request& each : requests) generations.insert(tasks_[each.task].generation);
    return generations.size() > cut_tuning.most_generations && needed.cost > cut_tuning.trivial_cost;
}

void cut_rules::note_computed(const merged_node& needed, std::span<const request> requests) {
    const int cost = own_cost(*needed.source);
    const double more =
        requests.size() > 1 && cost > 0 ? std::max(times_computed(needed, requests) - 1, 0.0) * cost : 0;
    const double repeated = requests.size() > 1 ? repeated_above_[needed.equals[0]] + more : 0;
    for (const int input : needed.inputs) repeated_above_[input] = std::max(repeated_above_[input], repeated);
}

bool cut_rules::overflows(const merged_node& needed, std::span<const request> requests) const {
    return std::any_of(requests.begin(), requests.end(), [&](const request& each) {
        if (is_settled(each)) return false;
        if (needed.slabs > cut_tuning.most_selected_pieces) return true;
        const int slack = is_too_large_to_store(needed) ? cut_tuning.oversize_slack
                          : tasks_[each.task].has_slabs ? cut_tuning.shared_slack
                                                        : 1;
        const footprint size = tasks_[each.task].budget.taken_before(needed.equals[0]);
        const auto locations = static_cast<int>(std::count_if(
            requests.begin(), requests.end(), [&](const request& other) { return other.task == each.task; }));
        const bool is_full = size.cost + locations * own_cost(*needed.source) > slack * cut_tuning.most_task_cost ||
                             size.argument_bytes > slack * cut_tuning.most_argument_bytes;
        return (is_full && needed.cost > cut_tuning.load_sized_cost) ||
               (needed.inputs.size() > 1 && size.buffers >= cut_tuning.most_buffers);
    });
}

bool cut_rules::is_needed_apart(const merged_node& root, const request& wanted) const {
    const task& user = tasks_[wanted.task];
    const bool is_total = root.has_reduction && root.source->extents.elements() == 1;
    return wanted.at != own_location(root.source->extents) || user.generation > 0 ||
           (is_total && user.own_loops > 0 && user.extents.elements() > cut_tuning.long_row);
}

std::optional<store_reason> cut_rules::reason_to_cut(const merged_node& needed,
                                                     std::span<const request> requests) const {
    if (needed.is_stored_apart && !requests.empty()) return store_reason::single_operation;
    if (requests.empty() || needed.inputs.empty() || needed.source->open) return std::nullopt;
    // A root is computed again only by a task that can share its kernel.
    if (needed.is_root &&
        std::ranges::any_of(requests, [&](const request& each) { return is_needed_apart(needed, each); }))
        return store_reason::wanted;
    return reason_not_to_compute(needed, requests);
}

std::optional<int> cut_rules::generation_to_join(const merged_node& needed, std::span<const request> requests) const {
    const flat_node& source = *needed.source;
    if (policy_.ignores_sizes || source.kind == node_kind::reduce || needed.slab_axes != 0 ||
        source.extents.elements() == 1)
        return std::nullopt;
    int generation = 0;
    for (const request& each : requests) generation = std::max(generation, tasks_[each.task].generation);
    const location own = own_location(source.extents);
    std::vector<request> earliest;
    for (const request& each : requests) {
        const task& user = tasks_[each.task];
        if (user.generation < generation) continue;
        if (user.algorithm != nullptr || user.extents != loop_extents(source.extents) ||
            (each.at.coordinates != own.coordinates && (needed.has_reduction || user.reduced != 0)))
            return std::nullopt;
        // Only a map takes tiles.
        if (user.reduced != 0 && !needed.has_reduction && transposes_a_source(needed)) return std::nullopt;
        earliest.push_back(each);
    }
    if (earliest.size() == requests.size() && !needed.is_root) return std::nullopt;
    earliest.push_back({earliest[0].task, own, -1, earliest[0].per_element});
    if (reason_not_to_compute(needed, earliest)) return std::nullopt;
    return generation;
}

std::optional<store_reason> cut_rules::reason_not_to_compute(const merged_node& needed,
                                                             std::span<const request> requests) const {
    const flat_node& source = *needed.source;
    const auto any_request = [&](const auto& holds) { return std::any_of(requests.begin(), requests.end(), holds); };
    if (source.kind == node_kind::pointer || only_rearranges(source)) return std::nullopt;
    // Outside the array the operands are arbitrary: an index would be reported as bad, and a user's code might not end.
    const bool checks = source.kind == node_kind::gather && as_gather(source).is_checked;
    if ((checks || source.kind == node_kind::loop || source.kind == node_kind::foreign) &&
        any_request([](const request& each) { return each.at.overhangs; })) {
        return store_reason::overhang;
    }
    // A kernel names a loop's state by its level, which the loop that asks for this one may have too.
    if (source.kind == node_kind::loop && any_request([](const request& each) { return each.at.in_loop; }))
        return store_reason::nested_loop;
    if (source.kind == node_kind::reduce) {
        const bool is_alone = coincide(requests);
        if (any_request([&](const request& each) {
                return place_reduction(needed, each, is_alone).how == reduction_placement::impossible;
            })) {
            return store_reason::reduction;
        }
    }
    if (repeats_work(needed, requests)) return store_reason::repeated_work;
    if (overflows(needed, requests)) return store_reason::kernel_size;
    return std::nullopt;
}

}  // namespace lazy::detail
