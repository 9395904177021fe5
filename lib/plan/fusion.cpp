#include "lib/plan/fusion.hpp"

#include <algorithm>
#include <map>

#include "lib/core/cut_tuning.hpp"
#include "lib/plan/edges.hpp"
#include "lib/plan/emission.hpp"

namespace lazy::detail {
namespace {

double operations_in(const draft& kernel) {
    const std::vector<axis_set> loops = loop_dependencies(kernel.values, ~kernel.reduced);
    double total = 0;
    for (std::size_t id = 0; id < loops.size(); ++id) {
        const value& each = kernel.values[id];
        if (loops[id] != 0) total += cost_of(each) * (each.type == type_id::float64 ? 2 : 1);
    }
    return total * static_cast<double>(kernel.extents.elements());
}

/// What the loads of one array have in common comes from the cache.
double bytes_moved_by(const draft& kernel, const std::vector<std::int64_t>& slot_bytes) {
    std::map<std::pair<int, bool>, double> moved;
    for (const access& each : accesses_of(kernel)) {
        double& bytes = moved[{each.buffer, each.is_store}];
        bytes += static_cast<double>(kernel.extents.elements()) * static_cast<double>(size_of(each.type));
        bytes = std::min(bytes, static_cast<double>(slot_bytes[each.buffer]));
    }
    double total = 0;
    for (const auto& [which, bytes] : moved) total += bytes;
    return total;
}

double price_of(const kernel_sequence& formed, const std::vector<merged_node>& nodes) {
    std::vector<std::int64_t> slot_bytes(formed.slots);
    for (const merged_node& each : nodes) {
        const int buffer = each.source->buffer;
        if (buffer >= 0) slot_bytes[buffer] = std::max(slot_bytes[buffer], each.largest_source);
    }
    double price = 0;
    for (const kernel_group& kernel : formed.kernels) {
        for (const plan_output& output : kernel.outputs) slot_bytes[output.slot] = output.bytes;
        price += cut_tuning.launch_price + cut_tuning.byte_price * bytes_moved_by(kernel.code, slot_bytes);
        draft interior = kernel.code;
        if (const std::optional<edge_draft> edges = split_off_edges(interior))
            price += cut_tuning.edge_price * edges->code.cost() * static_cast<double>(edges->rounds.elements());
        price += operations_in(interior);
    }
    return price;
}

}  // namespace

kernel_sequence fuse(const std::vector<merged_node>& nodes, int buffers, offset_symbols& offsets,
                     const placed_update* placed, generality level) {
    const auto attempt = [&](const cut_policy& policy) {
        task_graph cut = cut_into_tasks(nodes, buffers, offsets, placed, policy);
        emit_values(cut, nodes, offsets);
        kernel_sequence formed = group_into_kernels(cut, offsets, level);
        for (kernel_group& kernel : formed.kernels) share_unclamped_loads(kernel.code);
        return formed;
    };
    const bool ignores_sizes = level >= generality::cuts;
    kernel_sequence thrifty = attempt({.ignores_sizes = ignores_sizes});
    if (ignores_sizes || !thrifty.has_stencil_cut) return thrifty;
    kernel_sequence generous = attempt({.cost_of_storing = cut_tuning.generous_cost_of_storing});
    const bool wins = price_of(generous, nodes) * cut_tuning.least_gain < price_of(thrifty, nodes);
    return std::move(wins ? generous : thrifty);
}

}  // namespace lazy::detail
