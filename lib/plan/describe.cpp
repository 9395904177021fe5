#include "lib/plan/describe.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "codegen/generate.hpp"
#include "lib/core/byte_text.hpp"

namespace lazy::detail {
namespace {

std::string operations_of(const kernel_spec& spec) {
    const std::vector<axis_set> loops = loop_dependencies(spec.values, 0);
    std::vector<std::pair<std::string_view, int>> counts;
    for (std::size_t id = 0; id < spec.values.size(); ++id) {
        const value& each = spec.values[id];
        const std::string_view name = each.code == opcode::apply     ? info(each.as<apply_value>().operation).name
                                      : each.code == opcode::load    ? "load"
                                      : each.code == opcode::cast    ? "astype"
                                      : each.code == opcode::call    ? "call"
                                      : each.code == opcode::checked ? "gather"
                                      : each.code == opcode::reduce  ? "reduce"
                                                                     : "";
        if (name.empty() || (loops[id] & depends_on_parameter) != 0) continue;
        std::size_t at = 0;
        while (at < counts.size() && counts[at].first != name) ++at;
        if (at == counts.size()) counts.emplace_back(name, 0);
        ++counts[at].second;
    }
    std::string list;
    for (const auto& [name, count] : counts) list += fmt::format("{}{} {}", list.empty() ? "" : ", ", count, name);
    return list.empty() ? "none" : list;
}

std::string launches_of(const plan_step& step) {
    if (step.launches.size() == 1) return "";
    return step.spec.form != nullptr ? fmt::format(", in {} launches", step.launches.size())
                                     : ", with a finishing launch";
}

}  // namespace

std::string_view reason_text(store_reason reason) {
    switch (reason) {
        case store_reason::reduction: return "a cut: its users do not run over the same loops as this reduction";
        case store_reason::repeated_work: return "a cut: its users would repeat costly work";
        case store_reason::kernel_size: return "a cut: the kernel that uses it is full";
        case store_reason::staged: return "a cut: the write needs it before its first store";
        case store_reason::overhang:
            return "a cut: it is joined to other arrays, but not safe to compute past its ends";
        case store_reason::nested_loop: return "a cut: another loop indexes the result of this one";
        default: return "a result";
    }
}

std::string_view placement_text(update_placement how) {
    switch (how) {
        case update_placement::in_place: return "in place";
        case update_placement::parts_staged: return "in place, after the small parts of it that it reads are stored";
        case update_placement::staged: return "staged: its values are stored, and then copied into the array";
        case update_placement::swapped: return "swapped: the array is made anew in one pass";
        default: return "copied: something else still reads the array, or its layout cannot take the write";
    }
}

std::vector<int> nodes_of(const plan_step& step, const flat_graph& graph, std::vector<bool>& is_stored) {
    std::vector<bool> is_used(graph.nodes.size());
    if (std::ranges::all_of(step.outputs, [](const plan_output& each) { return each.nodes.empty(); }))
        is_used.back() = true;
    for (const plan_output& output : step.outputs) {
        for (const int id : output.nodes) is_used[id] = true;
    }
    std::vector<int> computed;
    for (std::size_t id = graph.nodes.size(); id-- > 0;) {
        const flat_node& each = graph.nodes[id];
        if (!is_used[id] || is_stored[id] || each.kind == node_kind::stored) continue;
        computed.push_back(static_cast<int>(id));
        for (const int input : each.inputs) is_used[input] = true;
    }
    for (const plan_output& output : step.outputs) {
        for (const int id : output.nodes) is_stored[id] = true;
    }
    std::ranges::reverse(computed);
    return computed;
}

std::vector<const origin*> origins_of(std::span<const int> nodes, const flat_graph& graph) {
    std::vector<const origin*> origins;
    for (const int id : nodes) origins.push_back(graph.nodes[id].written_at);
    return origins;
}

void plan_description::add(const plan& planned, const flat_graph& graph) {
    std::vector<bool> is_stored(graph.nodes.size());
    for (const plan_step& step : planned.steps) {
        const generated_kernel kernel = generate_kernel(step.spec, device_);
        const bytes_moved bytes = total_of(step.traffic, planned.offsets);
        moved_ += bytes.read + bytes.written;
        text_ +=
            fmt::format("kernel {}: {} over {}, {} lane{}{}\n  operations: {}\n  reads {}, writes {}\n", ++kernels_,
                        kernel.name, to_string(step.extents) + (step.spec.edges ? " and its edges" : ""),
                        step.spec.lanes, step.spec.lanes == 1 ? "" : "s", launches_of(step), operations_of(step.spec),
                        byte_text(bytes.read), byte_text(bytes.written));
        for (const plan_output& output : step.outputs) {
            if (output.nodes.empty()) continue;
            const flat_node& array = graph.nodes[output.nodes[0]];
            text_ += fmt::format("  stores {} {}{}, {}\n", array.type.name(), to_string(array.extents),
                                 output.donor >= 0 ? " over a spent input" : "", reason_text(output.reason));
        }
        if (planned.update && &step == &planned.steps.back()) {
            text_ += fmt::format("  ends a write to {} {}, {}\n", graph.nodes.back().type.name(),
                                 to_string(graph.nodes.back().extents), placement_text(planned.update->how));
        }
        for (const std::string& phrase : describe_origins(origins_of(nodes_of(step, graph, is_stored), graph)))
            text_ += fmt::format("  {}\n", phrase);
        if (with_source_ && shown_.insert(kernel.name).second) text_ += fmt::format("\n{}\n", kernel.source);
    }
}

std::string plan_description::text(std::string_view indent) const {
    std::string all = fmt::format("{}{} kernel{}, {} moved, {} schedule\n", indent, kernels_, kernels_ == 1 ? "" : "s",
                                  byte_text(moved_), device_.gpu_schedule ? "GPU" : "CPU");
    for (const char each : text_) {
        if (all.back() == '\n' && each != '\n') all += indent;
        all += each;
    }
    return all;
}

}  // namespace lazy::detail
