// The order of statements in a block, and addresses.
#include "codegen/scope.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace lazy::detail {
namespace {

void add_to_sum(std::string& sum, const std::string& source, const std::string& factor) {
    if (!sum.empty()) sum += " + ";
    sum += factor == "1" ? source : fmt::format("{} * {}", source, factor);
}

}  // namespace

std::string argument_field(const argument& field) {
    return field.number < 0 ? field.name : fmt::format("{}{}", field.name, field.number);
}

std::string buffer_name(const kernel_spec& spec, std::int64_t buffer) {
    if (buffer == spec.fault_buffer) return "fault";
    if (buffer == spec.partials_buffer) return "partials";
    return fmt::format("{}{}", spec.buffers[buffer].written ? "out" : "in", buffer);
}

std::string loop_name(const kernel_spec& spec, std::size_t loop) {
    return loop == spec.lane_loop() ? "column" : fmt::format("i{}", loop);
}

std::string split_index(const kernel_spec& spec, std::string flat, std::size_t first, std::size_t end) {
    std::string statements;
    for (std::size_t loop = end; loop-- > first;) {
        const std::string rest = loop > first ? fmt::format(" % p.extent{}", loop) : "";
        statements += fmt::format("const index_t {} = {}{};\n", loop_name(spec, loop), flat, rest);
        flat += fmt::format(" / p.extent{}", loop);
    }
    return statements;
}

// NOLINTBEGIN(misc-no-recursion): as deep as a user's loops nest
std::string scope::compute(std::span<const int> targets, axis_set allowed) {
    const std::vector<value>& values = kernel_->spec.values;
    const auto count = static_cast<int>(values.size());
    std::vector<bool> needed(count);
    for (const int target : targets) needed[target] = true;
    for (int id = count; id-- > 0;) {
        needed[id] = needed[id] && !has(id) && values[id].code != opcode::result;
        if (needed[id]) for_each_operand(values[id], [&](int operand) { needed[operand] = true; });
    }
    // A value can be had if it waits for no reduction and no other loop. Those inside a user's loop come with it.
    std::vector<bool> possible(count);
    for (int id = 0; id < count; ++id) {
        bool holds = needed[id] && (kernel_->dependencies[id] & ~allowed & ~depends_on_any_loop) == 0;
        for_each_operand(values[id], [&](int operand) { holds = holds && (has(operand) || possible[operand]); });
        possible[id] = holds;
    }
    std::string statements;
    // Loads come first, so that they are in flight together and share one test of `count`.
    std::vector<int> first_loads;
    for (const bool loads_only : {true, false}) {
        for (int id = 0; id < count; ++id) {
            bool ready =
                possible[id] && !has(id) && (kernel_->dependencies[id] & depends_on_any_loop & ~open_loops_) == 0;
            if (loads_only) {
                ready = ready && values[id].code == opcode::load;
                for_each_operand(values[id], [&](int operand) { ready = ready && has(operand); });
            }
            if (ready && loads_only) first_loads.push_back(id);
            if (ready) statements += statements_for(id);
        }
        if (loads_only) statements.insert(0, prefetches(first_loads));
    }
    return statements;
}

std::string scope::statements_for(int id) {
    const value& computed = kernel_->spec.values[id];
    const std::string name = fmt::format("v{}", id);
    std::string text;
    switch (computed.code) {
        case opcode::argument:
        case opcode::literal:
        case opcode::pick:
        case opcode::pointer: bind(id, expression(id)); return "";
        case opcode::loop: text = loop(id); break;
        case opcode::foreign: text = foreign_call(id); break;
        default:
            text = fmt::format("const {} {} = {};\n", opencl_type(register_type(computed.type), lanes_of(id)), name,
                               expression(id));
    }
    bind(id, name);
    return text;
}
// NOLINTEND(misc-no-recursion)

