// The host's side of codegen/skeletons/count.cl.
#include <algorithm>

#include <lazy_array/detail/promotion.hpp>

#include "lib/algorithms/lowerings.hpp"
#include "lib/algorithms/scatter.hpp"
#include "lib/algorithms/skeleton_call.hpp"
#include "lib/core/cpu_tuning.hpp"
#include "lib/core/gpu_tuning.hpp"

namespace lazy::detail {
namespace {

/// The size of a group's own table of counts, or 0 if none would fit.
std::int64_t local_slots(executor& place, std::int64_t count) {
    if (place.by_size("few slots", count <= gpu_tuning.few_local_slots)) return gpu_tuning.few_local_slots;
    return place.by_size("local slots", count <= gpu_tuning.most_local_slots) ? gpu_tuning.most_local_slots : 0;
}

/// Rows of 32-bit counts, enough of them that none can overflow.
node_ref count_into_rows(executor& place, const node_ref& slots, std::int64_t count) {
    const device_traits& device = place.traits();
    const std::int64_t size = slots->extents[0];
    const std::int64_t least_rows = divide_up(size, std::int64_t{1} << 30);
    skeleton_call call(place, "count_slots", lanes_for(place));
    call.load("load", width::lanes, {{"slot", {slots}}});
    call.load("load_one", width::one, {{"slot", {slots}}});
    std::int64_t rows = least_rows;
    if (device.gpu_schedule) {
        call.option("LOCAL_SLOTS", local_slots(place, count));
        const std::int64_t groups =
            std::min<std::int64_t>(divide_up(size, gpu_tuning.least_counted_per_item * device.group_size),
                                   gpu_tuning.counting_groups_per_unit * device.compute_units);
        call.launch(std::max(groups, rows), {{"size", size}, {"slots", count}, {"rows", rows}});
    } else {
        const std::int64_t items = std::max(std::min(items_for(place, size, cpu_tuning.counting_items_per_core),
                                                     size / count / cpu_tuning.least_counted_per_slot),
                                            least_rows);
        const std::int64_t copies = count <= cpu_tuning.most_copied_slots ? cpu_tuning.slot_copies : 1;
        rows = items * copies;
        call.launch(items,
                    {{"size", size},
                     {"slots", count},
                     {"share", divide_up(divide_up(size, items), cpu_tuning.part_columns) * cpu_tuning.part_columns},
                     {"copies", copies}});
    }
    const node_ref counts = place.allocate_zeros(type_id::uint32, rows * count);
    call.buffer("counts", counts);
    call.run();
    return make_reshape(counts, {rows, count});
}

/// For each slot, the sum of the weights, in the widest type there is.
node_ref add_weights(executor& place, const node_ref& slots, const node_ref& weights, std::int64_t count,
                     type_id type) {
    const bool widens = kind_of(type) >= 2 && place.traits().has_float64;
    const type_id wide = widens ? promote(type, type_id::float64) : sum_type(type);
    node_ref sums = place.allocate_zeros(size_of(wide) < 4 ? type_id::float32 : wide, count);
    scatter_fold(place, sums, slots, cast_leaves(weights, sums->type));
    return sums;
}

}  // namespace

node_list lower_count(executor& place, const primitive_job& job) {
    const std::int64_t margin = job.as<count_attributes>().margin;
    const dtype type = job.results[0].type;
    const std::int64_t count = job.results[0].extents[0];
    node_ref totals;
    if (job.operands.size() > 1) {
        const node_ref sums = add_weights(place, job.operands[0], job.operands[1], count + 2 * margin, type.id());
        totals = cast_leaves(slice_axis(sums, 0, margin, count), type);
    } else {
        const node_ref rows = slice_axis(count_into_rows(place, job.operands[0], count + 2 * margin), 1, margin, count);
        totals = make_reduce(op::add, make_cast(rows, type_id::int64), axis_bit(0), false);
    }
    return {store_dense(place, job.store ? stored_value(job, totals) : totals)};
}

}  // namespace lazy::detail
