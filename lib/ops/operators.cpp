// Folding with a user's operator, and the arrays that operators are given.
#include <fmt/format.h>

#include <algorithm>

#include <lazy_array/evaluation.hpp>
#include <lazy_array/operators.hpp>
#include <lazy_array/zip.hpp>

#include "lib/algorithms/operands.hpp"
#include "lib/core/leaves.hpp"
#include "lib/graph/attributes.hpp"
#include "lib/ops/conversion.hpp"
#include "lib/ops/masks.hpp"
#include "lib/ops/primitives.hpp"
#include "lib/ops/tracing.hpp"

namespace lazy::detail {
namespace {

/// The op, if each leaf of the result is one commutative op of that leaf of the two parameters.
std::optional<op> commutative_op(const node_list& leaves) {
    using enum op;
    const op first = leaves[0]->operation;
    constexpr op commutative[] = {add,         multiply,   minimum,     maximum,     fmin,       fmax,
                                  logical_and, logical_or, logical_xor, bitwise_and, bitwise_or, bitwise_xor};
    for (std::size_t i = 0; i < leaves.size(); ++i) {
        const node_list inputs = inputs_of(*leaves[i]);
        if (leaves[i]->kind() != node_kind::elementwise || leaves[i]->operation != first || inputs.size() != 2)
            return std::nullopt;
        for (std::size_t side = 0; side < 2; ++side) {
            const std::size_t position = i + side * leaves.size();
            if (inputs[side]->kind() != node_kind::parameter || as_parameter(*inputs[side]).position != position)
                return std::nullopt;
        }
    }
    return std::count(std::begin(commutative), std::end(commutative), first) > 0 ? std::optional(first) : std::nullopt;
}

/// An operator need have no identity, so the state carries a last part that says whether it holds anything yet.
reducer ordered_reducer(const traced_function& combine, dtype type) {
    std::size_t position = 0;
    const any_array left = array_of(parameter_of(type, position));
    const any_array has_left = array_of(make_parameter(position++, type_id::bool_));
    const any_array right = array_of(parameter_of(type, position));
    const any_array has_right = array_of(make_parameter(position++, type_id::bool_));
    const any_array stepped = where(has_left, apply_traced(combine, std::array{left, right}).astype(type), right);
    reducer functions{{}, leaves_of(node_of(stepped)), leaves_of(node_of(where(has_right, stepped, left))), true};
    for (const leaf part : leaves_of(type)) functions.identity.push_back(make_literal(0, part.type));
    functions.identity.push_back(make_literal(false, type_id::bool_));
    functions.step.push_back(make_literal(true, type_id::bool_));
    functions.merge.push_back(node_of(has_left || has_right));
    return functions;
}

/// The fold of a pending selection, which is not stored: an element that it leaves out is a state that holds nothing.
any_array fold_selection(const traced_function& combine, const masked_parts& selection, const any_array& start) {
    const dtype type = start.dtype();
    const node_ref values = convert(selection.values, type);
    const axis_set all = axis_bit(values->extents.size()) - 1;
    const auto operation = commutative_op(leaves_of(convert(node_of(combine.result), type)));
    reducer functions = ordered_reducer(combine, type);
    functions.step = functions.merge;
    node_list elements = leaves_of(values);
    elements[0] = make_broadcast(elements[0], values->extents);
    elements.push_back(selection.mask);
    node_list parts;
    for (std::size_t i = 0; i + 1 < elements.size(); ++i) {
        if (operation) {
            const type_id leaf = elements[i]->type.id();
            const node_list choice{selection.mask, elements[i], make_constant(identity_of(*operation, leaf), leaf)};
            parts.push_back(make_reduce(*operation, make_elementwise(op::where, choice), all, false));
        } else {
            parts.push_back(make_reduce(functions, elements, all, false, i));
        }
    }
    const node_ref has_any = operation ? make_reduce(op::logical_or, selection.mask, all, false)
                                       : make_reduce(functions, elements, all, false, parts.size());
    const any_array total = array_of(make_pack(type, std::move(parts)));
    return where(array_of(has_any), apply_traced(combine, std::array{start, total}).astype(type), start);
}

/// The 0-d fold of all of `values` in row-major order, from `start` if that is given. It runs as a scan, whose lanes
/// can follow the reduced axis. Null for operands that a scan does not take.
node_ref fold_in_order(const traced_function& combine, const node_ref& values, const node_ref& start) {
    // On a GPU, the planner's reduction is faster for wider elements.
    constexpr std::int64_t widest = 8;
    const dtype type = values->type;
    if (values->open || (start && (start->open || !start->extents.empty())) || values->extents.elements() < 2 ||
        record_bytes(leaves_of(values)) > widest) {
        return {};
    }
    any_array total = combine.parameters[0];
    if (start) total = apply_traced(combine, std::array{array_of(start), total});
    node_list functions = function_of(combine, type);
    functions.append(leaves_of(convert(node_of(total), type)));
    return results_of({.name = "reduce",
                       .attributes = fold_attributes{},
                       .operands = {values},
                       .functions = functions,
                       .results = {{type, {}}}})[0];
}

}  // namespace

handle coordinates_along(const shape& extents, std::size_t axis) {
    check_shape("generate", extents, 8);
    return handle_of(make_cast(make_position(extents[axis], axis, extents.size()), type_id::int64));
}

dtype fold_type(const handle& array, const operand& initial) {
    operand operands[] = {true, stand_in(array.dtype(), {}), initial};
    return apply(op::where, operands).dtype();
}

handle reduce_with(const traced_function& combine, handle array, std::optional<operand> initial,
                   const reduce_options& options) {
    if (options.where || options.initial) throw value_error("reduce: of the options, only axis and keepdims apply");
    const dtype type = combine.parameters[0].dtype();
    node_ref values = peek(std::move(array));
    const axis_set axes = normalize_axes("reduce", options.axis, values->extents.size());
    const node_ref start = initial ? settle(operand_as("reduce", std::move(*initial), type)) : node_ref();
    if (start && start->extents.empty() && axes == 1 && !options.keepdims) {
        if (const auto selection = element_mask(*values)) return fold_selection(combine, *selection, array_of(start));
    }
    values = convert(settle(std::move(values)), type);
    const shape extents = reduced_shape(values->extents, axes, options.keepdims);
    if (start && !broadcasts_to(start->extents, extents)) {
        throw shape_error(fmt::format("reduce: an initial value of shape {} does not broadcast to {}",
                                      to_string(start->extents), to_string(extents)));
    }
    if (extents_in(values->extents, axes).elements() == 0) {
        if (start) return handle_of(make_broadcast(start, extents));
        throw shape_error(
            fmt::format("reduce: the reduced axes of shape {} have no elements, and there is no initial value",
                        to_string(values->extents)));
    }
    node_ref total;
    if (const auto operation = commutative_op(leaves_of(convert(node_of(combine.result), type)))) {
        total = map_leaves(values, type, [&](node_ref part) {
            return make_reduce(*operation, std::move(part), axes, options.keepdims);
        });
    } else {
        const node_ref whole = extents.empty() ? fold_in_order(combine, values, start) : node_ref();
        if (whole) return handle_of(whole);
        const reducer functions = ordered_reducer(combine, type);
        node_list elements = leaves_of(values);
        elements[0] = make_broadcast(elements[0], values->extents);
        node_list parts;
        for (std::size_t i = 0; i < elements.size(); ++i)
            parts.push_back(make_reduce(functions, elements, axes, options.keepdims, i));
        total = make_pack(type, std::move(parts));
    }
    return start ? astype(apply_traced(combine, std::array{array_of(start), array_of(total)}), type) : handle_of(total);
}

handle zip(std::span<const any_array> parts, dtype type) {
    node_list leaves;
    for (const any_array& part : parts) leaves.append(leaves_of(node_of(part)));
    return handle_of(make_pack(type, std::move(leaves)));
}

}  // namespace lazy::detail
