#include "codegen/main_operations.hpp"

#include <algorithm>

namespace lazy::detail {
namespace {

constexpr std::size_t most_words = 3;

struct word {
    std::string_view text;
    int weight = 0;
};

/// NumPy's name if the step is a single op.
std::string_view reduction_word(const kernel_spec& spec, const value& reduction) {
    const std::span<const int> steps = reduce_operands(reduction).steps;
    const auto* const step = steps.size() == 1 ? spec.values[steps[0]].find<apply_value>() : nullptr;
    if (step == nullptr) return "fold";
    switch (step->operation) {
        case op::add: return "sum";
        case op::multiply: return "prod";
        case op::maximum: return "max";
        case op::minimum: return "min";
        default: return info(step->operation).name;
    }
}

/// What shapes a kernel outweighs any op, and a costly op a cheap one. The text is empty for mere plumbing.
word word_for(const kernel_spec& spec, const value& computed) {
    constexpr int structural = 1000;
    switch (computed.code) {
        case opcode::reduce: return {reduction_word(spec, computed), structural};
        case opcode::loop: return {"loop", structural};
        case opcode::foreign: return {"opencl", structural};
        case opcode::checked: return {"gather", structural};
        case opcode::apply: return {info(computed.as<apply_value>().operation).name, 1 + cost_of(computed)};
        case opcode::cast: return {"astype", 0};
        default: return {};
    }
}

}  // namespace

std::string main_operations(const kernel_spec& spec) {
    const bool is_algorithm = spec.form != nullptr;
    const std::vector<axis_set> dependencies = loop_dependencies(spec.values, 0);
    std::vector<word> words;
    for (std::size_t id = 0; id < spec.values.size(); ++id) {
        // A reduction's word stands for the ops of its functions.
        if (!is_algorithm && (dependencies[id] & depends_on_parameter) != 0) continue;
        const word next = word_for(spec, spec.values[id]);
        if (!next.text.empty() && std::ranges::count(words, next.text, &word::text) == 0) words.push_back(next);
    }
    if (words.empty() && !is_algorithm)
        return std::ranges::count(spec.values, opcode::load, &value::code) > 0 ? "_copy" : "_fill";
    while (words.size() > most_words) words.erase(std::ranges::min_element(words, {}, &word::weight));
    std::string text;
    for (const word& each : words) text.append("_").append(each.text);
    return text;
}

}  // namespace lazy::detail
