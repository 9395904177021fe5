#include "lib/algorithms/operands.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <mutex>

#include <lazy_array/elementwise.hpp>
#include <lazy_array/manipulation.hpp>

#include "lib/core/leaves.hpp"
#include "lib/exec/evaluate.hpp"
#include "lib/exec/transfer.hpp"
#include "lib/ops/conversion.hpp"
#include "lib/ops/times.hpp"

namespace lazy::detail {

binary_function function_of(op operation, dtype type) {
    binary_function function;
    for (const leaf part : leaves_of(type)) function.left.push_back(make_parameter(function.left.size(), part.type));
    function.right = parameters_like(function.left, function.left.size());
    operand operands[] = {array_of(make_pack(type, function.left)), array_of(make_pack(type, function.right))};
    function.result = leaves_of(node_of(apply(operation, operands)));
    return function;
}

binary_function function_of(const traced_function& function, dtype type) {
    return {leaves_of(node_of(function.parameters[0])), leaves_of(node_of(function.parameters[1])),
            leaves_of(convert(node_of(function.result), type))};
}

node_ref initial_value(std::string_view name, operand initial, dtype type) {
    node_ref value = settle(operand_as(name, std::move(initial), type));
    if (value->extents.empty()) return value;
    throw shape_error(
        fmt::format("{}: the initial value is one element, not shape {}", name, to_string(value->extents)));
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

node_list sublist(const node_list& list, std::size_t first, std::size_t count) {
    node_list part;
    part.append(std::span(list).subspan(first, count));
    return part;
}

node_ref move_axis(const node_ref& value, std::size_t from, std::size_t to) {
    return from == to ? value : node_of(moveaxis(handle_of(value), from, to));
}

node_ref previous_along(const node_ref& value, std::size_t axis) {
    shape origin;
    origin.resize(value->extents.size(), 0);
    origin[axis] = 1;
    if (value->extents[axis] < 2) return value;
    index_map map = index_map::identity(origin.size());
    shape shorter = value->extents;
    --shorter[axis];
    return make_overhang(make_view(value, map, shorter), origin, value->extents);
}

node_ref run_heads(const node_ref& same_as_previous) {
    return node_of(array_of(make_position(same_as_previous->extents[0])) == 0 || !array_of(same_as_previous));
}

node_ref all_equal(const node_ref& a, const node_ref& b, bool equal_nan) {
    const node_list left = leaves_of(a);
    const node_list right = leaves_of(b);
    node_ref all;
    for (std::size_t i = 0; i < left.size(); ++i) {
        const any_array x = array_of(left[i]);
        const any_array y = array_of(right[i]);
        const node_ref same =
            leaves_of(a->type)[i].is_time
                ? same_times(left[i], right[i], equal_nan)
                : node_of(equal_nan && is_floating(x.dtype().id()) ? x == y || (isnan(x) && isnan(y)) : x == y);
        all = all ? make_elementwise(op::logical_and, {all, same}) : same;
    }
    if (equal_nan && is_complex(a->type.id()))
        all = node_of(array_of(all) || (isnan(array_of(a)) && isnan(array_of(b))));
    return make_broadcast(all, broadcast_shapes(a->extents, b->extents));
}

node_ref pick(const node_ref& values, const node_ref& positions) {
    const bool is_narrow = positions->type == type_id::int32 && values->extents[0] <= INT32_MAX;
    return make_gather(values, {is_narrow ? positions : make_cast(positions, type_id::int64)}, {-1}, positions->extents,
                       false);
}

void require_vector(std::string_view name, std::string_view role, const node_ref& value) {
    if (value->extents.size() == 1) return;
    throw shape_error(fmt::format("{}: {} must have one axis, not shape {}", name, role, to_string(value->extents)));
}

void require_same_shape(std::string_view name, std::string_view roles, const node_ref& a, const node_ref& b) {
    if (a->extents == b->extents) return;
    throw shape_error(fmt::format("{}: {} have different shapes, {} and {}", name, roles, to_string(a->extents),
                                  to_string(b->extents)));
}

void require_real(std::string_view name, const node_ref& value) {
    if (is_compound(value->type.id()))
        throw type_error(fmt::format("{}: not defined for {}", name, value->type.name()));
}

node_ref defer(std::string_view name, const node_list& inputs, dtype type, const shape& extents,
               primitive_call::function run, bool fuses_store) {
    if (extents.elements() == 0) return make_stored(no_memory(), type, extents, dense_layout(extents, type.itemsize()));
    return make_deferred(std::make_shared<primitive_call>(name, std::move(run), fuses_store), inputs, 0, type, extents);
}

node_list defer_each(std::string_view name, const node_list& inputs, const std::vector<dtype>& types,
                     const shape& extents, selective_work run) {
    // Each node owns the work through a share of its own, which therefore ends with that node.
    struct interest {
        std::vector<std::weak_ptr<const void>> shares;
        std::once_flag asked;
        std::vector<bool> held;
    };
    const auto in_results = std::make_shared<interest>();
    const auto work =
        std::make_shared<primitive_call>(name, [in_results, run = std::move(run)](const node_list& given) {
            // A recording rehearses the work for each result, and must see the same kernels each time.
            std::call_once(in_results->asked, [&] {
                for (const auto& share : in_results->shares) in_results->held.push_back(!share.expired());
            });
            return run(given, in_results->held);
        });
    node_list results;
    for (const dtype type : types) {
        const auto share = std::make_shared<std::shared_ptr<primitive_call>>(work);
        in_results->shares.emplace_back(share);
        results.push_back(make_deferred({share, work.get()}, inputs, results.size(), type, extents));
    }
    return results;
}

node_ref with_element(const node_ref& expression, const node_ref& element) {
    const std::lock_guard lock(graph_mutex());
    walk nodes;
    nodes.run(std::array{expression.get()}, keep_held::none);
    std::vector<node_ref> copies;
    for (const walk::entry& entry : nodes.entries()) {
        const node& original = *entry.target;
        if (!original.open || original.kind() == node_kind::parameter) {
            copies.push_back(original.open ? element : node_ref(entry.target));
            continue;
        }
        node& copy = *copies.emplace_back(make_node(original.kind(), original.type, original.extents));
        std::tie(copy.operation, copy.fast_math, copy.numbers, copy.text) =
            std::tie(original.operation, original.fast_math, original.numbers, original.text);
        for (const node_ref& input : original.inputs) add_input(copy, copies[input->walk_position]);
    }
    return copies.back();
}

void evaluate_alone(const node_list& values) {
    small_vector<node*, 4> roots;
    for (const node_ref& each : values) roots.push_back(each.get());
    evaluate(roots, keep_held::none);
}

}  // namespace lazy::detail
