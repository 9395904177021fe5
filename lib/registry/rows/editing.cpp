#include <fmt/format.h>
#include <lazy_array/editing.hpp>

#include "lib/registry/rows/subjects.hpp"

namespace lazy::registry {
namespace {

trimming trimming_of(const std::string& ends) {
    return ends.size() == 2 ? trimming::both : ends == "f" ? trimming::front : trimming::back;
}

detail::index_item item_of(value positions) {
    const auto* const range = positions.as<slice>();
    return range != nullptr ? detail::index_item(*range) : to_positions(std::move(positions));
}

handle delete_from(handle array, value positions, optional_integer axis) {
    return detail::delete_from(std::move(array), item_of(std::move(positions)), axis);
}

handle insert(handle array, value positions, operand values, optional_integer axis) {
    detail::index_item places =
        positions.as<wide_integer>() != nullptr ? to_integer(positions) : item_of(std::move(positions));
    return detail::insert_at(std::move(array), std::move(places), std::move(values), axis);
}

handle trim_zeros(const any_array& array, const std::string& ends, const axes& axis) {
    return lazy::trim_zeros(array, trimming_of(ends), axis);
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

/// In the order of the row's choices, of which all but the last are `pad_mode`'s first.
enum class numpy_pad_mode : std::uint8_t { constant = 0, linear_ramp = 9, empty = 10 };
enum class reflection : std::uint8_t { even, odd };

pad_mode mode_for(numpy_pad_mode given, std::optional<reflection> kind) {
    const auto mode = given == numpy_pad_mode::empty ? pad_mode::constant : static_cast<pad_mode>(given);
    if (kind && mode != pad_mode::reflect && mode != pad_mode::symmetric)
        throw value_error("pad: only the modes 'reflect' and 'symmetric' take a reflect_type");
    if (kind != reflection::odd) return mode;
    return mode == pad_mode::reflect ? pad_mode::reflect_odd : pad_mode::symmetric_odd;
}

handle pad(handle array, const host_numbers& pad_width, numpy_pad_mode given, optional_operand border,
           const std::optional<host_numbers>& lengths, const std::optional<host_numbers>& ends,
           std::optional<reflection> kind) {
    const detail::pad_widths widths = sides_of<detail::pad_widths::sides>("width", pad_width, width_of);
    const pad_mode mode = mode_for(given, kind);
    const bool is_statistic = mode >= pad_mode::maximum && mode <= pad_mode::minimum;
    if ((border && given != numpy_pad_mode::constant) || (lengths && !is_statistic) ||
        (ends && mode != pad_mode::linear_ramp))
        throw value_error("pad: constant_values, stat_length and end_values each go with their own modes");
    std::optional<host_numbers> numbers = lengths ? lengths : ends;
    if (border && detail::rank_of(*border) > 0) numbers = to_host_numbers(untyped(std::move(border->array)));
    if (numbers) {
        return detail::pad_each_side(std::move(array), widths, mode,
                                     sides_of<detail::pad_constants::sides>("number", *numbers, std::identity()));
    }
    // Like any single float that is written to integers, it must fit them.
    if (border && !border->weak && detail::is_floating(border->array.dtype().id()) &&
        detail::is_integer(array.dtype().id()))
        border = to_scalar(untyped(std::move(border->array)));
    return detail::pad_in_any_mode(std::move(array), widths, mode, std::move(border));
}

}  // namespace

std::vector<row> editing_rows() {
    return {
        {"append(arr: array, values: array, axis: int = None) -> array",
         "The array followed by the values, along an axis or in row-major order.", detail::append_to},
        {"delete(arr: array, obj: indices, axis: int = None) -> array",
         "The array without some positions of an axis, or of the row-major order. In Python they may be a slice. Waits "
         "for the number of the others.",
         delete_from},
        {"insert(arr: array, obj: indices, values: operand, axis: int = None) -> array",
         "The array with values put in before some positions of an axis, or of the row-major order. Before one "
         "position, any number of slices may go in.",
         insert},
        {"resize(a: array, new_shape: shape) -> ndarray",
         "The elements in row-major order under any shape, repeated or cut short as need be.", detail::resize},
        {"trim_zeros(filt: array, trim: 'fb'|'bf'|'f'|'b' = 'fb', axis: axes = None) -> ndarray",
         "The array without the zeros at its front and back, or the slices of zeros along some axes. Waits to find "
         "them.",
         trim_zeros},
        {"compress(condition: array, a: array, axis: int = None, out: out = None) -> array",
         "The slices along an axis, or the elements in row-major order, for which a vector of conditions is true.",
         detail::compress},
        {"pad(array: array, pad_width: numbers, mode: 'constant'|'edge'|'wrap'|'reflect'|'symmetric'|'maximum'|'mean'|"
         "'median'|'minimum'|'linear_ramp'|'empty' = 'constant', *, constant_values: operand = None, "
         "stat_length: numbers = None, end_values: numbers = None, reflect_type: 'even'|'odd' = None) -> ndarray",
         "Adds a border. The widths and the other numbers are one for all, one for each side, or such a pair for each "
         "axis.",
         pad},
    };
}

}  // namespace lazy::registry
