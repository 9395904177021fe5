#include "lib/plan/cuts.hpp"

#include <algorithm>
#include <bit>
#include <limits>
#include <set>

#include "lib/core/cut_tuning.hpp"
#include "lib/graph/attributes.hpp"

namespace lazy::detail {
namespace {

bool is_too_large_to_store(const merged_node& needed) {
    const auto itemsize = static_cast<std::int64_t>(needed.source->type.itemsize());
    return is_oversize(needed.source->extents.elements() * itemsize, needed.largest_source);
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
    if (ignores_sizes_) {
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
    const shape extents = reduced_extents(input, axes);
    const axis_set used = pool_.loops_of(wanted.at);
    const axis_set unused = (axis_bit(user.extents.size()) - 1) & ~used;
    const bool is_broadcast = (unused & (axis_bit(user.own_loops) - 1)) != 0;
    if (ignores_sizes_) {
        const bool brings_loops = is_alone && unused == 0 && user.reduced == 0 &&
                                  extents_in(user.extents, used).elements() <= source.extents.elements();
        return {brings_loops ? reduction_placement::in_loops : reduction_placement::impossible};
    }

    const std::int64_t most =
        (used & user.reduced) != 0 ? cut_tuning.unrolled_inner_reduction : cut_tuning.unrolled_reduction;
    const bool can_write_out =
        as_reduce(source).state == 0 && extents.elements() <= most &&
        (repeats(reduction, wanted) <= cut_tuning.most_unrolled_repeats || source.extents.elements() == 1);
    bool fits_loops = is_alone && extents_in(user.extents, used).elements() <= source.extents.elements();
    if (unused != 0 || user.reduced != 0) {
        fits_loops =
            fits_loops && (user.reduced == 0 || user.reduced == unused) && extents_in(user.extents, unused) == extents;
        if (is_broadcast || wanted.per_element) fits_loops = fits_loops && row_fits_kernel(input, axes);
    }
    if (fits_loops && (is_broadcast || !can_write_out)) return {reduction_placement::in_loops, unused};
    return {can_write_out ? reduction_placement::written_out : reduction_placement::impossible};
}

bool cut_rules::repeats_work(const merged_node& needed, std::span<const request> requests) const {
    // What is broadcast is often hoisted out of the innermost loop. After a reduction it is, unless it varies with that
    // loop and is repeated for more rows than a kernel passes over twice.
    const auto most_at = [&](const request& each) {
        const std::size_t loops = tasks_[each.task].own_loops;
        const bool is_per_column =
            loops > 1 && contains(pool_.loops_of(each.at), loops - 1) && repeats(needed, each) > cut_tuning.short_row;
        const bool is_hoisted = needed.source->extents.elements() == 1 || (needed.has_reduction && !is_per_column);
        return is_hoisted ? 1.0 : cut_tuning.most_broadcast_repeats;
    };
    double times = 0;
    std::set<int> generations;
    for (const request& each : requests) {
        generations.insert(tasks_[each.task].generation);
        const bool is_first =
            std::none_of(requests.data(), &each, [&](const request& other) { return coincide(each, other); });
        if (is_first) times += std::min(repeats(needed, each), most_at(each));
    }
    if (times < cut_tuning.least_oversize_repeats && is_too_large_to_store(needed)) return false;
    // Without the second rule, each round of a loop with a reduction in it would redo all the rounds before it.
    return (times >= cut_tuning.least_repeats && (times - 1) * needed.cost >= cut_tuning.cost_of_storing) ||
           (generations.size() > cut_tuning.most_generations && needed.cost > cut_tuning.trivial_cost);
}

bool cut_rules::overflows(const merged_node& needed, std::span<const request> requests) const {
    const int slack = is_too_large_to_store(needed) ? cut_tuning.oversize_slack : 1;
    return std::any_of(requests.begin(), requests.end(), [&](const request& each) {
        const footprint size = tasks_[each.task].budget.taken_before(needed.equals[0]);
        const auto locations = static_cast<int>(std::count_if(
            requests.begin(), requests.end(), [&](const request& other) { return other.task == each.task; }));
        const bool is_full = size.cost + locations * own_cost(*needed.source) > slack * cut_tuning.most_task_cost ||
                             size.argument_bytes > slack * cut_tuning.most_argument_bytes;
        return (is_full && needed.cost > cut_tuning.load_sized_cost) ||
               (needed.inputs.size() > 1 && size.buffers >= cut_tuning.most_buffers);
    });
}

std::optional<store_reason> cut_rules::reason_to_cut(const merged_node& needed,
                                                     std::span<const request> requests) const {
    const flat_node& source = *needed.source;
    if (needed.is_stored_apart && !requests.empty()) return store_reason::single_operation;
    if (requests.empty() || needed.inputs.empty() || source.open) return std::nullopt;
    const auto any_request = [&](const auto& holds) { return std::any_of(requests.begin(), requests.end(), holds); };
    if (needed.is_root) {
        // A root is computed again only by a task that can share its kernel.
        const location own = own_location(source.extents);
        if (any_request([&](const request& each) { return each.at != own || tasks_[each.task].generation > 0; })) {
            return store_reason::wanted;
        }
    }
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
