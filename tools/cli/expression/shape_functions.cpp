#include <algorithm>
#include <array>

#include <fmt/format.h>
#include <lazy_array/assembly.hpp>
#include <lazy_array/manipulation.hpp>

#include "tools/cli/expression/functions.hpp"

// The functions that rearrange, split and join arrays.
namespace lazy::cli {
namespace {

using detail::handle;

value untyped(handle array) { return any_array(detail::unchecked, std::move(array)); }

value tuple_of(std::vector<handle> arrays) {
    std::vector<value> items;
    items.reserve(arrays.size());
    for (handle& each : arrays) items.push_back(untyped(std::move(each)));
    return make_sequence(std::move(items), false);
}

/// The items of a sequence, or the rows of an array.
std::vector<handle> to_arrays(const value& source) {
    const auto* list = source.as<sequence>();
    if (list == nullptr) return detail::unstack(to_array(source), 0);
    std::vector<handle> arrays;
    for (const value& item : *list->items) arrays.push_back(to_array(item));
    return arrays;
}

std::vector<handle> remaining_arrays(call& arguments) {
    std::vector<handle> arrays;
    while (const auto next = arguments.optional("")) arrays.push_back(to_array(*next));
    return arrays;
}

detail::optional_integer to_axis(const value& axis) {
    return axis.as<none_t>() != nullptr ? detail::optional_integer() : to_integer(axis);
}

/// The position in `names` of a string.
std::size_t choose(std::string_view what, const value& given, std::span<const std::string_view> names) {
    const auto* text = given.as<std::string>();
    const auto found = text != nullptr ? std::ranges::find(names, *text) : names.end();
    if (found != names.end()) return found - names.begin();
    std::string list;
    for (const std::string_view name : names) list += fmt::format("{}'{}'", list.empty() ? "" : ", ", name);
    throw value_error(fmt::format("{} is one of {}", what, list));
}

template <handle (*Function)(handle, const axes&)>
value call_with_axes(call& arguments) {
    any_array array = to_array(arguments.required("a"));
    return untyped(Function(std::move(array), to_axes(arguments.or_else("axis", none))));
}

value call_matrix_transpose(call& arguments) { return matrix_transpose(to_array(arguments.required("x"))); }

value call_moveaxis(call& arguments) {
    const any_array array = to_array(arguments.required("a"));
    const axes source = to_axes(arguments.required("source"));
    return moveaxis(array, source, to_axes(arguments.required("destination")));
}

value call_swapaxes(call& arguments) {
    const any_array array = to_array(arguments.required("a"));
    const std::int64_t first = to_integer(arguments.required("axis1"));
    return swapaxes(array, first, to_integer(arguments.required("axis2")));
}

value call_broadcast_to(call& arguments) {
    const any_array array = to_array(arguments.required("array"));
    return broadcast_to(array, to_shape(arguments.required("shape")));
}

value call_broadcast_arrays(call& arguments) { return tuple_of(detail::broadcast_arrays(remaining_arrays(arguments))); }

value call_meshgrid(call& arguments) {
    constexpr std::array<std::string_view, 2> orders{"xy", "ij"};
    const auto layout = choose("meshgrid: indexing", arguments.keyword("indexing").value_or(std::string("xy")), orders);
    const bool sparse = to_truth(arguments.keyword("sparse").value_or(false));
    return tuple_of(detail::meshgrid(remaining_arrays(arguments), static_cast<indexing>(layout), sparse));
}

value call_diagonal(call& arguments) {
    const any_array array = to_array(arguments.required("a"));
    const std::int64_t offset = arguments.integer_or("offset", 0);
    const std::int64_t first = arguments.integer_or("axis1", 0);
    return diagonal(array, offset, first, arguments.integer_or("axis2", 1));
}

value call_sliding_window_view(call& arguments) {
    const any_array array = to_array(arguments.required("x"));
    const shape window = to_shape(arguments.required("window_shape"));
    return sliding_window_view(array, window, to_axes(arguments.or_else("axis", none)));
}

value call_as_strided(call& arguments) {
    const any_array array = to_array(arguments.required("x"));
    const shape extents = to_shape(arguments.required("shape"));
    return as_strided(array, extents, to_shape(arguments.required("strides")));
}

template <bool Equal>
value call_split(call& arguments) {
    const any_array array = to_array(arguments.required("ary"));
    const value parts = arguments.required("indices_or_sections");
    const std::int64_t axis = arguments.integer_or("axis", 0);
    return tuple_of(parts.is_number() ? detail::split_into(array, to_integer(parts), axis, Equal)
                                      : detail::split_at(array, to_shape(parts), axis));
}

value call_unstack(call& arguments) {
    const any_array array = to_array(arguments.required("x"));
    return tuple_of(detail::unstack(array, arguments.integer_or("axis", 0)));
}

value call_concatenate(call& arguments) {
    std::vector<handle> arrays = to_arrays(arguments.required("arrays"));
    return untyped(detail::concatenate(std::move(arrays), to_axis(arguments.or_else("axis", wide_integer{0}))));
}

value call_stack(call& arguments) {
    std::vector<handle> arrays = to_arrays(arguments.required("arrays"));
    return untyped(detail::stack(std::move(arrays), arguments.integer_or("axis", 0)));
}

value call_hstack(call& arguments) { return untyped(detail::hstack(to_arrays(arguments.required("tup")))); }
value call_vstack(call& arguments) { return untyped(detail::vstack(to_arrays(arguments.required("tup")))); }

value call_roll(call& arguments) {
    const any_array array = to_array(arguments.required("a"));
    const shape shift = to_shape(arguments.required("shift"));
    return roll(array, shift, to_axes(arguments.or_else("axis", none)));
}

value call_tile(call& arguments) {
    const any_array array = to_array(arguments.required("A"));
    return tile(array, to_shape(arguments.required("reps")));
}

value call_repeat(call& arguments) {
    const any_array array = to_array(arguments.required("a"));
    const value counts = arguments.required("repeats");
    const detail::optional_integer axis = to_axis(arguments.or_else("axis", none));
    return counts.is_number() ? repeat(array, to_integer(counts), axis) : repeat(array, to_array(counts), axis);
}

detail::pad_widths to_widths(const value& given) {
    const auto to_sides = [](const value& pair) {
        const shape widths = to_shape(pair);
        if (widths.empty() || widths.size() > 2) throw value_error("pad: an axis has one width or two");
        return detail::pad_widths::sides(widths.front(), widths.back());
    };
    const auto* list = given.as<sequence>();
    if (list == nullptr || list->items->empty() || list->items->front().is_number()) return {to_sides(given)};
    std::vector<detail::pad_widths::sides> each_axis;
    for (const value& item : *list->items) each_axis.push_back(to_sides(item));
    return each_axis;
}

value call_pad(call& arguments) {
    constexpr std::array<std::string_view, 5> modes{"constant", "edge", "wrap", "reflect", "symmetric"};
    const any_array array = to_array(arguments.required("array"));
    const detail::pad_widths widths = to_widths(arguments.required("pad_width"));
    const auto mode =
        static_cast<pad_mode>(choose("pad: mode", arguments.or_else("mode", std::string(modes[0])), modes));
    const auto border = arguments.keyword("constant_values");
    return untyped(detail::pad(array, widths, mode, border ? std::optional(to_operand(*border)) : std::nullopt));
}

template <handle (*Function)(handle, std::int64_t)>
value call_triangle(call& arguments) {
    any_array array = to_array(arguments.required("m"));
    return untyped(Function(std::move(array), arguments.integer_or("k", 0)));
}

value call_diff(call& arguments) {
    const any_array array = to_array(arguments.required("a"));
    const std::int64_t order = arguments.integer_or("n", 1);
    return diff(array, order, arguments.integer_or("axis", -1));
}

value call_take(call& arguments) {
    const any_array array = to_array(arguments.required("a"));
    const any_array indices = to_array(arguments.required("indices"));
    return take(array, indices, to_axis(arguments.or_else("axis", none)));
}

value call_take_along_axis(call& arguments) {
    const any_array array = to_array(arguments.required("arr"));
    const any_array indices = to_array(arguments.required("indices"));
    return take_along_axis(array, indices, to_axis(arguments.or_else("axis", wide_integer{-1})));
}

constexpr function_row table[] = {
    {"array_split", call_split<false>},
    {"as_strided", call_as_strided},
    {"broadcast_arrays", call_broadcast_arrays},
    {"broadcast_to", call_broadcast_to},
    {"concatenate", call_concatenate},
    {"diagonal", call_diagonal},
    {"diff", call_diff},
    {"expand_dims", call_with_axes<detail::expand_dims>},
    {"flip", call_with_axes<detail::flip>},
    {"hstack", call_hstack},
    {"matrix_transpose", call_matrix_transpose},
    {"meshgrid", call_meshgrid},
    {"moveaxis", call_moveaxis},
    {"pad", call_pad},
    {"repeat", call_repeat},
    {"roll", call_roll},
    {"sliding_window_view", call_sliding_window_view},
    {"split", call_split<true>},
    {"squeeze", call_with_axes<detail::squeeze>},
    {"stack", call_stack},
    {"swapaxes", call_swapaxes},
    {"take", call_take},
    {"take_along_axis", call_take_along_axis},
    {"tile", call_tile},
    {"tril", call_triangle<detail::tril>},
    {"triu", call_triangle<detail::triu>},
    {"unstack", call_unstack},
    {"vstack", call_vstack},
};

}  // namespace

std::span<const function_row> shape_functions() { return table; }

}  // namespace lazy::cli
