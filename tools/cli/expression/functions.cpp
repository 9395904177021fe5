#include "tools/cli/expression/functions.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include <fmt/format.h>
#include <lazy_array/reductions.hpp>

namespace lazy::cli {
namespace {

using name_pair = std::pair<std::string_view, std::string_view>;

constexpr name_pair other_names[] = {
    {"absolute", "abs"},
    {"rint", "round"},
    {"arcsin", "asin"},
    {"arccos", "acos"},
    {"arctan", "atan"},
    {"arctan2", "atan2"},
    {"arcsinh", "asinh"},
    {"arccosh", "acosh"},
    {"arctanh", "atanh"},
    {"bitwise_invert", "invert"},
    {"bitwise_not", "invert"},
    {"bitwise_left_shift", "left_shift"},
    {"bitwise_right_shift", "right_shift"},
    {"true_divide", "divide"},
    {"mod", "remainder"},
    {"power", "pow"},
    {"amin", "min"},
    {"amax", "max"},
    {"asarray", "array"},
    {"concat", "concatenate"},
    {"conjugate", "conj"},
    {"empty", "zeros"},
    {"empty_like", "zeros_like"},
    {"flatten", "ravel"},
    {"permute_dims", "transpose"},
};

constexpr name_pair python_types[] = {{"bool_", "bool"},     {"int", "int64"},          {"float", "float64"},
                                      {"double", "float64"}, {"complex", "complex128"}, {"half", "float16"}};

auto function_tables() {
    return std::array{algorithm_functions(), array_functions(), shape_functions(), numeric_functions(),
                      linalg_functions()};
}

std::string_view translate(std::span<const name_pair> table, std::string_view name) {
    const auto row = std::ranges::find(table, name, &name_pair::first);
    return row != table.end() ? row->second : name;
}

/// The position of the row with this name.
template <class Table>
std::optional<std::size_t> find_row(const Table& table, std::string_view name) {
    for (std::size_t i = 0; i < std::size(table); ++i) {
        if (table[i].name == translate(other_names, name)) return i;
    }
    return std::nullopt;
}

std::optional<dtype> find_dtype(std::string_view name) {
    for (int i = 0; i < static_cast<int>(type_id::vector); ++i) {
        const dtype type = static_cast<type_id>(i);
        if (type.name() == translate(python_types, name)) return type;
    }
    return std::nullopt;
}

value call_op(detail::op operation, call& arguments) {
    std::vector<value> operands;
    const std::size_t arity = detail::info(operation).arity;
    for (std::size_t i = 1; i <= arity; ++i)
        operands.push_back(arguments.required(arity == 1 ? "x" : fmt::format("x{}", i)));
    return apply_op(operation, operands);
}

value call_reduction(detail::reduction kind, call& arguments) {
    const auto result_type = detail::info(kind).result_type;
    const bool is_spread = result_type == detail::spread_type;
    const bool takes_dtype = is_spread || result_type == detail::sum_type || result_type == detail::mean_type;

    any_array array = to_array(arguments.required("a"));
    reduce_options options;
    if (const auto axis = arguments.optional("axis")) {
        if (axis->as<any_array>() != nullptr) {
            throw type_error("the second argument is the axis; to compare two arrays, use maximum or minimum");
        }
        options.axis = to_axes(*axis);
    }
    std::optional<dtype> type;
    if (const auto given = takes_dtype ? arguments.optional("dtype") : std::nullopt) type = to_dtype(*given);
    if (const auto ddof = is_spread ? arguments.keyword("ddof") : std::nullopt) options.ddof = to_scalar(*ddof).real();
    if (const auto keepdims = arguments.keyword("keepdims")) options.keepdims = to_truth(*keepdims);
    if (const auto mask = arguments.keyword("where")) options.where = to_array(*mask);
    if (const auto initial = arguments.keyword("initial")) options.initial = to_scalar(*initial);
    return any_array(detail::unchecked, detail::reduce(kind, std::move(array), options, type));
}

}  // namespace

std::optional<value> find_constant(std::string_view name) {
    if (name == "pi") return std::numbers::pi;
    if (name == "e") return std::numbers::e;
    if (name == "inf") return HUGE_VAL;
    if (name == "nan") return std::nan("");
    if (name == "True" || name == "False") return name == "True";
    if (name == "None" || name == "newaxis") return none;
    if (name == "...") return ellipsis;
    return find_dtype(name);
}

std::optional<detail::op> find_op(std::string_view name) {
    const auto row = find_row(detail::op_table, name);
    return row ? std::optional(static_cast<detail::op>(*row)) : std::nullopt;
}

value apply_op(detail::op operation, std::span<const value> operands) {
    // As in NumPy, a function of plain numbers gives a value with a dtype of its own.
    const bool has_array = !std::ranges::all_of(operands, &value::is_number);
    std::vector<detail::operand> converted;
    for (const value& operand : operands) converted.push_back(has_array ? to_operand(operand) : to_array(operand));
    return any_array(detail::unchecked, detail::apply(operation, converted));
}

std::optional<value> call_function(std::string_view name, call& arguments) {
    for (const auto table : function_tables()) {
        if (const auto row = find_row(table, name)) return table[*row].body(arguments);
    }
    // The functions of `linalg` and `fft` go by their own names too, unless the main namespace has another of that
    // name.
    if (const std::size_t dot = name.find('.'); dot != std::string_view::npos)
        return call_function(name.substr(dot + 1), arguments);
    if (const auto operation = find_op(name)) return call_op(*operation, arguments);
    if (const auto row = find_row(detail::reduction_table, name)) {
        return call_reduction(static_cast<detail::reduction>(*row), arguments);
    }
    if (const auto type = find_dtype(name)) return to_array(arguments.required("x")).astype(*type);
    return std::nullopt;
}

std::vector<std::string_view> function_names() {
    std::vector<std::string_view> names;
    for (const auto& row : detail::op_table) names.push_back(row.name);
    for (const auto& row : detail::reduction_table) names.push_back(row.name);
    for (const auto table : function_tables()) {
        for (const auto& row : table) names.push_back(row.name);
    }
    for (const auto& row : other_names) names.push_back(row.first);
    std::ranges::sort(names);
    return names;
}

}  // namespace lazy::cli
