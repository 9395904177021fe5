#include "lib/algorithms/scatter.hpp"

#include <algorithm>
#include <bit>

#include "lib/algorithms/lowerings.hpp"
#include "lib/algorithms/skeleton_call.hpp"
#include "lib/core/cpu_tuning.hpp"
#include "lib/core/leaves.hpp"
#include "lib/core/structs.hpp"

namespace lazy::detail {
namespace {

/// One launch finds the last element for each position, in a table that is no larger than a few times the positions.
/// The next lets those elements write.
void scatter_by_claims(executor& place, const node_list& targets, const node_ref& positions,
                       const node_list& elements) {
    const std::int64_t count = positions->extents[0];
    const std::int64_t extent = targets[0]->extents[0];
    const auto bits = static_cast<std::int64_t>(std::bit_width<std::uint64_t>(2 * count - 1));
    const bool is_direct = extent <= std::int64_t{2} << bits;
    const node_list parameters = parameters_like(elements);
    skeleton_call call(place, "scatter", 1);
    call.load("load_position", width::one, {{"position", {positions}}});
    call.load("load", width::one, {{"element", elements}});
    call.store("store", width::one, {"element", parameters}, parameters, targets);
    call.buffer("claims", place.allocate_zeros(type_id::uint32, is_direct ? extent : std::int64_t{1} << bits));
    for (const std::int64_t writes : {0, 1}) {
        call.launch(divide_up(count, place.traits().group_size),
                    {{"size", count}, {"hash_bits", is_direct ? 0 : bits}, {"writes", writes}});
    }
    call.run();
}

/// Writes each of `values` to its stored target, in one kernel.
void scatter_all(executor& place, const node_list& targets, const node_ref& positions, const node_list& values) {
    // A claim is a 32-bit number.
    constexpr std::int64_t most = 1 << 30;
    const std::int64_t count = positions->extents[0];
    if (targets.size() == 1 && leaves_of(targets[0]->type).size() > most_stores_to_a_buffer) {
        const node_list leaves = flat_leaves(targets);
        const node_list elements = flat_leaves(values);
        for (std::size_t first = 0; first < leaves.size(); first += most_stores_to_a_buffer) {
            const std::size_t width = std::min(most_stores_to_a_buffer, leaves.size() - first);
            scatter_all(place, sublist(leaves, first, width), positions, sublist(elements, first, width));
        }
        return;
    }
    const node_list leaves = flat_leaves(targets);
    const node_list elements = flat_leaves(values);
    if (!place.traits().gpu_schedule)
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

}  // namespace

void scatter_in_order(executor& place, const node_list& targets, const node_ref& positions, const node_list& elements,
                      const node_list& updates) {
    const std::int64_t count = positions->extents[0];
    const std::int64_t extent = targets[0]->extents[0];
    const std::int64_t cores = items_for(place, std::min(count, extent / cpu_tuning.scattered_extent_per_element), 1);
    const std::int64_t share = divide_up(extent, cores < cpu_tuning.least_scatter_cores ? 1 : cores);
    skeleton_call call(place, "scatter", lanes_for(place));
    call.load("load", width::lanes, {{"element", elements}, {"position", {positions}}});
    call.store("store", width::one, {"element", parameters_like(elements)}, updates, targets);
    call.launch(divide_up(extent, share), {{"size", count}, {"share", share}, {"extent", extent}});
    call.run();
}

node_list lower_scatter(executor& place, const primitive_job& job) {
    const std::size_t count = job.results.size();
    const node_list values = sublist(job.operands, count + 1, count);
    node_list fields;
    for (std::size_t i = 0; i < count; ++i) {
        const node_ref whole = flatten(job.operands[i]);
        stored_layout layout = as_stored(*whole);
        layout.offset += job.as<scatter_attributes>().field_offset;
        fields.push_back(make_stored(whole->memory, values[i]->type, whole->extents, layout));
    }
    scatter_all(place, fields, job.operands[count], values);
    return sublist(job.operands, 0, count);
}

node_list lower_permute(executor& place, const primitive_job& job) {
    node_list result{place.allocate(job.results[0].type, job.results[0].extents)};
    scatter_all(place, result, job.operands[0], {job.operands[1]});
    return result;
}

}  // namespace lazy::detail
