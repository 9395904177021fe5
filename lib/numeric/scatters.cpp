// Writes at positions and under masks, composed of scans and `put`.
#include <fmt/format.h>

#include <lazy_array/assembly.hpp>
#include <lazy_array/manipulation.hpp>
#include <lazy_array/scan.hpp>
#include <lazy_array/scatter.hpp>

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

}  // namespace lazy::detail
