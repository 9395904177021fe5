#include "lib/algorithms/operands.hpp"

#include <algorithm>

#include "lib/core/leaves.hpp"
#include "lib/trace/rewrite.hpp"

namespace lazy::detail {

binary_function::binary_function(const node_list& leaves, node_list expressions)
    : left(parameters_like(leaves)), right(parameters_like(leaves, leaves.size())), result(std::move(expressions)) {}

binary_function addition_of(dtype type) {
    node_list leaves;
    for (const leaf part : leaves_of(type)) leaves.push_back(make_parameter(leaves.size(), part.type));
    binary_function sum(leaves, {});
    for (std::size_t i = 0; i < leaves.size(); ++i) sum.result.push_back(add_leaves(sum.left[i], sum.right[i]));
    return sum;
}

node_ref add_leaves(node_ref a, node_ref b) {
    const type_id type = a->type.id();
    if (type == type_id::bool_) return make_elementwise(op::logical_or, {std::move(a), std::move(b)});
    const type_id wide = register_type(type);
    return make_cast(make_elementwise(op::add, {make_cast(std::move(a), wide), make_cast(std::move(b), wide)}), type);
}

node_ref cast_leaves(const node_ref& value, dtype type) {
    if (value->type == type) return value;
    const leaf* target = leaves_of(type).data();
    return map_leaves(value, type, [&](node_ref part) { return make_cast(std::move(part), target++->type); });
}

node_list flat_leaves(const node_list& values) {
    node_list leaves;
    for (const node_ref& value : values) {
        for (const node_ref& leaf : leaves_of(value)) {
            leaves.push_back(make_reshape(make_broadcast(leaf, value->extents), value->extents.elements()));
        }
    }
    return leaves;
}

node_list parameters_like(const node_list& leaves, std::size_t first) {
    node_list parameters;
    for (const node_ref& leaf : leaves) parameters.push_back(make_parameter(first++, leaf->type.id()));
    return parameters;
}

std::int64_t record_bytes(const node_list& leaves) {
    std::int64_t end = 0;
    std::int64_t alignment = 1;
    for (const node_ref& leaf : leaves) {
        const auto size = static_cast<std::int64_t>(size_of(register_type(leaf->type.id())));
        end = (divide_up(end, size) + 1) * size;
        alignment = std::max(alignment, size);
    }
    return divide_up(end, alignment) * alignment;
}

node_ref run_heads(const node_ref& same_as_previous) {
    const node_ref positions = make_position(same_as_previous->extents[0]);
    const node_ref is_first = make_elementwise(op::equal, {positions, make_constant(0, positions->type.id())});
    return make_elementwise(op::logical_or, {is_first, make_elementwise(op::logical_not, {same_as_previous})});
}

node_ref pick(const node_ref& values, const node_ref& positions) {
    const bool is_narrow = positions->type == type_id::int32 && values->extents[0] <= INT32_MAX;
    return make_gather(values, {is_narrow ? positions : make_cast(positions, type_id::int64)}, {-1}, positions->extents,
                       false);
}

node_ref stored_value(const primitive_job& job, const node_ref& element) {
    const auto rule = [&](const node& original, const node_list& inputs) {
        return inputs.empty() ? element : with_inputs(original, inputs);
    };
    return make_broadcast(rewrite({job.store}, dependents({job.store}, open_parameter), rule)[0],
                          job.results[0].extents);
}

}  // namespace lazy::detail
