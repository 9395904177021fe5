#include "lib/algorithms/counting.hpp"

#include <algorithm>

#include <lazy_array/creation.hpp>

#include "lib/algorithms/scatter.hpp"
#include "lib/exec/transfer.hpp"
#include "lib/ops/conversion.hpp"

namespace lazy::detail {
namespace {

/// Rows of 32-bit counts, enough of them that none can overflow.
node_ref count_into_rows(const node_ref& slots, std::int64_t count) {
    const workplace place({slots});
    const device_traits& device = place.device();
    const std::int64_t size = slots->extents[0];
    const std::int64_t least_rows = divide_up(size, std::int64_t{1} << 30);
    skeleton_call call("count_slots", place.lanes());
    call.load("load", width::lanes, {{"slot", {slots}}});
    call.load("load_one", width::one, {{"slot", {slots}}});
    std::int64_t rows = least_rows;
    if (device.gpu_schedule) {
        call.option("LOCAL_SLOTS", count <= 1040 ? 1040 : count <= 8000 ? 8000 : 0);
        const std::int64_t groups =
            std::min<std::int64_t>(divide_up(size, 16 * device.group_size), std::int64_t{32} * device.compute_units);
        call.launch(std::max(groups, rows), {{"size", size}, {"slots", count}, {"rows", rows}});
    } else {
        const std::int64_t items = std::max(std::min(place.items_for(size, 4), size / count / 4), least_rows);
        const std::int64_t copies = count <= 2048 ? 4 : 1;
        rows = items * copies;
        call.launch(items, {{"size", size},
                            {"slots", count},
                            {"share", divide_up(divide_up(size, items), 64) * 64},
                            {"copies", copies}});
    }
    const node_ref counts = place.cleared(type_id::uint32, rows * count);
    call.buffer("counts", counts);
    call.run();
    return make_reshape(counts, {rows, count});
}

/// The totals, or what a fused store makes of them if the inputs have one after their first `count`.
node_list finish(const node_ref& totals, const node_list& inputs, std::size_t count) {
    return {evaluate_dense(inputs.size() > count ? with_element(inputs.back(), totals) : totals)};
}

}  // namespace

node_ref count_slots(std::string_view name, const node_ref& slots, std::int64_t count, std::int64_t margin) {
    if (slots->extents.elements() == 0) return make_constant(0, type_id::int64, count);
    const auto run = [count, margin](const node_list& inputs) {
        const node_ref rows = slice_axis(count_into_rows(inputs[0], count + 2 * margin), 1, margin, count);
        return finish(make_reduce(op::add, make_cast(rows, type_id::int64), axis_bit(0), false), inputs, 1);
    };
    return defer(name, {flatten(slots)}, type_id::int64, count, run, true);
}

node_ref weigh_slots(std::string_view name, const node_ref& slots, const node_ref& weights, std::int64_t count,
                     std::int64_t margin, dtype type) {
    if (slots->extents.elements() == 0) return node_of(lazy::zeros(count, type));
    const auto run = [count, margin, type](const node_list& inputs) {
        const workplace place(inputs);
        const bool widens = kind_of(type.id()) >= 2 && place.device().has_float64;
        const dtype wide = widens ? promote(type.id(), type_id::float64) : sum_type(type.id());
        const node_ref sums = place.cleared(wide.itemsize() < 4 ? type_id::float32 : wide.id(), count + 2 * margin);
        scatter_add(sums, inputs[0], convert(inputs[1], sums->type));
        return finish(convert(slice_axis(sums, 0, margin, count), type), inputs, 2);
    };
    return defer(name, {flatten(slots), flatten(weights)}, type, count, run, !is_compound(type.id()));
}

}  // namespace lazy::detail
