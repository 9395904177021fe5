#include "lib/graph/primitive.hpp"

#include "lib/graph/axes.hpp"

namespace lazy::detail {

node_list primitive_job::inputs() const {
    node_list all = operands;
    all.append(functions);
    if (store) all.push_back(store);
    return all;
}

primitive_job primitive_job::with_inputs(const node_list& others) const {
    return {name,
            attributes,
            sublist(others, 0, operands.size()),
            sublist(others, operands.size(), functions.size()),
            results,
            store ? others.back() : node_ref()};
}

std::size_t primitive_job::old_versions() const {
    const bool writes = std::holds_alternative<scatter_attributes>(attributes) ||
                        std::holds_alternative<scatter_add_attributes>(attributes);
    return writes ? results.size() : 0;
}

std::string_view name_of(const primitive_attributes& attributes) {
    return std::visit([]<class Attributes>(const Attributes& /*unused*/) { return Attributes::name; }, attributes);
}

primitive_call::primitive_call(const primitive_job& job)
    : outline_{.name = job.name, .attributes = job.attributes, .results = job.results},
      operands_(job.operands.size()) {}

primitive_job primitive_call::job_on(const node_list& inputs) const {
    primitive_job job = outline_;
    job.operands = sublist(inputs, 0, operands_);
    job.functions = sublist(inputs, operands_, inputs.size() - operands_);
    for (std::size_t i = 0; i < shares_.size(); ++i) job.results[i].is_wanted = !shares_[i].expired();
    return job;
}

node_list make_primitive(const primitive_job& job) {
    const auto call = std::make_shared<primitive_call>(job);
    node_list nodes;
    for (const result_spec& result : job.results) {
        const node_ref made = make_node(node_kind::primitive, result.type, result.extents);
        set_attributes(*made, result_attributes{nodes.size()});
        made->call = call;
        if (job.results.size() > 1) {
            const auto share = std::make_shared<std::shared_ptr<primitive_call>>(call);
            call->shares_.emplace_back(share);
            made->call = {share, call.get()};
        }
        for (const node_ref& operand : job.operands) add_input(*made, operand);
        // The functions' parameters are bound here, and their depth is not a chain that evaluating would shorten.
        const auto [open, depth] = std::pair(made->open, made->depth.load());
        for (const node_ref& function : job.functions) add_input(*made, function);
        made->open = open;
        made->depth = depth;
        nodes.push_back(made);
    }
    return nodes;
}

node_list make_scatter(const primitive_attributes& how, const node_list& arrays, node_ref positions,
                       const node_list& values, const node_list& functions) {
    primitive_job job{std::string(name_of(how)), how, arrays, functions};
    for (const node_ref& each : arrays) job.results.push_back({each->type, each->extents});
    // Storing a copy makes an operand let go of an array that it is a view of.
    job.operands.push_back(make_copy(std::move(positions)));
    for (const node_ref& each : values) job.operands.push_back(make_copy(each));
    node_list versions = make_primitive(job);
    // A write whose operands fail their checks is left out.
    for (std::size_t i = 0; i < arrays.size(); ++i) versions[i]->may_fault = may_fault(*arrays[i]);
    return versions;
}

}  // namespace lazy::detail
