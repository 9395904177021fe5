#include "lib/registry/elementwise.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace lazy::registry {
namespace {

using detail::op;

constexpr std::pair<op, std::string_view> aliases[] = {
    {op::abs, "absolute"},
    {op::acos, "arccos"},
    {op::acosh, "arccosh"},
    {op::asin, "arcsin"},
    {op::asinh, "arcsinh"},
    {op::atan, "arctan"},
    {op::atan2, "arctan2"},
    {op::atanh, "arctanh"},
    {op::divide, "true_divide"},
    {op::invert, "bitwise_invert"},
    {op::invert, "bitwise_not"},
    {op::left_shift, "bitwise_left_shift"},
    {op::pow, "power"},
    {op::remainder, "mod"},
    {op::right_shift, "bitwise_right_shift"},
};

/// For each number of operands. The command takes them by these keywords too.
constexpr std::string_view signatures[] = {
    "(x|x: operand, /) -> array",
    "(x1|x1: operand, x2|x2: operand, /) -> array",
    "(x1|x1: operand, x2|x2: operand, x3|x3: operand, /) -> array",
};

outcome call_op(arguments& given) {
    const function& called = given.called();
    std::vector<value> operands;
    for (const parameter& each : called.parameters) {
        detail::operand operand = given.take<detail::operand>(each.slot);
        operands.push_back(make_operand(std::move(operand)));
    }
    return apply_op(*called.operation, operands);
}

}  // namespace

std::vector<function> elementwise_functions() {
    std::vector<function> list;
    for (const detail::op_info& row : detail::op_table) {
        const auto operation = static_cast<op>(&row - detail::op_table);
        signature form = parse_signature(signatures[row.arity - 1]);
        form.names.push_back(row.name);
        for (const auto& [named, alias] : aliases) {
            if (named == operation) form.names.push_back(alias);
        }
        std::string documentation = fmt::format(
            "`{}` of each element, with NumPy 2's broadcasting and types. It fuses with the work around it.", row.name);
        list.push_back({std::move(form), "Elementwise ops", std::move(documentation), call_op, operation, never_waits});
    }
    return list;
}

any_array apply_op(op operation, std::span<value> operands) {
    const bool has_array = !std::ranges::all_of(operands, &value::is_number);
    detail::small_vector<detail::operand, 3> converted;
    for (value& each : operands) converted.push_back(has_array ? to_operand(std::move(each)) : to_array(each));
    return untyped(detail::apply(operation, converted));
}

}  // namespace lazy::registry
