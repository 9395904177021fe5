#include <fmt/format.h>

#include <lazy_array/scan.hpp>
#include <lazy_array/scatter.hpp>
#include <lazy_array/segments.hpp>

#include "lib/exec/device_executor.hpp"
#include "lib/ops/algorithms/sort_table.hpp"
#include "lib/ops/conversion.hpp"
#include "lib/ops/masks.hpp"

namespace lazy::detail {
namespace {

/// Waits for the position of the first true element along the one axis, or else gives their number.
std::int64_t first_true(const any_array& flags) {
    const std::int64_t count = flags.size();
    const node_ref first = node_of(min(where(flags, array_of(make_position(count)), count)));
    device_executor place({first});
    return read_scalars<std::int64_t>(place, {first}, {count})[0];
}

/// Offsets, as int64, that are known to give segments within an array.
struct segment_bounds {
    segment_bounds(std::string_view name, handle first, handle last, std::int64_t size)
        : starts(node_of(std::move(first))), ends(node_of(std::move(last))) {
        require_vector(name, "the offsets", starts);
        require_same_shape(name, "the starts and the ends", starts, ends);
        for (node_ref* each : {&starts, &ends}) {
            if (!is_integer((*each)->type.id()))
                throw type_error(fmt::format("{}: offsets are integers, not {}", name, (*each)->type.name()));
            *each = make_cast(*each, type_id::int64);
        }
        const std::int64_t count = starts->extents[0];
        if (count == 0) return;
        const any_array from = array_of(starts);
        const any_array to = array_of(ends);
        const any_array is_bad = from < 0 || to < from || to > size;
        const std::int64_t bad = first_true(is_bad);
        if (bad == count) return;
        throw index_error(fmt::format("{}: segment {}, from {} up to {}, is not a range within {} elements", name, bad,
                                      from.item<std::int64_t>(bad), to.item<std::int64_t>(bad), size));
    }

    node_ref starts;
    node_ref ends;
};

/// For each element a number that rises from one segment to the next; an element in none has a number to itself.
node_ref number_groups(const segment_bounds& bounds, std::int64_t size) {
    const type_id type = size < INT32_MAX ? type_id::int32 : type_id::int64;
    const any_array has_elements = (array_of(bounds.starts) < array_of(bounds.ends)).astype(type);
    any_array opened = lazy::zeros(size + 1, type);
    any_array closed = lazy::zeros(size + 1, type);
    lazy::add_at(opened, array_of(bounds.starts), has_elements);
    lazy::add_at(closed, array_of(bounds.ends), has_elements);
    const any_array depth = inclusive_scan(opened - closed);
    const std::int64_t shared = first_true(depth > 1);
    if (shared < size) throw value_error(fmt::format("segmented_sort: segments overlap at element {}", shared));
    return slice_axis(node_of(inclusive_scan((opened > 0 || depth == 0).astype(type))), 0, 0, size);
}

/// Where each run of keys starts.
node_ref heads_of(std::string_view name, const node_ref& keys, const node_ref& values, const comparison& equal) {
    require_vector(name, "the keys", keys);
    require_same_shape(name, "the keys and the values", keys, values);
    const node_ref previous = previous_along(keys, 0);
    if (!equal) return run_heads(all_equal(previous, keys, false));
    return run_heads(
        convert(node_of(apply_traced(*equal, std::array{array_of(previous), array_of(keys)})), type_id::bool_));
}

}  // namespace

handle segmented_reduce(const traced_function& combine, handle values, handle starts, handle ends, operand initial) {
    constexpr std::string_view name = "segmented_reduce";
    const dtype type = combine.parameters[0].dtype();
    const node_ref elements = convert(node_of(std::move(values)), type);
    require_vector(name, "the values", elements);
    const node_ref start = initial_value(name, std::move(initial), type);
    const segment_bounds bounds(name, std::move(starts), std::move(ends), elements->extents[0]);
    if (elements->extents[0] == 0) return handle_of(make_broadcast(start, bounds.starts->extents));
    return handle_of(results_of({.name = std::string(name),
                                 .attributes = fold_segments_attributes{},
                                 .operands = {elements, bounds.starts, bounds.ends, start},
                                 .functions = function_of(combine, type),
                                 .results = {{type, bounds.starts->extents}}})[0]);
}

std::pair<handle, handle> segmented_sort(handle keys, std::optional<any_array> values, handle starts, handle ends,
                                         const comparison& less, const sort_options& options) {
    constexpr std::string_view name = "segmented_sort";
    const node_ref given = node_of(std::move(keys));
    const node_ref moved = values ? node_of(std::move(*values)) : node_ref();
    require_vector(name, "the keys", given);
    normalize_axis(name, options.axis.value_or(0), 1);
    if (moved) require_same_shape(name, "the keys and the values", given, moved);
    const ordering order = ordering_for(name, given->type, less, options);
    const segment_bounds bounds(name, std::move(starts), std::move(ends), given->extents[0]);
    const sorted_pair sorted = sort_along(name, given, moved, 0, order, number_groups(bounds, given->extents[0]));
    return {handle_of(sorted.keys), moved ? handle_of(sorted.values) : handle(nullptr)};
}

std::pair<handle, handle> reduce_by_key(const traced_function& combine, handle keys, handle values,
                                        const comparison& equal) {
    const node_ref given = node_of(std::move(keys));
    const node_ref heads = heads_of("reduce_by_key", given, node_of(values), equal);
    const std::int64_t size = given->extents[0];
    const node_ref totals = node_of(scan_with(combine, std::move(values), {}, false, {.heads = array_of(heads)}));
    const any_array is_last = array_of(make_position(size)) == size - 1;
    const node_ref tails = node_of(
        size < 2 ? is_last : is_last || array_of(make_overhang(slice_axis(heads, 0, 1, size - 1), {0}, {size})));
    return {handle_of(make_masked(given, heads)), handle_of(make_masked(totals, tails))};
}

std::pair<handle, handle> unique_by_key(handle keys, handle values, const comparison& equal) {
    const node_ref given = node_of(std::move(keys));
    const node_ref others = node_of(std::move(values));
    const node_ref heads = heads_of("unique_by_key", given, others, equal);
    return {handle_of(make_masked(given, heads)), handle_of(make_masked(others, heads))};
}

}  // namespace lazy::detail
