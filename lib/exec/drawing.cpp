#include "lib/exec/drawing.hpp"

#include <fmt/format.h>

#include "codegen/generate.hpp"
#include "lib/plan/describe.hpp"
#include "lib/prewarm/summary.hpp"

namespace lazy::detail {
namespace {

constexpr std::string_view input_look = "shape=box";
constexpr std::string_view result_look = "shape=box, style=filled, fillcolor=lightblue";
constexpr std::string_view cut_look = "shape=box, style=filled, fillcolor=orange";

/// Graphviz gives a meaning to backslashes and to HTML's entities.
std::string dot_string(std::string_view words) {
    std::string text = "\"";
    for (const char each : words) {
        if (each == '"' || each == '\\') text += '\\';
        text += each == '\n' ? "\\n" : each == '&' ? "&amp;" : std::string(1, each);
    }
    return text + '"';
}

std::string array_text(const flat_node& array) {
    return fmt::format("{} {}", array.type.name(), to_string(array.extents));
}

}  // namespace

int plan_drawing::add_shape(std::string_view label, std::string_view look) {
    shapes_ += fmt::format("  n{} [label={}, {}];\n", ++shape_count_, dot_string(label), look);
    return shape_count_;
}

void plan_drawing::add_arrow(int from, int to) { arrows_ += fmt::format("  n{} -> n{};\n", from, to); }

void plan_drawing::add_note(std::string_view words) {
    if (words.ends_with('\n')) words.remove_suffix(1);
    if (!words.empty()) add_shape(words, "shape=note");
}

void plan_drawing::add(const plan& planned, const flat_graph& graph) {
    // For each node, its shape: the array once it is in memory, and until then its operation in the latest kernel.
    std::vector<int> drawn(graph.nodes.size());
    for (std::size_t id = 0; id < graph.nodes.size(); ++id) {
        if (graph.nodes[id].kind == node_kind::stored) drawn[id] = add_shape(array_text(graph.nodes[id]), input_look);
    }
    std::vector<bool> is_stored(graph.nodes.size());
    for (const plan_step& step : planned.steps) {
        const std::vector<int> computed = nodes_of(step, graph, is_stored);
        std::string heading = fmt::format("kernel {}: {}", ++kernels_, generate_kernel(step.spec, device_).name);
        for (const std::string& phrase : describe_origins(origins_of(computed, graph))) heading += '\n' + phrase;
        shapes_ += fmt::format("  subgraph cluster_{} {{\n  label={};\n", kernels_, dot_string(heading));
        for (const int id : computed) {
            const bool is_view = graph.nodes[id].kind == node_kind::view || graph.nodes[id].kind == node_kind::reshape;
            drawn[id] = add_shape(is_view ? "view as " + to_string(graph.nodes[id].extents) : operation_of(graph, id),
                                  "shape=ellipse");
            for (const int input : graph.nodes[id].inputs) add_arrow(drawn[input], drawn[id]);
        }
        shapes_ += "  }\n";
        for (const plan_output& output : step.outputs) {
            if (output.nodes.empty()) continue;
            const int array =
                add_shape(fmt::format("{}\n{}", array_text(graph.nodes[output.nodes[0]]), reason_text(output.reason)),
                          output.reason == store_reason::wanted ? result_look : cut_look);
            for (const int id : output.nodes) add_arrow(std::exchange(drawn[id], array), array);
        }
    }
    if (!planned.update || planned.steps.empty()) return;
    const std::string written =
        array_text(graph.nodes.back()) + '\n' + std::string(placement_text(planned.update->how));
    add_arrow(drawn.back(), add_shape(written, result_look));
}

std::string plan_drawing::text() const { return fmt::format("digraph plan {{\n{}{}}}\n", shapes_, arrows_); }

}  // namespace lazy::detail
