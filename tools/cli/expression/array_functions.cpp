#include <lazy_array/creation.hpp>
#include <lazy_array/elementwise.hpp>

#include "tools/cli/expression/functions.hpp"

// To add a function, write its body here and give it a row at the end. It then works as a method too.
namespace lazy::cli {
namespace {

std::optional<dtype> optional_dtype(call& arguments) {
    const auto given = arguments.optional("dtype");
    return given ? std::optional(to_dtype(*given)) : std::nullopt;
}

value call_array(call& arguments) {
    const any_array array = to_array(arguments.required("object"));
    return array.astype(optional_dtype(arguments).value_or(array.dtype()));
}

value call_astype(call& arguments) {
    const any_array array = to_array(arguments.required("x"));
    return array.astype(to_dtype(arguments.required("dtype")));
}

template <int Fill>
value call_filled(call& arguments) {
    const shape extents = to_shape(arguments.required("shape"));
    return full(extents, Fill, optional_dtype(arguments).value_or(type_id::float64));
}

template <int Fill>
value call_filled_like(call& arguments) {
    const any_array model = to_array(arguments.required("a"));
    return full(model.shape(), Fill, optional_dtype(arguments).value_or(model.dtype()));
}

value call_full(call& arguments) {
    const shape extents = to_shape(arguments.required("shape"));
    const value fill = arguments.required("fill_value");
    return full(extents, to_operand(fill), optional_dtype(arguments).value_or(to_array(fill).dtype()));
}

value call_full_like(call& arguments) {
    const any_array model = to_array(arguments.required("a"));
    const value fill = arguments.required("fill_value");
    return full(model.shape(), to_operand(fill), optional_dtype(arguments).value_or(model.dtype()));
}

value call_arange(call& arguments) {
    const auto first = arguments.optional("start");
    const auto second = arguments.optional("stop");
    const auto step = arguments.optional("step");
    if (!first && !second) throw type_error("arange: the argument 'stop' is missing");
    return arange(first && second ? to_scalar(*first) : scalar(0), to_scalar(second ? *second : *first),
                  step ? to_scalar(*step) : scalar(1), optional_dtype(arguments));
}

value call_linspace(call& arguments) {
    const scalar start = to_scalar(arguments.required("start"));
    const scalar stop = to_scalar(arguments.required("stop"));
    const std::int64_t count = arguments.integer_or("num", 50);
    const bool endpoint = to_truth(arguments.optional("endpoint").value_or(true));
    const dtype widest = detail::promote(detail::promote(start.id(), stop.id()), type_id::float64);
    return linspace(start, stop, count, endpoint, to_dtype(arguments.keyword("dtype").value_or(widest)));
}

value call_eye(call& arguments) {
    const std::int64_t rows = to_integer(arguments.required("N"));
    const std::int64_t columns = arguments.integer_or("M", rows);
    const std::int64_t diagonal = arguments.integer_or("k", 0);
    return eye(rows, columns, diagonal, optional_dtype(arguments).value_or(type_id::float64));
}

value call_reshape(call& arguments) {
    const any_array array = to_array(arguments.required("a"));
    arguments.gather_rest();
    return array.reshape(to_shape(arguments.required("shape")));
}

value call_ravel(call& arguments) { return to_array(arguments.required("a")).reshape(-1); }

value call_transpose(call& arguments) {
    const any_array array = to_array(arguments.required("a"));
    arguments.gather_rest();
    return array.transpose(to_axes(arguments.optional("axes").value_or(none)));
}

value call_clip(call& arguments) {
    detail::handle array = to_array(arguments.required("a"));
    const auto limit = [&](detail::op side, std::string_view name, std::string_view old_name) {
        auto bound = arguments.optional(name);
        if (!bound) bound = arguments.keyword(old_name);
        if (bound) array = detail::clip_to(side, std::move(array), to_operand(*bound));
    };
    limit(detail::op::maximum, "min", "a_min");
    limit(detail::op::minimum, "max", "a_max");
    return any_array(detail::unchecked, std::move(array));
}

value call_len(call& arguments) {
    const value object = arguments.required("x");
    if (const auto* list = object.as<sequence>()) return wide_integer{std::ssize(*list->items)};
    const shape extents = to_array(object).shape();
    if (extents.empty()) throw type_error("len: a 0-d array has no length");
    return wide_integer{extents[0]};
}

/// `float(x)` and `int(x)` give plain numbers, so they evaluate an array at once.
value call_float(call& arguments) {
    const value number = arguments.required("x");
    if (const auto* integer = number.as<wide_integer>()) return static_cast<double>(*integer);
    return number.as<double>() != nullptr ? number : value(to_array(number).item<double>());
}

value call_int(call& arguments) {
    const value number = arguments.required("x");
    return number.as<wide_integer>() != nullptr ? number : value(wide_integer{to_array(number).item<std::int64_t>()});
}

constexpr function_row table[] = {
    {"arange", call_arange},
    {"array", call_array},
    {"astype", call_astype},
    {"clip", call_clip},
    {"eye", call_eye},
    {"float", call_float},
    {"full", call_full},
    {"full_like", call_full_like},
    {"int", call_int},
    {"len", call_len},
    {"linspace", call_linspace},
    {"ones", call_filled<1>},
    {"ones_like", call_filled_like<1>},
    {"ravel", call_ravel},
    {"reshape", call_reshape},
    {"transpose", call_transpose},
    {"zeros", call_filled<0>},
    {"zeros_like", call_filled_like<0>},
};

}  // namespace

std::span<const function_row> array_functions() { return table; }

}  // namespace lazy::cli
