// The borders that are computed from an array, one axis after another. lib/ops has those that only repeat elements.
#include <fmt/format.h>

#include <lazy_array/editing.hpp>
#include <lazy_array/manipulation.hpp>
#include <lazy_array/reductions.hpp>
#include <lazy_array/sorting.hpp>
#include <lazy_array/spacing.hpp>

#include "lib/core/extents.hpp"
#include "lib/numeric/arguments.hpp"

namespace lazy::detail {
namespace {

/// One entry for each axis, from a list that has that or one for all.
template <class Sides>
std::vector<Sides> for_each_axis(const std::vector<Sides>& given, std::string_view what, const shape& extents) {
    if (given.size() == 1) return std::vector(extents.size(), given[0]);
    if (given.size() == extents.size()) return given;
    throw shape_error(fmt::format("pad: {} pairs of {} do not match shape {}", given.size(), what, to_string(extents)));
}

bool is_odd(pad_mode mode) { return mode == pad_mode::reflect_odd || mode == pad_mode::symmetric_odd; }

any_array statistic_of_last(const any_array& array, std::size_t axis, pad_mode mode, const operand& length) {
    if (!length.weak || !is_integer(length.value.id()) || length.value.real() < 0)
        throw value_error("pad: the length of a statistic is an integer that is not negative");
    const std::int64_t extent = array.shape()[axis];
    const std::int64_t count = length.value.real() < static_cast<double>(extent) ? length.value.integer() : extent;
    const any_array nearest = sliced(array, axis, slice(extent - count, none));
    const reduce_options options{.axis = axis, .keepdims = true};
    if (mode == pad_mode::maximum) return lazy::max(nearest, options);
    if (mode == pad_mode::minimum) return lazy::min(nearest, options);
    const any_array middle =
        mode == pad_mode::mean ? lazy::mean(nearest, options) : lazy::median(nearest, {.axis = axis, .keepdims = true});
    return is_integer(array.dtype().id()) ? rint(middle) : middle;
}

/// Mirrored again and again, the array repeats with a period of twice its length, and a rise of twice its own.
any_array mirrored_through_last(const any_array& array, std::size_t axis, std::int64_t width, bool repeats_edge) {
    const std::int64_t extent = array.shape()[axis];
    const any_array last = sliced(array, axis, slice(-1, none));
    if (extent == 1) return last;
    const std::int64_t half = repeats_edge ? extent : extent - 1;
    const any_array steps = lazy::arange(width) + (repeats_edge ? 0 : 1);
    const any_array phase = steps % (2 * half);
    const auto along_axis = [&](const any_array& line) {
        return with_trailing_axes(line, array.ndim() - 1 - static_cast<int>(axis));
    };
    const any_array values = lazy::take(array, where(phase < half, extent - 1 - phase, phase - half), axis);
    const any_array rise = 2 * (last - sliced(array, axis, slice(1)));
    const any_array within = where(along_axis(phase < half), 2 * last - values, values + rise);
    const any_array periods = along_axis(floor_divide(steps, 2 * half));
    return where(periods == 0, within, within + periods.astype(within.dtype()) * rise);
}

/// The border after the end of an axis, or values that broadcast to it.
any_array border_after(const any_array& array, std::size_t axis, std::int64_t width, pad_mode mode, operand number) {
    if (is_odd(mode)) return mirrored_through_last(array, axis, width, mode == pad_mode::symmetric_odd);
    if (mode != pad_mode::linear_ramp) return statistic_of_last(array, axis, mode, number);
    const any_array edge = lazy::squeeze(sliced(array, axis, slice(-1, none)), axis);
    return untyped(flip(
        linspace_between(std::move(number), edge, width, false, array.dtype(), static_cast<std::int64_t>(axis)), axis));
}

handle with_computed_borders(const any_array& array, std::size_t axis, pad_widths::sides width, pad_mode mode,
                             const pad_constants::sides& numbers) {
    if (array.shape()[axis] == 0)
        throw shape_error(fmt::format("pad: axis {} is empty, so only a constant can extend it", axis));
    const auto border = [&](const any_array& source, std::int64_t count, const operand& number) {
        shape extents = source.shape();
        extents[axis] = count;
        if (count == 0) return lazy::zeros(extents, source.dtype());
        return lazy::broadcast_to(border_after(source, axis, count, mode, number).astype(source.dtype()), extents);
    };
    return concatenate(handle_list(lazy::flip(border(lazy::flip(array, axis), width.before, numbers.before), axis),
                                   array, border(array, width.after, numbers.after)),
                       axis);
}

handle with_constant_borders(handle array, std::size_t axis, pad_widths::sides width,
                             const pad_constants::sides& numbers) {
    std::vector<pad_widths::sides> border(array.ndim(), {0, 0});
    border[axis] = {width.before, 0};
    array = pad(std::move(array), border, pad_mode::constant, numbers.before);
    border[axis] = {0, width.after};
    return pad(std::move(array), border, pad_mode::constant, numbers.after);
}

handle pad_axis_by_axis(handle array, const pad_widths& widths, pad_mode mode, const pad_constants& constants) {
    // This checks the widths.
    const shape padded =
        detail::pad(detail::zeros(array.shape(), array.dtype()), widths, pad_mode::constant, {}).shape();
    const shape extents = array.shape();
    const std::vector<pad_widths::sides> wanted = for_each_axis(widths.list, "widths", extents);
    const std::vector<pad_constants::sides> numbers = for_each_axis(constants.list, "numbers", extents);
    for (std::size_t axis = 0; axis < extents.size(); ++axis) {
        if (mode == pad_mode::constant) {
            array = with_constant_borders(std::move(array), axis, wanted[axis], numbers[axis]);
        } else if (padded[axis] != extents[axis]) {
            array = with_computed_borders(untyped(std::move(array)), axis, wanted[axis], mode, numbers[axis]);
        }
    }
    return array;
}

}  // namespace

handle pad_each_side(handle array, const pad_widths& widths, pad_mode mode, const pad_constants& constants) {
    if (mode != pad_mode::constant && (mode <= pad_mode::symmetric || is_odd(mode)))
        throw value_error("pad: this mode takes no value");
    return pad_axis_by_axis(std::move(array), widths, mode, constants);
}

handle pad_in_any_mode(handle array, const pad_widths& widths, pad_mode mode, std::optional<operand> value) {
    if (mode <= pad_mode::symmetric) return pad(std::move(array), widths, mode, std::move(value));
    if (value) return pad_each_side(std::move(array), widths, mode, {*value, *value});
    const std::int64_t otherwise = mode == pad_mode::linear_ramp ? 0 : INT64_MAX;
    return pad_axis_by_axis(std::move(array), widths, mode, {otherwise, otherwise});
}

}  // namespace lazy::detail
