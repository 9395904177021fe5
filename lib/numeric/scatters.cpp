// Writes and folds at positions, composed of sorts, scans and `put`.
#include <fmt/format.h>

#include <lazy_array/assembly.hpp>
#include <lazy_array/manipulation.hpp>
#include <lazy_array/scan.hpp>
#include <lazy_array/scatter.hpp>
#include <lazy_array/segments.hpp>

#include "lib/core/extents.hpp"
#include "lib/numeric/arguments.hpp"
#include "lib/ops/assigned_value.hpp"

namespace lazy::detail {
namespace {

any_array row_major_positions(const shape& extents) { return lazy::arange(extents.elements()).reshape(extents); }

any_array values_to_write(std::string_view name, operand values, dtype type) {
    return array_of(assigned_as(name, std::move(values), type));
}

void put_one(handle& array, handle positions, operand values) {
    put(std::array{&array}, std::move(positions), std::span(&values, 1));
}

}  // namespace

void fold_at(const traced_function& combine, handle& array, const index_list& indices, operand value) {
    const dtype type = combine.parameters[0].dtype();
    const any_array positions = untyped(read_part(row_major_positions(array.shape()), indices));
    const any_array values = lazy::broadcast_to(as_array("at", std::move(value), type), positions.shape());
    if (positions.size() == 0) return;
    const auto [sorted, moved] = lazy::sort_by_key(flattened(positions), flattened(values));
    // The last write to an element wins, and brings the fold of all its values.
    const any_array folds = untyped(scan_with(combine, moved, {}, false, {.heads = sorted != lazy::roll(sorted, 1)}));
    any_array results = apply_traced(combine, std::array{flattened(array)(sorted).astype(type), folds});
    put_one(array, sorted, std::move(results).astype(array.dtype()));
}

void put_along_axis(handle& array, handle positions, operand values, optional_integer axis) {
    any_array places = untyped(take_along_axis(row_major_positions(array.shape()), std::move(positions), axis));
    any_array given = lazy::zeros(places.shape(), array.dtype());
    given.fill(values_to_write("put_along_axis", std::move(values), array.dtype()));
    put_one(array, std::move(places), std::move(given));
}

void put_under_mask(handle& array, handle mask, operand values, bool in_turn) {
    const std::string_view name = in_turn ? "place" : "putmask";
    const shape extents = array.shape();
    if (mask.size() != extents.elements())
        throw shape_error(fmt::format("{}: a mask of shape {} does not match shape {}", name, to_string(mask.shape()),
                                      to_string(extents)));
    const any_array is_chosen = untyped(reshape(astype(std::move(mask), type_id::bool_), extents));
    const any_array given = flattened(values_to_write(name, std::move(values), array.dtype()));
    if (given.size() == 0) {
        if (in_turn && lazy::any(is_chosen)) throw value_error("place: there are elements to write to, but no values");
        return;
    }
    const any_array spread = given.size() == 1 ? given(0)
                             : in_turn         ? given((lazy::cumsum(is_chosen).reshape(extents) - 1) % given.size())
                                               : lazy::resize(given, extents);
    write_whole(array, where(is_chosen, spread, untyped(array)));
}

handle reduceat(const traced_function& combine, handle values, handle starts, operand initial, std::int64_t axis) {
    const std::size_t along = normalize_axis("reduceat", axis, values.ndim());
    require_integers("reduceat", starts.dtype());
    if (starts.ndim() != 1)
        throw shape_error(fmt::format("reduceat: the starts have one axis, not shape {}", to_string(starts.shape())));
    const any_array lines = untyped(moveaxis(std::move(values), along, -1));
    shape extents = lines.shape();
    const std::int64_t length = std::exchange(extents.back(), 1);
    const any_array first = untyped(astype(std::move(starts), type_id::int64));
    if (lazy::any(first < 0 || first >= length))
        throw index_error(fmt::format("reduceat: a start is out of range for an axis of extent {}", length));
    const any_array past = maximum(lazy::append(first, length)(slice(1, none)), first + 1);
    const any_array origins = row_major_positions(extents) * length;
    extents.back() = first.size();
    handle folds = segmented_reduce(combine, flattened(lines), flattened(origins + first), flattened(origins + past),
                                    std::move(initial));
    // A lone element is not combined with anything: `gcd` would drop its sign.
    const any_array lone = untyped(astype(take(handle(lines), handle(first), -1), folds.dtype()));
    return moveaxis(where(past - first == 1, lone, untyped(reshape(std::move(folds), extents))), -1, along);
}

}  // namespace lazy::detail
