#include "lib/plan/stretching.hpp"

#include <algorithm>

#include "lib/graph/long_extents.hpp"
#include "lib/plan/binding.hpp"
#include "lib/plan/cuts.hpp"

namespace lazy::detail {
namespace {

/// Whether all that the node's extents decide is how often loops go round. Rewrites have made views of the reshapes
/// that need no division.
bool can_stretch(const flat_node& each) {
    using enum node_kind;
    constexpr node_kind plain[] = {stored, constant, literal, position,  elementwise, cast,  call,
                                   view,   gather,   reduce,  parameter, pack,        update};
    return std::ranges::count(plain, each.kind) > 0;
}

/// Whether the cuts around the node depend on a ratio or a product of extents. They shape the order of sums, which
/// must not depend on the sizes that came before.
bool has_delicate_cuts(const flat_node& each, const std::vector<symbolic_node>& nodes) {
    if (each.kind != node_kind::view && each.kind != node_kind::gather && each.kind != node_kind::reduce) return false;
    const flat_node& input = nodes[each.inputs[0]];
    if (each.kind == node_kind::reduce) return reduced_extents(input.extents, as_reduce(each).axes).size() > 1;
    const auto is_kept = [&](std::int64_t extent) { return std::ranges::count(each.extents, extent) > 0; };
    return !input.inputs.empty() && !only_rearranges(input) &&
           !std::ranges::all_of(loop_extents(input.extents), is_kept);
}

}  // namespace

void fix_built_in_extents(symbolic_graph& graph) {
    const bool reduces = std::ranges::count(graph.nodes, node_kind::reduce, &flat_node::kind) > 0;
    const bool stretches = std::ranges::all_of(graph.nodes, [&](const flat_node& each) {
        return can_stretch(each) && !(reduces && has_delicate_cuts(each, graph.nodes));
    });
    for (const symbolic_node& each : graph.nodes) {
        const auto fix = [&](std::int64_t extent) { graph.offsets.fix(extent); };
        if (!stretches) for_each_extent(each, each.kind, fix);
        if (each.kind == node_kind::update) std::ranges::for_each(each.extents, fix);
    }
}

void prepare_to_stretch(plan_step& step, const shape& planned, draft kernel, const loop_layout& layout, bool in_place) {
    offset_symbols& offsets = *std::exchange(kernel.offsets, nullptr);
    const auto stretches = [&](std::int64_t extent) { return offsets.stretched(extent).has_symbols(); };
    if (std::ranges::none_of(planned, stretches)) return;
    // Merged loops have a product for an extent, and the other two are chosen by a row's length and its alignment.
    if (loop_extents(kernel.extents).size() != loop_extents(planned).size() || layout.rows != row_class::any ||
        layout.tiled) {
        for (const std::int64_t extent : planned) offsets.fix(extent);
        return;
    }
    stretchable_loops& loops = step.stretchable.emplace(stretchable_loops{std::move(kernel), layout, in_place, {}, {}});
    for (const std::int64_t extent : step.extents) loops.extents.push_back(offsets.stretched(extent));
    for (const plan_output& output : step.outputs) loops.rows.push_back(offsets.stretched(output.rows));
}

bool try_to_stretch_steps(plan& planned, const device_traits& device) {
    small_vector<geometry, 4> geometries;
    for (plan_step& step : planned.steps) {
        if (!step.stretchable) continue;
        stretchable_loops& loops = *step.stretchable;
        for (std::size_t loop = 0; loop < loops.extents.size(); ++loop)
            loops.code.extents[loop] = planned.offsets.value_of(loops.extents[loop]);
        if (loops.code.reduced != 0 && !keeps_layout(loops.code, loops.layout, device)) return false;
        geometries.push_back(deal_out(loops.code, loops.layout, device, loops.in_place));
        const geometry& dealt = geometries.back();
        if (dealt.kept_vectors != step.spec.kept_vectors || dealt.group_size != step.spec.group_size ||
            dealt.can_split != (step.spec.partials_buffer >= 0))
            return false;
    }
    const geometry* dealt = geometries.begin();
    for (plan_step& step : planned.steps) {
        if (!step.stretchable) continue;
        step.extents = step.stretchable->code.extents;
        bind_geometry(step, *dealt++);
        for (std::size_t i = 0; i < step.outputs.size(); ++i) {
            plan_output& output = step.outputs[i];
            output.bytes /= std::exchange(output.rows, planned.offsets.value_of(step.stretchable->rows[i]));
            output.bytes *= output.rows;
        }
    }
    return true;
}

std::vector<access_traffic> current_traffic(const plan_step& step) {
    if (!step.stretchable) return step.traffic;
    draft kernel = step.stretchable->code;
    kernel.extents = step.extents;
    return traffic_of(kernel);
}

}  // namespace lazy::detail
