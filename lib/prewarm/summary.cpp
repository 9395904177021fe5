// A graph as a formula that its author can recognise.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "lib/core/step_form.hpp"
#include "lib/prewarm/manifest.hpp"

namespace lazy::detail {
namespace {

constexpr std::size_t longest_formula = 160;
constexpr std::size_t most_listed = 6;

struct formula_text {
    std::string text;
    bool is_infix = false;
};

std::string buffer_letter(int buffer) {
    return buffer < 26 ? std::string(1, static_cast<char>('a' + buffer)) : fmt::format("a{}", buffer);
}

std::string_view function_name(const flat_node& each) {
    if (each.kind == node_kind::elementwise) return each.operation == op::positive ? "copy" : info(each.operation).name;
    if (each.kind == node_kind::position) return "arange";
    if (each.kind == node_kind::reduce && each.numbers[reduce_fields::state] == 0) {
        switch (each.operation) {
            case op::add: return "sum";
            case op::multiply: return "prod";
            case op::maximum: return "max";
            case op::minimum: return "min";
            default: break;
        }
    }
    if (each.kind == node_kind::step) return each.form->kernel;
    return kind_names.at(static_cast<std::size_t>(each.kind));
}

formula_text formula_of(const flat_node& each, const std::vector<formula_text>& earlier) {
    if (each.kind == node_kind::stored) return {buffer_letter(each.buffer)};
    if (each.kind == node_kind::constant || each.kind == node_kind::literal) return {"scalar"};
    const std::string_view spelling = info(each.operation).float_spelling;
    if (each.kind == node_kind::elementwise && spelling.size() <= 10 && spelling.starts_with("{0} ") &&
        spelling.ends_with(" {1}")) {
        const auto side = [&](std::size_t i) {
            const formula_text& operand = earlier[each.inputs[i]];
            return operand.is_infix ? "(" + operand.text + ")" : operand.text;
        };
        return {fmt::format("{}{}{}", side(0), spelling.substr(3, spelling.size() - 6), side(1)), true};
    }
    const std::size_t shown = each.kind == node_kind::reduce ? 1 : std::min(each.inputs.size(), most_listed);
    std::vector<std::string_view> operands;
    for (std::size_t i = 0; i < shown; ++i) operands.emplace_back(earlier[each.inputs[i]].text);
    const std::string name = each.kind == node_kind::cast ? each.type.name() : std::string(function_name(each));
    return {fmt::format("{}({})", name, fmt::join(operands, ", "))};
}

void list_item(std::vector<std::string>& list, std::string item) {
    if (list.size() <= most_listed) list.push_back(list.size() < most_listed ? std::move(item) : "...");
}

}  // namespace

std::string summary_of(const flat_graph& graph) {
    std::vector<formula_text> formulas;
    std::vector<std::string> roots;
    std::vector<std::string> operands;
    std::vector<bool> is_listed(graph.buffer_is_spent.size());
    for (const flat_node& each : graph.nodes) {
        std::string& text = formulas.emplace_back(formula_of(each, formulas)).text;
        if (text.size() > longest_formula)
            text.replace(longest_formula / 2, text.size() - longest_formula + 5, " ... ");
        if (each.is_root) list_item(roots, text);
        if (each.kind != node_kind::stored || is_listed[each.buffer]) continue;
        is_listed[each.buffer] = true;
        list_item(operands, fmt::format("{}={}[{}]", text, each.type.name(),
                                        fmt::join(each.extents.begin(), each.extents.end(), ",")));
    }
    return fmt::format("{}{}{}", fmt::join(roots, "; "), operands.empty() ? "" : " with ", fmt::join(operands, " "));
}

}  // namespace lazy::detail
