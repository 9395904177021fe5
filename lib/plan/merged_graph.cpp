#include "lib/plan/merged_graph.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <unordered_map>
#include <utility>

#include "lib/core/cut_tuning.hpp"
#include "lib/core/extents.hpp"
#include "lib/core/leaves.hpp"
#include "lib/core/structural_key.hpp"
#include "lib/graph/patch.hpp"

namespace lazy::detail {
namespace {

constexpr int cost_ceiling = 1 << 16;

void find_slabs(merged_node& current, const std::vector<merged_node>& nodes) {
    const flat_node& source = *current.source;
    if (source.kind != node_kind::patch && source.kind != node_kind::elementwise && source.kind != node_kind::cast &&
        source.kind != node_kind::call)
        return;
    for (const int input :
         source.kind == node_kind::patch ? std::span<const int>(current.inputs).first(1) : current.inputs)
        current.slab_axes |= nodes[input].slab_axes << (source.extents.size() - nodes[input].source->extents.size());
    if (source.kind != node_kind::patch) return;
    if (const auto axis = slab_axis(as_patch(source).counts, source.extents)) {
        current.slab_axes |= axis_bit(*axis);
        current.slabs = std::max(nodes[current.inputs[0]].slabs, 1) + 1;
    }
}

/// The axes that some longer axis steps along too, by less than their length. `step` gives each axis's step.
axis_set overlapping_axes(const shape& extents, const auto& step) {
    axis_set found = 0;
    for (std::size_t axis = 0; axis < extents.size(); ++axis) {
        const std::int64_t own = extents[axis] > 1 ? std::abs(step(axis)) : 0;
        for (std::size_t other = 0; own > 0 && other < extents.size(); ++other) {
            const std::int64_t slide = extents[other] > extents[axis] ? std::abs(step(other)) : 0;
            if (slide > 0 && slide % own == 0 && slide / own < extents[axis]) found |= axis_bit(axis);
        }
    }
    return found;
}

/// The axes of a node that follow the `marked` axes of its inputs.
axis_set axes_following(const merged_node& current, const std::vector<merged_node>& nodes,
                        axis_set merged_node::*marked) {
    const flat_node& source = *current.source;
    const std::size_t rank = source.extents.size();
    axis_set found = 0;
    for (const int id : current.inputs) {
        const axis_set given = nodes[id].*marked;
        const std::size_t input_rank = nodes[id].source->extents.size();
        if (given == 0) continue;
        if (source.kind == node_kind::view || source.kind == node_kind::overhang) {
            const index_map map = as_view(source);
            for (std::size_t from = 0; from < input_rank; ++from) {
                for (std::size_t axis = 0; contains(given, from) && axis < rank; ++axis)
                    found |= map.step(from, axis) != 0 ? axis_bit(axis) : 0;
            }
        } else if (source.kind == node_kind::reduce && id == current.inputs[0]) {
            for (std::size_t from = 0, axis = 0; from < input_rank; ++from) {
                const bool is_kept = !contains(as_reduce(source).axes, from);
                if (is_kept && contains(given, from)) found |= axis_bit(axis);
                axis += is_kept || rank == input_rank ? 1 : 0;
            }
        } else if (source.kind == node_kind::elementwise || source.kind == node_kind::cast ||
                   source.kind == node_kind::call || source.kind == node_kind::patch) {
            found |= given << (rank - input_rank);
        }
    }
    return found;
}

void mark_axes(merged_node& current, const std::vector<merged_node>& nodes) {
    const flat_node& source = *current.source;
    current.window_axes = axes_following(current, nodes, &merged_node::window_axes);
    current.adjacent_axes = axes_following(current, nodes, &merged_node::adjacent_axes);
    if (source.extents.size() < 2) return;
    if (source.kind == node_kind::stored) {
        const shape strides = as_stored(source).strides;
        current.window_axes = overlapping_axes(source.extents, [&](std::size_t axis) { return strides[axis]; });
        for (std::size_t axis = 0; axis < strides.size(); ++axis) {
            if (std::cmp_equal(std::abs(strides[axis]), source.type.itemsize()))
                current.adjacent_axes |= axis_bit(axis);
        }
    } else if (source.kind == node_kind::view) {
        const index_map map = as_view(source);
        for (std::size_t from = 0; from < nodes[current.inputs[0]].source->extents.size(); ++from)
            current.window_axes |=
                overlapping_axes(source.extents, [&](std::size_t axis) { return map.step(from, axis); });
    }
}

/// A loop over several axes finds its coordinates by division, which is too much to do for each element.
axis_set axis_to_write_out(const merged_node& reduction, const merged_node& input) {
    const reduce_attributes attributes = as_reduce(*reduction.source);
    const shape& extents = input.source->extents;
    axis_set last = 0;
    for (std::size_t axis = 0; axis < extents.size(); ++axis)
        last = contains(attributes.axes, axis) && extents[axis] > 1 ? axis_bit(axis) : last;
    const bool suits = attributes.state == 0 && (last & input.window_axes) != 0 &&
                       extents_in(extents, last).elements() <= cut_tuning.unrolled_window &&
                       extents_in(extents, attributes.axes).elements() > cut_tuning.unrolled_window;
    return suits ? last : 0;
}

void summarise(merged_node& current, const std::vector<merged_node>& nodes, bool ignores_sizes) {
    const flat_node& source = *current.source;
    current.cost = own_cost(source);
    for (const int input : current.inputs) {
        current.cost = std::min(current.cost + nodes[input].cost, cost_ceiling);
        current.has_reduction = current.has_reduction || nodes[input].has_reduction;
        current.largest_source = std::max(current.largest_source, nodes[input].largest_source);
        current.open_loops |= nodes[input].open_loops;
    }
    // Most elements take only one of its sides.
    if (source.kind == node_kind::patch)
        current.cost = std::max(nodes[current.inputs[0]].cost, nodes[current.inputs[1]].cost);
    if (!ignores_sizes) find_slabs(current, nodes);
    if (!ignores_sizes) mark_axes(current, nodes);
    if (source.kind == node_kind::carried) current.open_loops = open_loop(as_carried(source).level);
    if (source.kind == node_kind::loop) current.open_loops &= ~open_loop(as_loop(source).level);
    if (source.kind == node_kind::stored)
        current.largest_source = bytes_spanned(source.type, source.extents, source.numbers);
    if (source.kind == node_kind::reduce) {
        const shape& extents = nodes[current.inputs[0]].source->extents;
        const std::int64_t count = extents_in(extents, as_reduce(source).axes).elements();
        const bool is_short =
            (count <= cut_tuning.unrolled_reduction && !ignores_sizes) || is_best_written_out(current, nodes);
        current.cost = is_short ? std::min(current.cost * static_cast<int>(count), cost_ceiling) : 1;
        current.has_reduction = true;
        current.written_axis = axis_to_write_out(current, nodes[current.inputs[0]]);
    }
}

}  // namespace

bool is_best_written_out(const merged_node& reduction, const std::vector<merged_node>& nodes) {
    const reduce_attributes attributes = as_reduce(*reduction.source);
    const merged_node& input = nodes[reduction.inputs[0]];
    if (attributes.state != 0) return false;
    if (std::has_single_bit(attributes.axes) && (attributes.axes & input.slab_axes) != 0) return true;
    const std::int64_t count = extents_in(input.source->extents, attributes.axes).elements();
    return (attributes.axes & input.window_axes) != 0 && count <= cut_tuning.unrolled_window;
}

int own_cost(const flat_node& each) {
    switch (each.kind) {
        case node_kind::elementwise: return info(each.operation).cost;
        case node_kind::call: return as_call(each).cost;
        case node_kind::loop: return cut_tuning.loop_cost;
        case node_kind::foreign: return cut_tuning.foreign_cost;
        case node_kind::gather: return cut_tuning.gather_cost;
        case node_kind::stored:
        case node_kind::position:
        case node_kind::cast:
        case node_kind::reduce: return 1;
        default: return 0;
    }
}

std::vector<merged_node> merge_common_subexpressions(const std::vector<symbolic_node>& graph, offset_symbols& offsets,
                                                     bool ignores_sizes) {
    std::vector<merged_node> nodes(graph.size());
    std::vector<int> stands_for(nodes.size());
    std::unordered_map<structural_key, int, structural_key::hash> seen;
    structural_key key;
    for (int id = 0; id < static_cast<int>(nodes.size()); ++id) {
        const symbolic_node& source = graph[id];
        merged_node& current = nodes[id];
        current.source = &source;
        for (const int input : source.inputs) current.inputs.push_back(stands_for[input]);
        key.clear();
        key.add(offset_scope::node, source.kind, source.operation, source.fast_math,
                source.kind == node_kind::constant ? id : source.buffer);
        key.add_address(leaves_of(source.type).data());
        key.add_address(source.text);
        key.add_address(source.form);
        key.add_list(source.extents);
        key.add_list(source.numbers);
        key.add_list(current.inputs);
        std::vector<symbolic_offset> starts = source.offsets;
        offsets.unify(key, starts);
        for (const symbolic_offset& start : starts) add_terms(key, start.terms());
        stands_for[id] = seen.try_emplace(key, id).first->second;
        nodes[stands_for[id]].equals.push_back(id);
        nodes[stands_for[id]].is_root |= source.is_root;
        if (stands_for[id] == id) summarise(current, nodes, ignores_sizes);
        if (source.kind == node_kind::view && current.window_axes != 0) {
            std::int64_t& size = nodes[current.inputs[0]].window_size;
            size = std::max(size, extents_in(source.extents, current.window_axes).elements());
        }
    }
    return nodes;
}

}  // namespace lazy::detail
