#include "lib/expression/interpreter.hpp"

#include <algorithm>
#include <exception>
#include <iterator>

#include <fmt/format.h>

#include "lib/expression/mistake.hpp"
#include "lib/expression/names.hpp"
#include "lib/expression/numbers.hpp"
#include "lib/expression/subscripts.hpp"
#include "lib/registry/registry.hpp"

namespace lazy::language {
namespace {

using step = instruction::kind;

value look_up(const std::string& name, const variables& names, std::string_view advice) {
    if (const auto found = names.find(name); found != names.end()) return found->second;
    if (auto constant = find_constant(name)) return std::move(*constant);
    if (std::ranges::binary_search(function_names(), name)) {
        throw value_error(fmt::format("'{0}' is a function; write {0}(...)", name));
    }
    throw value_error(fmt::format("unknown name '{}'; {}", name, fmt::format(fmt::runtime(advice), name)));
}

value invoke(const instruction& action, std::vector<value> operands) {
    std::optional<value> result = call_function(action.text, std::move(operands), action.keywords);
    if (!result) {
        throw value_error(fmt::format("unknown {} '{}'; `lazy-array functions` lists them",
                                      action.is == step::method ? "method" : "function", action.text));
    }
    return std::move(*result);
}

value operate(const instruction& action, std::vector<value> operands) {
    const registry::function* const function = registry::find(action.text);
    const auto operation = function != nullptr ? function->operation : std::nullopt;
    if (!operation) return invoke(action, std::move(operands));
    if (std::ranges::all_of(operands, &value::is_number)) return apply_to_numbers(*operation, operands);
    // Python would join or repeat them, which is never what an array expression means.
    if (std::ranges::none_of(operands, [](const value& operand) { return operand.as<any_array>() != nullptr; })) {
        const value& culprit = *std::ranges::find_if_not(operands, &value::is_number);
        throw type_error(fmt::format("{} does not take {}; use array(...)", action.text, culprit.description()));
    }
    return registry::apply_op(*operation, operands);
}

value perform(const instruction& action, std::vector<value> operands, const variables& names, std::string_view advice) {
    switch (action.is) {
        case step::number: return parse_number(action.text);
        case step::string: return action.text;
        case step::name: return look_up(action.text, names, advice);
        case step::operation: return operate(action, std::move(operands));
        case step::attribute: return attribute(operands[0], action.text);
        case step::call:
        case step::method: return invoke(action, std::move(operands));
        case step::index: return subscript(operands[0], operands[1]);
        case step::slice: return make_slice(operands[0], operands[1], operands[2]);
        case step::tuple:
        case step::list: return make_sequence(std::move(operands), action.is == step::list);
        case step::assign: break;
    }
    return std::move(operands[0]);
}

/// Names let a short text describe a huge sequence.
void check_size(const value& result) {
    const auto* const list = result.as<sequence>();
    if (list == nullptr || (list->depth <= max_nesting && list->weight <= max_expression_bytes)) return;
    throw value_error(fmt::format("a sequence may be {} deep and hold {} items", max_nesting, max_expression_bytes));
}

}  // namespace

value interpret(const expression& parsed, variables names, std::string_view advice) {
    std::vector<value> stack;
    for (const instruction& action : parsed.steps) {
        const auto first = stack.end() - static_cast<std::ptrdiff_t>(action.operands);
        std::vector<value> operands(std::make_move_iterator(first), std::make_move_iterator(stack.end()));
        stack.erase(first, stack.end());
        try {
            value result = perform(action, std::move(operands), names, advice);
            check_size(result);
            if (action.is == step::assign) {
                names.insert_or_assign(action.text, std::move(result));
            } else {
                stack.push_back(std::move(result));
            }
        } catch (const device_error&) {
            throw;
        } catch (const error& failure) {
            std::throw_with_nested(mistake(parsed.text, action.position, failure.what()));
        }
    }
    return std::move(stack.back());
}

}  // namespace lazy::language
