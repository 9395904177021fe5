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

/// What one pass over some offsets finds. It is kept in a note on them, so a loop waits for it once.
struct segment_survey {
    segment_survey(const any_array& from, const any_array& to, std::int64_t size) {
        const std::int64_t count = from.size();
        const auto measure = [&] {
            const any_array is_bad = from < 0 || to < from || to > size;
            device_executor place({node_of(is_bad)});
            return read_scalars<std::int64_t>(place,
                                              {node_of(min(where(is_bad, array_of(make_position(count)), count))),
                                               node_of(max(to - from)), node_of(sum(to - from))},
                                              {count, size, size});
        };
        const std::vector<std::int64_t> found = measured_once("segments", {node_of(from), node_of(to)}, size, measure);
        first_bad = found[0];
        lengths.longest = found[1];
        lengths.covered = found[2] < 0 ? INT64_MAX : found[2];
    }

    /// The number of segments if all are good.
    std::int64_t first_bad;
    fold_segments_attributes lengths;
};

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
        const segment_survey survey(from, to, size);
        lengths = survey.lengths;
        const std::int64_t bad = survey.first_bad;
        if (bad == count) return;
        throw index_error(fmt::format("{}: segment {}, from {} up to {}, is not a range within {} elements", name, bad,
                                      from.item<std::int64_t>(bad), to.item<std::int64_t>(bad), size));
    }

    node_ref starts;
    node_ref ends;
    fold_segments_attributes lengths;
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
                                 .attributes = bounds.lengths,
                                 .operands = {elements, bounds.starts, bounds.ends, start},
                                 .functions = function_of(combine, type),
                                 .results = {{type, bounds.starts->extents}}})[0]);
}

handle reduceat(const traced_function& combine, handle values, handle starts, operand initial, std::int64_t axis) {
    constexpr std::string_view name = "reduceat";
    const dtype type = combine.parameters[0].dtype();
    const node_ref elements = convert(node_of(std::move(values)), type);
    const std::size_t along = normalize_axis(name, axis, elements->extents.size());
    if (!is_integer(starts.dtype().id()))
        throw type_error(fmt::format("{}: takes integers, not {}", name, starts.dtype().name()));
    if (starts.ndim() != 1)
        throw shape_error(fmt::format("{}: the starts have one axis, not shape {}", name, to_string(starts.shape())));
    const node_ref start = initial_value(name, std::move(initial), type);
    const std::int64_t length = elements->extents[along];
    const any_array first = array_of(make_cast(node_of(std::move(starts)), type_id::int64));
    const std::int64_t count = first.size();
    shape extents = elements->extents;
    extents[along] = count;
    if (count == 0) return detail::zeros(extents, type);

    const any_array next = array_of(make_position(count)) + 1;
    const any_array past =
        maximum(where(next < count, array_of(pick(node_of(first), node_of(next))), length), first + 1);
    // A start at the end, or one that wraps, makes a bad segment too.
    const segment_survey survey(first, past, length);
    if (survey.first_bad < count)
        throw index_error(fmt::format("{}: a start is out of range for an axis of extent {}", name, length));
    if (extents.elements() == 0) return detail::zeros(extents, type);

    const std::int64_t lines = leading(extents, extents.size() - along).elements();
    const std::int64_t width = extents.elements() / lines / count;
    const auto on_each_line = [&](const any_array& offsets) {
        const any_array origins = array_of(make_cast(make_position(lines, 0, 2), type_id::int64)) * length;
        return along == 0 ? node_of(offsets) : flatten(node_of(origins + offsets));
    };
    fold_segments_attributes lengths = survey.lengths;
    lengths.covered = lengths.covered > INT64_MAX / lines ? INT64_MAX : lengths.covered * lines;
    const node_ref rows = make_reshape(elements, width > 1 ? shape{lines * length, width} : shape{lines * length});
    const node_ref folds = results_of({.name = std::string(name),
                                       .attributes = lengths,
                                       .operands = {rows, on_each_line(first), on_each_line(past), start},
                                       .functions = function_of(combine, type),
                                       .results = {{type, extents}}})[0];
    // A lone element is not combined with anything: `gcd` would drop its sign.
    shape padded{count};
    padded.resize(extents.size() - along, 1);
    shape sources;
    for (std::size_t each = 0; each < extents.size(); ++each)
        sources.push_back(each == along ? -1 : static_cast<std::int64_t>(each));
    const node_ref lone = make_gather(elements, {make_reshape(node_of(first), padded)}, sources, extents, false);
    return where((past - first == 1).reshape(padded), array_of(lone), array_of(folds));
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