std::string scope::at(int id, int lanes) const {
    if (lanes_of(id) == lanes || kernel_->spec.values[id].code == opcode::pointer) return names_[id];
    const type_id type = kernel_->spec.values[id].type;
    return fmt::format("({})({}{})", opencl_type(register_type(type), lanes), type == type_id::bool_ ? "-" : "",
                       names_[id]);
}

std::string scope::argument_name(std::int64_t number) const {
    return "p." + argument_field(kernel_->spec.arguments[number]);
}

std::string scope::factor(const term& part) const {
    return part.argument >= 0 ? argument_name(part.argument) : std::to_string(part.factor);
}

std::string scope::first_lane(const affine& place) const {
    std::string sum;
    for (const term& part : place) {
        if (part.source == source_one) add_to_sum(sum, factor(part), "1");
    }
    for (std::size_t i = place.size(); i-- > 0;) {
        const term& part = place[i];
        if (is_loop_source(part.source))
            add_to_sum(sum, loop_name(kernel_->spec, source_loop(part.source)), factor(part));
        if (part.source >= 0 && lanes_of(part.source) == 1) add_to_sum(sum, names_[part.source], factor(part));
    }
    return sum.empty() ? "0" : sum;
}

const term* scope::lane_term(const affine& place) const {
    if ((varying_ & ~depends_on_parameter & ~depends_on_any_loop) == 0) return nullptr;
    const int source = loop_source(kernel_->spec.lane_loop());
    const term* found =
        std::find_if(place.begin(), place.end(), [&](const term& part) { return part.source == source; });
    return found == place.end() ? nullptr : found;
}

bool scope::is_adjacent(const term& part) const {
    return !kernel_->spec.interleaved && part.argument < 0 && part.factor == 1;
}

std::string scope::lane_step(const term& part) const {
    return kernel_->spec.interleaved ? factor(part) + " * " + lane_distance_ : factor(part);
}

std::string scope::every_lane(const affine& place, int lanes) {
    if (lanes == 1) return first_lane(place);
    const type_id type = kernel_->spec.index_type;
    std::string sum = fmt::format("({})({})", opencl_type(type, lanes), first_lane(place));
    if (const term* part = lane_term(place)) {
        add_to_sum(sum, kernel_->snippets.expand("@live_lanes(count)", type, lanes), lane_step(*part));
    }
    for (const term& part : place) {
        if (part.source >= 0 && lanes_of(part.source) > 1) add_to_sum(sum, names_[part.source], factor(part));
    }
    return sum;
}

std::string scope::index(const value& computed, int lanes) {
    const type_id type = kernel_->spec.index_type;
    prelude& snippets = kernel_->snippets;
    if (const auto* const checked = computed.find<spec_checked>()) {
        const type_id given = kernel_->spec.values[computed.operands[0]].type;
        std::string wanted = at(computed.operands[0], lanes);
        if (lanes > 1) wanted = unless_finished(wanted, "($T)0", given);
        const std::string text =
            fmt::format("@{}_index({}, {}{})", checked->reports ? "checked" : "clamped", wanted,
                        argument_name(checked->extent_argument), checked->reports ? ", fault" : "");
        return fmt::format("convert_{}({})", opencl_type(type, lanes), snippets.expand(text, given, lanes));
    }
    std::string position = every_lane(computed.place, lanes);
    if (computed.code == opcode::index) {
        return computed.type == type ? position
                                     : fmt::format("convert_{}({})", opencl_type(computed.type, lanes), position);
    }
    const auto& quotient = computed.as<spec_quotient>();
    if (quotient.may_be_negative) position = fmt::format("max({}, (index_t)0)", position);
    if (type == type_id::int64) return fmt::format("({}) / {}", position, argument_name(quotient.divisor_argument));
    return snippets.expand(fmt::format("@quotient({}, {}, {})", position, argument_name(quotient.multiplier_argument),
                                       argument_name(quotient.shift_argument)),
                           type, lanes);
}

}  // namespace lazy::detail
