// The values that take statements rather than one expression: a user's loops, and calls of a user's functions.
#include <fmt/format.h>

#include "codegen/foreign_functions.hpp"
#include "codegen/scope.hpp"
#include "codegen/text_template.hpp"

namespace lazy::detail {

std::string scope::unless_finished(const std::string& running, const std::string& otherwise, type_id type) {
    if (running_.empty()) return running;
    return fmt::format("{} ? {} : {}", kernel_->snippets.expand(fmt::format("convert_$I({})", running_), type, lanes_),
                       running, otherwise);
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as loops nest
std::string scope::loop(int id) {
    const std::vector<value>& values = kernel_->spec.values;
    const value& computed = values[id];
    const std::size_t size = computed.operands.size() / 2;
    const int level = computed.as<loop_value>().level;
    const int condition = computed.operands[0];
    const std::span<const int> initial(computed.operands.data() + 1, size);
    const std::span<const int> next(computed.operands.data() + 1 + size, size);
    const int lanes = lanes_of(id);
    const auto type_of = [&](std::size_t part) { return register_type(values[initial[part]].type); };

    scope body = *this;
    body.open_loops_ |= depends_on_loop(level);
    body.varying_ = (varying_ & ~depends_on_state(level)) | (lanes > 1 ? depends_on_state(level) : 0);
    // Loops of one level share their values, so the names from any other such loop must go.
    for (int other = 0; other < id; ++other) {
        if ((kernel_->dependencies[other] & depends_on_loop(level)) != 0) body.bind(other, "");
        const auto* const carried = values[other].find<carried_value>();
        if (carried == nullptr || carried->level != level) continue;
        body.bind(other, carried->part ? fmt::format("v{}_{}", id, *carried->part) : fmt::format("round{}", id));
    }
    holes parts;
    std::string text;
    for (std::size_t part = 0; part < size; ++part) {
        text += fmt::format("{} v{}_{} = {};\n", opencl_type(type_of(part), lanes), id, part, at(initial[part], lanes));
    }
    parts.set("declarations", text).set("counter", fmt::format("round{}", id));

    // Lanes that have finished, here or in a loop around this one, keep their state while the others go on.
    text = body.compute(std::span(&condition, 1));
    if (lanes > 1 && (body.lanes_of(condition) > 1 || !running_.empty())) {
        body.running_ = fmt::format("running{}", id);
        text += fmt::format("const int{} {} = {}{}{};\n", lanes, body.running_, body.at(condition, lanes),
                            running_.empty() ? "" : " & ", running_);
        parts.set("goes_on",
                  kernel_->snippets.expand(fmt::format("@any_lane({})", body.running_), type_id::int32, lanes));
    } else {
        parts.set("goes_on", body.at(condition, 1));
    }
    parts.set("condition", text);

    text = body.compute(next);
    for (std::size_t part = 0; part < size; ++part) {
        const std::string updated = body.at(next[part], lanes);
        text += fmt::format(
            "const {} next{}_{} = {};\n", opencl_type(type_of(part), lanes), id, part,
            lanes > 1 ? body.unless_finished(updated, fmt::format("v{}_{}", id, part), type_of(part)) : updated);
    }
    for (std::size_t part = 0; part < size; ++part) text += fmt::format("v{0}_{1} = next{0}_{1};\n", id, part);
    return parts.set("body", text).fill(find_template("user_loop", kernel_->device));
}

std::string scope::foreign_call(int id) {
    const std::vector<value>& values = kernel_->spec.values;
    const value& computed = values[id];
    const int lanes = lanes_of(id);
    const auto one_lane = [](const std::string& vector, type_id type) {
        return fmt::format("(({}*)&{})[lane]", opencl_type(register_type(type)), vector);
    };
    std::string arguments;
    for (const int operand : computed.operands) {
        arguments += arguments.empty() ? "" : ", ";
        arguments += lanes_of(operand) > 1 ? one_lane(names_[operand], values[operand].type) : names_[operand];
    }
    std::string declarations;
    std::string masks;
    const std::string& text = *computed.as<foreign_value>().text;
    const std::vector<type_id> results = foreign_result_types(text);
    for (std::size_t part = 0; part < results.size(); ++part) {
        const type_id type = results[part];
        const std::string name = fmt::format("v{}_{}", id, part);
        declarations += fmt::format("{} {} = 0;\n", opencl_type(register_type(type), lanes), name);
        arguments += ", &" + (lanes > 1 ? one_lane(name, type) : name);
        if (lanes > 1 && type == type_id::bool_) masks += fmt::format("{0} = -{0};\n", name);
    }
    std::string lead = lanes > 1 ? fmt::format("for (int lane = 0; lane < {}; ++lane) ", lanes) : "";
    if (lanes > 1 && !running_.empty()) lead += fmt::format("if ({}) ", one_lane(running_, type_id::int32));
    return fmt::format("{}{}{}({});\n{}", declarations, lead, foreign_wrapper_name(text), arguments, masks);
}

}  // namespace lazy::detail
