#include "lib/prewarm/prewarming.hpp"

#include <algorithm>
#include <array>

#include "codegen/rolled_kernel.hpp"
#include "lib/graph/axes.hpp"
#include "lib/graph/build.hpp"
#include "lib/graph/update.hpp"
#include "lib/graph/walk.hpp"
#include "lib/plan/plan.hpp"
#include "lib/prewarm/summary.hpp"

namespace lazy::detail {
namespace {

/// What a scalar exponent can turn `pow` into. The powers 3 and 4 are squares and products.
constexpr std::array power_operations{op::pow, op::square, op::sqrt, op::reciprocal};

flat_graph graph_of(const node_list& roots) {
    const std::lock_guard lock(graph_mutex());
    walk nodes;
    nodes.run(addresses_of(roots), keep_held::none);
    return nodes.flatten();
}

/// Operations that a graph does not have, but that the same program takes at other sizes or values.
class related_operations {
public:
    explicit related_operations(const flat_graph& graph) {
        for (const flat_node& each : graph.nodes) {
            if (!each.open && each.kind != node_kind::step && each.kind != node_kind::pointer) add(each, graph);
        }
    }

    flat_graph graph() const { return graph_of(roots_); }

private:
    static node_ref column(dtype type) { return make_stand_in(type, {2, 1}); }
    static node_ref row(dtype type) { return make_stand_in(type, {1, 2}); }
    static node_ref product(dtype type) { return make_elementwise(op::multiply, {column(type), row(type)}); }

    void add(const flat_node& each, const flat_graph& graph) {
        // Any array may be stored with strides at one size, and have to be made dense at another.
        if (std::ranges::count(copied_, each.type) == 0)
            roots_.push_back(make_copy(column(copied_.emplace_back(each.type))));
        if (each.kind == node_kind::elementwise && std::ranges::count(power_operations, each.operation) > 0)
            add_powers(each);
        if (each.kind == node_kind::reduce && each.operation == op::add &&
            graph.nodes[each.inputs[0]].operation == op::multiply)
            add_sums_of_products(each.type);
    }

    void add_powers(const flat_node& each) {
        const bool was_fast = std::exchange(fast_math_enabled(), each.fast_math);
        for (const op operation : power_operations) {
            if (is_floating(each.type.id()) || operation == op::pow || operation == op::square)
                roots_.push_back(make_elementwise(operation, node_list(info(operation).arity, column(each.type))));
        }
        roots_.push_back(product(each.type));
        roots_.push_back(make_copy(make_constant(0, each.type.id())));
        fast_math_enabled() = was_fast;
    }

    /// Whether the terms are stored depends on their shape.
    void add_sums_of_products(dtype type) {
        roots_.push_back(product(type));
        roots_.push_back(make_reduce(op::add, product(type), axis_bit(1), false));
        roots_.push_back(make_reduce(op::add, row(type), axis_bit(1), false));
    }

    std::vector<dtype> copied_;
    node_list roots_;
};

/// A write like the graph's. It waits for a verdict if any index on the way to it is checked, which depends on what the
/// program has evaluated before.
flat_graph similar_write(const flat_graph& graph, bool is_checked) {
    const flat_node& update = graph.nodes.back();
    update_attributes written = as_update(update);
    written.passes_faults = !is_checked;
    node_list operands;
    for (const int input : std::span(update.inputs).subspan(1))
        operands.push_back(make_stand_in(graph.nodes[input].type, {}));
    operands[0] = make_gather(make_stand_in(operands[0]->type, 2), {make_stand_in(type_id::int32, {})}, -1, {}, true);
    const std::size_t leaves = written.leaf_offsets.size();
    return graph_of({make_update(make_stand_in(update.type, update.extents), written, sublist(operands, 0, leaves),
                                 sublist(operands, leaves, written.place.device_offsets))});
}

class kernel_list {
public:
    explicit kernel_list(const device_traits& device) : device_(device) {}

    void add_all(const flat_graph& graph) {
        const std::string summary = summary_of(graph);
        add_level(graph, generality::none, summary);
        add_level(graph, generality::kernels, "other sizes of " + summary);
        if (graph.nodes.back().kind != node_kind::step)
            add_level(graph, generality::cuts, "other fusions of " + summary);
        add_operations(graph);
    }

    void add_operations(const flat_graph& graph) {
        for (const flat_graph& each : {graph, related_operations(graph).graph()}) {
            for (plan_step& step : make_plan(each, device_, generality::operations).steps) add_operation(step, each);
        }
        if (graph.nodes.back().kind != node_kind::update) return;
        for (const bool is_checked : {false, true}) {
            const flat_graph write = similar_write(graph, is_checked);
            for (plan_step& step : make_plan(write, device_, generality::operations).steps) {
                if (step.outputs.empty()) add_operation(step, write);
            }
        }
    }

    std::vector<prewarmed_kernel> kernels;

private:
    void add_operation(plan_step& step, const flat_graph& graph) {
        kernels.push_back({std::move(step.spec), "any " + operation_of(graph, main_node_of(step, graph))});
    }

    /// A write takes other kernels if something still holds its old version.
    void add_level(flat_graph graph, generality level, const std::string& purpose) {
        const flat_node& last = graph.nodes.back();
        const int buffer = last.kind == node_kind::update ? graph.nodes[last.inputs[0]].buffer : -1;
        for (const bool is_spent : {true, false}) {
            if (buffer >= 0) graph.buffer_is_spent[buffer] = is_spent;
            for (plan_step& step : make_plan(graph, device_, level).steps)
                kernels.push_back({std::move(step.spec), purpose});
            if (buffer < 0) break;
        }
    }

    device_traits device_;
};

/// On another class of device than the recording's, a step may be missing, unfit, or the same as another.
std::vector<kernel_spec> bodies_of(const std::vector<recorded_body>& loop, const device_traits& device) {
    std::vector<kernel_spec> bodies;
    std::vector<structural_key> keys;
    for (const auto& [graph, step] : loop) {
        plan planned = make_plan(graph, device);
        if (step >= planned.steps.size() || !can_be_rolled(planned.steps[step].spec)) continue;
        describe(planned.steps[step].spec, keys.emplace_back());
        if (std::ranges::count(keys, keys.back()) == 1) bodies.push_back(std::move(planned.steps[step].spec));
    }
    return bodies;
}

}  // namespace

prewarm_work work_to_prewarm(const dry_executor& finished) {
    kernel_list list(finished.traits());
    for (const flat_graph& graph : finished.graphs()) list.add_all(graph);
    for (const flat_graph& graph : finished.other_sizes()) list.add_operations(graph);
    return {std::move(list.kernels), finished.transforms()};
}

prewarm_work work_to_prewarm(const manifest_entry& entry, const device_traits& device) {
    if (entry.transform) return {{}, {*entry.transform}};
    if (!entry.loop.empty()) return {{}, {}, bodies_of(entry.loop, device)};
    if (entry.primitive) {
        dry_executor dry(device);
        dry.covers_other_sizes = true;
        dry.rehearse(job_of(entry).job);
        return work_to_prewarm(dry);
    }
    kernel_list list(device);
    if (entry.schedule.empty() || entry.schedule == schedule_name(device)) list.add_all(entry.graph);
    return {std::move(list.kernels), {}};
}

}  // namespace lazy::detail
