// Traced operators: their parameters, applying them, and folding with them.
#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include <lazy_array/evaluation.hpp>
#include <lazy_array/operators.hpp>
#include <lazy_array/zip.hpp>

#include "lib/core/leaves.hpp"
#include "lib/ops/conversion.hpp"
#include "lib/ops/masks.hpp"
#include "lib/ops/movement.hpp"

namespace lazy::detail {
namespace {

node_ref parameter_of(dtype type, std::size_t& position) {
    node_list leaves;
    for (const leaf part : leaves_of(type)) leaves.push_back(make_parameter(position++, part.type));
    return make_pack(type, std::move(leaves));
}

/// A copy of a 0-d node of a function with other inputs, whose shape it takes.
node_ref with_inputs(const node& original, const node_list& inputs) {
    const node_kind kind = original.kind();
    if (kind == node_kind::view || kind == node_kind::reshape) return inputs[0];
    node_ref copy = make_node(kind, original.type, {});
    copy->operation = original.operation;
    copy->fast_math = original.fast_math;
    copy->numbers = original.numbers;
    copy->text = original.text;
    for (std::size_t i = 0; i < inputs.size(); ++i) {
        if (kind != node_kind::gather || i > 0) broadcast_into("operator", copy->extents, inputs[i]->extents);
        add_input(*copy, inputs[i]);
    }
    copy->open &= original.open;
    return copy;
}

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
            const auto position = static_cast<std::int64_t>(i + side * leaves.size());
            if (inputs[side]->kind() != node_kind::parameter || inputs[side]->numbers[0] != position)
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

}  // namespace

std::vector<any_array> make_parameters(std::span<const dtype> types) {
    std::vector<any_array> parameters;
    std::size_t position = 0;
    for (const dtype type : types) parameters.push_back(array_of(parameter_of(type, position)));
    return parameters;
}

traced_function finish_trace(std::vector<any_array> parameters, any_array result) {
    if (result.ndim() > 0) {
        throw shape_error(fmt::format("an operator gives one element, not shape {}; index the arrays that it captures",
                                      to_string(result.shape())));
    }
    return {std::move(parameters), std::move(result)};
}

any_array apply_traced(const traced_function& function, std::span<const any_array> arguments) {
    node_list values;
    for (const any_array& each : arguments) values.append(leaves_of(node_of(each)));
    // Open nodes are never stored, so their inputs can be read without the lock.
    const node_ref root = node_of(function.result);
    std::unordered_map<const node*, node_ref> copies;
    for (std::vector<node*> stack{root.get()}; !stack.empty();) {
        node& current = *stack.back();
        const auto is_missing = [&](const node_ref& input) { return !copies.contains(input.get()); };
        if ((current.open & open_parameter) == 0 || current.kind() == node_kind::parameter) {
            copies[&current] = (current.open & open_parameter) == 0 ? node_ref(&current) : values[current.numbers[0]];
        } else if (const node_ref* missing = std::find_if(current.inputs.begin(), current.inputs.end(), is_missing);
                   missing != current.inputs.end()) {
            stack.push_back(missing->get());
            continue;
        } else {
            if (!current.extents.empty())
                throw shape_error("an operator works on single elements; index the arrays that it captures");
            node_list inputs;
            for (const node_ref& input : current.inputs) inputs.push_back(copies[input.get()]);
            copies[&current] = with_inputs(current, inputs);
        }
        stack.pop_back();
    }
    small_vector<const handle*, 4> all;
    for (const any_array& each : arguments) all.push_back(&each);
    return {unchecked, broadcast_with(handle_of(copies[root.get()]), all)};
}

handle broadcast_with(handle result, std::span<const handle* const> arguments) {
    // A result whose extent is pending has it from all its arguments.
    if (peek(result)->kind() == node_kind::masked && arguments.size() == 1) return result;
    shape extents = result.shape();
    for (const handle* each : arguments) broadcast_into("operator", extents, each->shape());
    check_shape("operator", extents, result.dtype().itemsize());
    return handle_of(make_broadcast(node_of(std::move(result)), extents));
}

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
