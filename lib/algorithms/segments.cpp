// The host's side of codegen/skeletons/segments.cl: a tree of totals, from which each segment takes a few entries.
#include "lib/algorithms/lowerings.hpp"
#include "lib/algorithms/skeleton_call.hpp"

namespace lazy::detail {

node_list lower_fold_segments(executor& place, const primitive_job& job) {
    // As in the kernel.
    constexpr std::int64_t fan_in = 32;
    const node_list& inputs = job.operands;
    const std::int64_t size = inputs[0]->extents[0];
    const std::int64_t count = inputs[1]->extents[0];
    const node_list elements = flat_leaves({inputs[0]});
    const binary_function combine(elements, job.functions);
    const node_ref result = place.allocate(inputs[0]->type, count);
    skeleton_call call(place, "fold_segments", 1);
    call.load("load", width::one, {{"state", elements}});
    call.load("load_bounds", width::one, {{"bounds", {inputs[1], inputs[2]}}});
    call.load("load_initial", width::one, {{"state", leaves_of(inputs[3])}});
    call.function("combine", width::one, {"state", combine.result},
                  {{"state", combine.left}, {"state", combine.right}});
    call.store("store", width::one, {"state", combine.left}, combine.left, leaves_of(result));
    call.buffer("totals",
                place.allocate(type_id::int64, (size / (fan_in - 1) + 1) * divide_up(record_bytes(elements), 8)));
    std::int64_t below = 0;
    for (std::int64_t level = 1, start = 0, entries = size / fan_in; entries > 0; ++level, entries /= fan_in) {
        call.launch_units(entries, fan_in * entries,
                          {{"size", size}, {"level", level}, {"start", start}, {"below", below}});
        below = std::exchange(start, start + entries);
    }
    call.launch_units(count, fan_in * count, {{"size", size}, {"level", 0}, {"start", 0}, {"below", 0}});
    call.run();
    return {result};
}

}  // namespace lazy::detail
