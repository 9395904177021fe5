#include <fmt/format.h>
#include <lazy_array/assembly.hpp>
#include <lazy_array/creation.hpp>
#include <lazy_array/editing.hpp>

#include "lib/registry/rows/subjects.hpp"

namespace lazy::registry {
namespace {

void require_same_kind(std::string_view name, dtype from, dtype to) {
    // Between structs, vectors and dates, the conversion itself knows what it can do.
    const bool are_numbers = from.id() < type_id::vector && to.id() < type_id::vector;
    const bool are_others = from.id() >= type_id::vector && to.id() >= type_id::vector;
    const bool counts_units = detail::is_whole(from.id()) && to.is_duration();
    if (are_numbers ? detail::casts_within_kind(from.id(), to.id()) : are_others || counts_units) return;
    throw type_error(fmt::format("{}: {} does not convert to {} under the rule 'same_kind'; convert it with astype",
                                 name, from.name(), to.name()));
}

/// Each array goes straight to the result's type, since the type that they have in common may lose digits.
std::vector<handle> parts_for(std::string_view name, std::vector<handle> parts, optional_type type,
                              const optional_array& out) {
    if (out && type) throw type_error(fmt::format("{}: give out or dtype, not both", name));
    if (out) type = out->dtype();
    if (!type) return parts;
    for (handle& each : parts) {
        require_same_kind(name, each.dtype(), *type);
        each = detail::astype(std::move(each), *type);
    }
    return parts;
}

handle concatenate(std::vector<operand> operands, optional_integer axis, optional_type type,
                   const optional_array& out) {
    const bool adapts = !type && !out && std::any_of(operands.begin(), operands.end(), std::mem_fn(&operand::weak));
    const auto common = adapts ? std::optional(detail::common_type(operands)) : std::nullopt;
    std::vector<handle> parts;
    parts.reserve(operands.size());
    for (operand& each : operands)
        parts.push_back(each.weak ? detail::full({}, std::move(each), common) : std::move(each.array));
    return detail::concatenate(parts_for("concatenate", std::move(parts), type, out), axis);
}

handle stack(std::vector<handle> parts, int64_t axis, optional_type type, const optional_array& out) {
    return detail::stack(parts_for("stack", std::move(parts), type, out), axis);
}

handle repeat(handle array, value counts, optional_integer axis) {
    if (counts.as<wide_integer>() != nullptr) return detail::repeat(std::move(array), to_integer(counts), axis);
    return detail::repeat_each(std::move(array), to_positions(std::move(counts)), axis);
}

handle take(handle array, value indices, optional_integer axis) {
    if (array.ndim() == 0) array = detail::reshape(std::move(array), 1);
    return detail::take(std::move(array), to_positions(std::move(indices)), axis);
}

handle delete_from(handle array, value positions, optional_integer axis) {
    const auto* const range = positions.as<slice>();
    return detail::delete_from(
        std::move(array), range != nullptr ? detail::index_item(*range) : to_positions(std::move(positions)), axis);
}

/// One number for all sides, one for each side, or one of these for each axis, as a list of pairs.
template <class Sides, class Read>
std::vector<Sides> sides_of(std::string_view what, const host_numbers& given, Read read) {
    const std::size_t sides = given.extents.empty() ? 1 : static_cast<std::size_t>(given.extents.back());
    if (given.extents.size() > 2 || sides > 2) throw value_error(fmt::format("pad: an axis has one {} or two", what));
    std::vector<Sides> each_axis;
    for (std::size_t i = 0; i < given.numbers.size(); i += sides)
        each_axis.emplace_back(read(given.numbers[i]), read(given.numbers[i + sides - 1]));
    return each_axis;
}

int64_t width_of(const scalar& number) {
    if (!detail::is_integer(number.id())) throw type_error("pad: the widths are integers");
    return to_integer(make_number(number));
}

handle pad(handle array, const host_numbers& pad_width, pad_mode mode, optional_operand border) {
    const detail::pad_widths widths = sides_of<detail::pad_widths::sides>("width", pad_width, width_of);
    if (border && detail::rank_of(*border) > 0) {
        const host_numbers constants = to_host_numbers(untyped(std::move(border->array)));
        return detail::pad_each_side(std::move(array), widths, mode,
                                     sides_of<detail::pad_constants::sides>("constant", constants, std::identity()));
    }
    // Like any single float that is written to integers, it must fit them.
    if (border && !border->weak && detail::is_floating(border->array.dtype().id()) &&
        detail::is_integer(array.dtype().id()))
        border = to_scalar(untyped(std::move(border->array)));
    return detail::pad(std::move(array), widths, mode, std::move(border));
}

handle diff(handle array, int64_t order, int64_t axis, optional_array before, optional_array after) {
    if (order == 0) return array;
    if (!before && !after) return detail::diff(std::move(array), order, axis);
    const auto end = [](optional_array& given) { return given ? optional_operand(std::move(*given)) : std::nullopt; };
    return detail::diff_between(std::move(array), order, axis, end(before), end(after));
}

}  // namespace

std::vector<row> assembly_rows() {
    return {
        {"concatenate|concat(arrays|arrays: operands, /, axis: int? = 0, out: out = None, *, dtype: dtype = None)"
         " -> array",
         "Joins arrays along an axis that they have; with None, end to end in row-major order.", concatenate},
        {"stack(arrays|arrays: arrays, /, axis: int = 0, out: out = None, *, dtype: dtype = None) -> array",
         "Joins arrays of one shape along a new axis.", stack},
        {"hstack(tup|tup: arrays, /) -> array", "Joins arrays side by side: along axis 1, or their only one.",
         detail::hstack},
        {"vstack(tup|tup: arrays, /) -> array", "Joins arrays one below the other; a vector is a row.", detail::vstack},
        {"column_stack(tup|tup: arrays, /) -> array", "Joins arrays side by side; a vector is a column.",
         detail::column_stack},
        {"dstack(tup|tup: arrays, /) -> array", "Joins arrays along axis 2; a matrix is one layer.", detail::dstack},
        {"append(arr: array, values: array, axis: int = None) -> array",
         "The array followed by the values, along an axis or in row-major order.", detail::append_to},
        {"delete(arr: array, obj: indices, axis: int = None) -> array",
         "The array without some positions of an axis, or of the row-major order. In Python they may be a slice. Waits "
         "for the number of the others.",
         delete_from},
        {"roll(x|a: array, /, shift: shape, axis: axes = None) -> ndarray",
         "Shifts elements toward higher positions, wrapping round; without axes, in row-major order.", detail::roll},
        {"tile(x|A: array, /, reps: shape) -> ndarray",
         "The whole array, repeated so often along each of the last axes.", detail::tile},
        {"repeat(x|a: array, /, repeats: indices, axis: int = None) -> array",
         "Each element so many times along an axis, or in row-major order. An array of counts waits for their total.",
         repeat},
        {"pad(array: array, pad_width: numbers, mode: 'constant'|'edge'|'wrap'|'reflect'|'symmetric' = 'constant', *, "
         "constant_values: operand = None) -> ndarray",
         "Adds a border. The widths and the constants are one for all, one for each side, or such a pair for each "
         "axis.",
         pad},
        {"diag(v: array, k: int = 0) -> array",
         "The `k`th diagonal of a matrix, or the matrix that has a vector there.", detail::diag},
        {"tril(x|m: array, /, k: int = 0) -> array", "Zeros above the `k`th diagonal of the last two axes.",
         detail::tril},
        {"triu(x|m: array, /, k: int = 0) -> array", "Zeros below the `k`th diagonal of the last two axes.",
         detail::triu},
        {"diff(x|a: array, /, n: int = 1, axis: int = -1, prepend: array = None, append: array = None) -> ndarray",
         "Each element minus the one before it, `n` times over, after joining `prepend` and `append` to the ends.",
         diff},
        {"take(x|a: array, /, indices: indices, axis: int = None, out: out = None) -> array",
         "The elements at these positions of an axis, or of the row-major order.", take},
        {"take_along_axis(x|arr: array, /, indices: array, axis: int? = -1) -> array",
         "For each line along an axis, its elements at the positions in the matching line of `indices`.",
         detail::take_along_axis},
    };
}

}  // namespace lazy::registry
