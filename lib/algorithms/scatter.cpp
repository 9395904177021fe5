#include "lib/algorithms/scatter.hpp"

#include <algorithm>
#include <bit>

#include <lazy_array/elementwise.hpp>

#include "lib/algorithms/scan_passes.hpp"
#include "lib/algorithms/sort_passes.hpp"
#include "lib/core/leaves.hpp"
#include "lib/core/structs.hpp"
#include "lib/ops/conversion.hpp"
#include "lib/ops/movement.hpp"
#include "lib/prewarm/recording.hpp"

namespace lazy::detail {
namespace {

/// One launch finds the last element for each position, in a table that is no larger than a few times the positions.
/// The next lets those elements write.
void scatter_by_claims(const workplace& place, const node_list& targets, const node_ref& positions,
                       const node_list& elements) {
    const std::int64_t count = positions->extents[0];
    const std::int64_t extent = targets[0]->extents[0];
    const auto bits = static_cast<std::int64_t>(std::bit_width<std::uint64_t>(2 * count - 1));
    const bool is_direct = extent <= std::int64_t{2} << bits;
    const node_list parameters = parameters_like(elements);
    skeleton_call call("scatter", 1);
    call.load("load_position", width::one, {{"position", {positions}}});
    call.load("load", width::one, {{"element", elements}});
    call.store("store", width::one, {"element", parameters}, parameters, targets);
    call.buffer("claims", place.cleared(type_id::uint32, is_direct ? extent : std::int64_t{1} << bits));
    for (const std::int64_t writes : {0, 1}) {
        call.launch(divide_up(count, place.device().group_size),
                    {{"size", count}, {"hash_bits", is_direct ? 0 : bits}, {"writes", writes}});
    }
    call.run();
}

/// For each element in turn, writes `updates` at its position. They are expressions of the targets there and of
/// `parameters_like(elements)`.
void scatter_in_order(const workplace& place, const node_list& targets, const node_ref& positions,
                      const node_list& elements, const node_list& updates) {
    const std::int64_t count = positions->extents[0];
    const std::int64_t extent = targets[0]->extents[0];
    // Every work-item reads all the positions, so sharing pays only among several cores, and when writes miss the
    // cache.
    const std::int64_t cores = place.items_for(std::min(count, extent / 8), 1);
    const std::int64_t share = divide_up(extent, cores < 4 ? 1 : cores);
    skeleton_call call("scatter", place.lanes());
    call.load("load", width::lanes, {{"element", elements}, {"position", {positions}}});
    call.store("store", width::one, {"element", parameters_like(elements)}, updates, targets);
    call.launch(divide_up(extent, share), {{"size", count}, {"share", share}, {"extent", extent}});
    call.run();
}

}  // namespace

void scatter_add(const node_ref& target, const node_ref& positions, const node_ref& values) {
    const std::int64_t count = positions->extents[0];
    if (count == 0) return;
    record_algorithm({target, positions, values},
                     [](const node_list& copies) { scatter_add(copies[0], copies[1], copies[2]); });
    const workplace place({target});
    const node_list targets = flat_leaves({target});
    node_list elements = flat_leaves({values});
    const node_list parameters = parameters_like(elements);
    const any_array sums = array_of(target) + array_of(make_pack(values->type, parameters));
    const node_list updates = leaves_of(node_of(sums.astype(target->type)));
    if (!place.device().gpu_schedule) return scatter_in_order(place, targets, positions, elements, updates);

    // Atomic additions would come in any order, so equal positions are brought together and summed by a scan.
    const bool is_narrow = record_bytes(elements) <= 8;
    node_list columns{positions};
    columns.append(is_narrow ? elements : node_list{make_position(count)});
    columns = sort_by_small_key(place, columns, target->extents[0]);
    const node_ref sorted =
        is_narrow ? make_pack(values->type, sublist(columns, 1, elements.size())) : pick(values, columns[1]);
    // Sums that each become an integer or a bool depend on their order.
    const bool is_associative = values->type == target->type || kind_of(component_type(target->type).id()) >= 2;
    const node_ref heads = run_heads(all_equal(columns[0], previous_along(columns[0], 0), false));
    elements = flat_leaves(
        {is_associative ? scan_now(sorted, function_of(op::add, values->type), heads, 0, values->type) : sorted});
    skeleton_call call(is_associative ? "scatter_runs" : "scatter_each_run", 1);
    call.load("load_position", width::one, {{"position", {columns[0]}}});
    call.load("load", width::one, {{"element", elements}});
    call.store("store", width::one, {"element", parameters}, updates, targets);
    call.launch(divide_up(count, place.device().group_size), {{"size", count}});
    call.run();
}

void scatter_all(const node_list& targets, const node_ref& positions, const node_list& values) {
    // A claim is a 32-bit number.
    constexpr std::int64_t most = 1 << 30;
    const std::int64_t count = positions->extents[0];
    if (count == 0) return;
    if (targets.size() == 1 && leaves_of(targets[0]->type).size() > most_stores_to_a_buffer) {
        const node_list leaves = flat_leaves(targets);
        const node_list elements = flat_leaves(values);
        for (std::size_t first = 0; first < leaves.size(); first += most_stores_to_a_buffer) {
            const std::size_t width = std::min(most_stores_to_a_buffer, leaves.size() - first);
            scatter_all(sublist(leaves, first, width), positions, sublist(elements, first, width));
        }
        return;
    }
    node_list operands{positions};
    operands.append(targets);
    operands.append(values);
    record_algorithm(std::exchange(operands, {}), [parts = targets.size()](const node_list& copies) {
        scatter_all(sublist(copies, 1, parts), copies[0], sublist(copies, 1 + parts, copies.size() - 1 - parts));
    });
    const workplace place(targets);
    const node_list leaves = flat_leaves(targets);
    const node_list elements = flat_leaves(values);
    if (!place.device().gpu_schedule)
        return scatter_in_order(place, leaves, positions, elements, parameters_like(elements));
    for (std::int64_t start = 0; start < count; start += most) {
        const auto part = [&](const node_ref& whole) {
            return slice_axis(whole, 0, start, std::min(most, count - start));
        };
        node_list parts;
        for (const node_ref& each : elements) parts.push_back(part(each));
        scatter_by_claims(place, leaves, part(positions), parts);
    }
}

void scatter(const node_ref& target, const node_ref& positions, const node_ref& values) {
    scatter_all({target}, positions, {values});
}

}  // namespace lazy::detail
