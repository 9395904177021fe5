#include "lib/prewarm/summary.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "lib/core/calls.hpp"
#include "lib/core/step_form.hpp"
#include "lib/graph/attributes.hpp"
#include "lib/graph/build.hpp"
#include "lib/prewarm/kind_names.hpp"

namespace lazy::detail {
namespace {

constexpr std::size_t longest_formula = 100;
constexpr std::size_t most_listed = 4;

struct formula_text {
    std::string text;
    bool is_infix = false;
};

std::string buffer_letter(int buffer) {
    return buffer < 26 ? std::string(1, static_cast<char>('a' + buffer)) : fmt::format("a{}", buffer);
}

bool is_exact_quotient(const flat_node& each) {
    return each.kind == node_kind::call && *each.text == calls::exact_quotient;
}

std::string_view function_name(const flat_node& each) {
    if (each.kind == node_kind::elementwise) return each.operation == op::positive ? "copy" : info(each.operation).name;
    if (each.kind == node_kind::position) return "arange";
    if (each.kind == node_kind::step) return each.form->kernel;
    if (each.kind == node_kind::reduce && as_reduce(each).state == 0) {
        switch (each.operation) {
            case op::add: return "sum";
            case op::multiply: return "prod";
            case op::maximum: return "max";
            case op::minimum: return "min";
            default: break;
        }
    }
    return kind_name(each.kind);
}

/// The sign between two operands, with its spaces; or nothing.
std::string_view infix_of(const flat_node& each) {
    constexpr std::string_view left = "{0}";
    constexpr std::string_view right = "{1}";
    if (is_exact_quotient(each)) return " / ";
    const std::string_view spelling = info(each.operation).float_spelling;
    if (each.kind != node_kind::elementwise || !spelling.starts_with(left) || !spelling.ends_with(right)) return {};
    const std::string_view sign = spelling.substr(left.size(), spelling.size() - left.size() - right.size());
    return sign.size() <= std::string_view(" <= ").size() ? sign : "";
}

formula_text formula_of(const flat_node& each, const std::vector<formula_text>& earlier) {
    if (each.kind == node_kind::stored) return {buffer_letter(each.buffer)};
    if (each.kind == node_kind::constant || each.kind == node_kind::literal) return {"scalar"};
    // The user writes no call for these, and they would crowd out the rest.
    if (!each.is_root && (each.kind == node_kind::view || each.kind == node_kind::overhang))
        return earlier[each.inputs[0]];
    if (const std::string_view sign = infix_of(each); !sign.empty()) {
        const auto side = [&](std::size_t i) {
            const formula_text& operand = earlier[each.inputs[i]];
            return operand.is_infix ? "(" + operand.text + ")" : operand.text;
        };
        return {fmt::format("{}{}{}", side(0), sign, side(1)), true};
    }
    const std::size_t shown = each.kind == node_kind::reduce ? 1 : std::min(each.inputs.size(), most_listed);
    std::vector<std::string_view> operands;
    for (std::size_t i = 0; i < shown; ++i) operands.emplace_back(earlier[each.inputs[i]].text);
    const std::string name = each.kind == node_kind::cast ? each.type.name() : std::string(function_name(each));
    return {fmt::format("{}({})", name, fmt::join(operands, ", "))};
}

void shorten(std::string& text) {
    constexpr std::string_view gap = " ... ";
    if (text.size() > longest_formula)
        text.replace(longest_formula / 2, text.size() - longest_formula + gap.size(), gap);
}

/// The names of a struct's fields are the user's own words, and may be many.
std::string type_text(dtype type) { return type.id() == type_id::record ? "struct" : type.name(); }

}  // namespace

std::string summary_of(const flat_graph& graph) {
    std::vector<formula_text> formulas;
    std::string roots;
    std::vector<std::string> operands;
    std::vector<bool> is_listed(graph.buffer_is_spent.size());
    for (const flat_node& each : graph.nodes) {
        std::string& text = formulas.emplace_back(formula_of(each, formulas)).text;
        shorten(text);
        if (each.is_root) shorten(roots += (roots.empty() ? "" : "; ") + text);
        if (each.kind != node_kind::stored || is_listed[each.buffer] || operands.size() > most_listed) continue;
        is_listed[each.buffer] = true;
        operands.push_back(operands.size() == most_listed
                               ? "..."
                               : fmt::format("{}={}[{}]", text, type_text(each.type),
                                             fmt::join(each.extents.begin(), each.extents.end(), ",")));
    }
    return fmt::format("{}{}{}", roots, operands.empty() ? "" : " with ", fmt::join(operands, " "));
}

std::string operation_of(const flat_graph& graph, std::size_t position) {
    const flat_node& each = graph.nodes[position];
    const auto type_of = [&](int input) { return type_text(graph.nodes[input].type); };
    const std::string own = type_text(each.type);
    switch (each.kind) {
        case node_kind::constant: return "scalar of " + own;
        case node_kind::cast: return fmt::format("astype from {} to {}", type_of(each.inputs[0]), own);
        case node_kind::elementwise: return fmt::format("{} of {}", function_name(each), type_of(each.inputs.back()));
        case node_kind::view:
        case node_kind::patch:
        case node_kind::reshape:
        case node_kind::pack: return "copy of " + own;
        case node_kind::overhang: return "join, roll or padding of " + own;
        case node_kind::gather: return fmt::format("indexing of {} by {}", own, type_of(each.inputs.back()));
        case node_kind::update: return "write to " + own;
        case node_kind::loop: return "loop with this body";
        case node_kind::foreign: return "call of this cl_function";
        case node_kind::reduce:
        case node_kind::step:
            return fmt::format("{} of {}", function_name(each), each.inputs.empty() ? own : type_of(each.inputs[0]));
        default: return fmt::format("{} of {}", is_exact_quotient(each) ? "divide" : function_name(each), own);
    }
}

}  // namespace lazy::detail
