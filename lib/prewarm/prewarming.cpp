#include "lib/prewarm/prewarming.hpp"

#include <algorithm>
#include <array>

#include "lib/graph/build.hpp"
#include "lib/graph/walk.hpp"
#include "lib/plan/plan.hpp"
#include "lib/prewarm/dry_executor.hpp"
#include "lib/prewarm/summary.hpp"

namespace lazy::detail {
namespace {

/// What a scalar exponent can turn `pow` into. The powers 3 and 4 are squares and products.
constexpr std::array power_operations{op::pow, op::square, op::sqrt, op::reciprocal};

/// Operations that a graph does not have, but that the same program takes at other sizes or values.
class related_operations {
public:
    explicit related_operations(const flat_graph& graph) {
        for (const flat_node& each : graph.nodes) {
            if (!each.open && each.kind != node_kind::step && each.kind != node_kind::pointer) add(each, graph);
        }
    }

    flat_graph graph() const {
        std::vector<node*> roots;
        for (const node_ref& each : roots_) roots.push_back(each.get());
        const std::lock_guard lock(graph_mutex());
        walk nodes;
        nodes.run(roots, keep_held::none);
        return nodes.flatten();
    }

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
    std::vector<node_ref> roots_;
};

/// The graph as recorded, and if it writes, with the old version both dead and still held.
std::vector<flat_graph> with_each_placement(const flat_graph& graph) {
    std::vector<flat_graph> variants{graph};
    const flat_node& last = graph.nodes.back();
    if (last.kind == node_kind::update && graph.nodes[last.inputs[0]].kind == node_kind::stored)
        variants.emplace_back(graph).buffer_is_spent[graph.nodes[last.inputs[0]].buffer].flip();
    return variants;
}

}  // namespace

std::vector<prewarmed_kernel> operations_to_prewarm(const flat_graph& graph, const device_traits& device) {
    std::vector<flat_graph> variants = with_each_placement(graph);
    variants.push_back(related_operations(graph).graph());
    std::vector<prewarmed_kernel> kernels;
    for (const flat_graph& variant : variants) {
        for (plan_step& step : make_plan(variant, device, generality::operations).steps)
            kernels.push_back({std::move(step.spec), "any " + operation_of(variant, main_node_of(step, variant))});
    }
    return kernels;
}

std::vector<prewarmed_kernel> kernels_to_prewarm(const flat_graph& graph, const device_traits& device) {
    const std::string summary = summary_of(graph);
    std::vector<prewarmed_kernel> kernels;
    const auto add = [&](generality level, const std::string& purpose) {
        for (const flat_graph& variant : with_each_placement(graph)) {
            for (plan_step& step : make_plan(variant, device, level).steps)
                kernels.push_back({std::move(step.spec), purpose});
        }
    };
    add(generality::none, summary);
    add(generality::kernels, "other sizes of " + summary);
    if (graph.nodes.back().kind != node_kind::step) add(generality::cuts, "other fusions of " + summary);
    std::ranges::move(operations_to_prewarm(graph, device), std::back_inserter(kernels));
    return kernels;
}

}  // namespace lazy::detail
