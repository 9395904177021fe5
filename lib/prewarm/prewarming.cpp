#include "lib/prewarm/prewarming.hpp"

#include <algorithm>
#include <optional>

#include "lib/plan/plan.hpp"
#include "lib/prewarm/rehearsal.hpp"

namespace lazy::detail {
namespace {

/// The graph for a batch of one: with the first extent of its largest operand, wherever that occurs, made 1.
/// Such an axis has no loop, so no general kernel serves it.
std::optional<flat_graph> with_one_row(flat_graph graph) {
    const flat_node& largest = *std::ranges::max_element(graph.nodes, {}, [](const flat_node& each) {
        return each.kind == node_kind::stored ? each.extents.elements() : 0;
    });
    if (largest.kind != node_kind::stored || largest.extents.empty() || largest.extents[0] <= 1) return std::nullopt;
    const std::int64_t rows = largest.extents[0];
    for (flat_node& each : graph.nodes) {
        std::replace(each.extents.begin(), each.extents.end(), rows, std::int64_t{1});
        if (each.kind == node_kind::reshape &&
            each.extents.elements() != graph.nodes[each.inputs[0]].extents.elements())
            return std::nullopt;
    }
    return graph;
}

}  // namespace

std::vector<kernel_spec> kernels_to_prewarm(const flat_graph& graph, const device_traits& device) {
    std::vector<kernel_spec> specs;
    const auto add = [&](const flat_graph& variant, generality level) {
        plan planned = make_plan(variant, device, level);
        for (plan_step& step : planned.steps) specs.push_back(std::move(step.spec));
    };
    add(graph, generality::none);
    add(graph, generality::kernels);
    if (has_algorithm(graph)) return specs;
    add(graph, generality::cuts);
    if (const auto single = with_one_row(graph)) add(*single, generality::kernels);
    return specs;
}

}  // namespace lazy::detail
