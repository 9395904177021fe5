// Nodes that compute: constants, elementwise work and reductions.
#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include <lazy_array/error.hpp>

#include "lib/graph/attributes.hpp"
#include "lib/graph/build.hpp"

namespace lazy::detail {
namespace {

std::uint64_t largest_integer(type_id type) { return ~std::uint64_t{0} >> (64 - 8 * size_of(type) + is_signed(type)); }

std::uint64_t saturate(double value, type_id type) {
    const std::uint64_t largest = largest_integer(type);
    if (value >= static_cast<double>(largest)) return largest;
    if (value >= 0) return static_cast<std::uint64_t>(value);
    if (std::isnan(value) || is_unsigned(type)) return 0;
    return static_cast<std::uint64_t>(static_cast<std::int64_t>(std::max(value, -static_cast<double>(largest + 1))));
}

}  // namespace

node_ref make_broadcasting(std::string_view name, node_kind kind, type_id type, node_list operands) {
    node_ref result = make_node(kind, type, operands[0]->extents);
    for (node_ref& operand : operands) {
        if (!operand->extents.empty() && operand->extents != result->extents) {
            broadcast_into(name, result->extents, operand->extents);
            check_shape(name, result->extents, size_of(type));
        }
        add_input(*result, std::move(operand));
    }
    return result;
}

bool& fast_math_enabled() noexcept {
    thread_local bool enabled = false;
    return enabled;
}

std::uint64_t bits_of(scalar value, type_id type) {
    switch (type) {
        case type_id::bool_: return value.real() != 0 || value.imag() != 0 ? 1 : 0;
        case type_id::float16: return std::bit_cast<std::uint32_t>(static_cast<float>(float16(value.real())));
        case type_id::float32: return std::bit_cast<std::uint32_t>(static_cast<float>(value.real()));
        case type_id::float64: return std::bit_cast<std::uint64_t>(value.real());
        default: {
            const std::uint64_t bits = value.id() < type_id::float16 ? value.integer() : saturate(value.real(), type);
            return bits & ~std::uint64_t{0} >> (64 - 8 * size_of(type));
        }
    }
}

node_ref make_constant(scalar value, type_id type, shape extents) {
    node_ref result = make_node(node_kind::constant, type, std::move(extents));
    result->bits = bits_of(value, type);
    return result;
}

node_ref make_literal(scalar value, type_id type) {
    node_ref result = make_node(node_kind::literal, type, {});
    set_attributes(*result, literal_attributes{bits_of(value, type)});
    return result;
}

node_ref make_position(std::int64_t count) {
    return make_node(node_kind::position, count <= INT32_MAX ? type_id::int32 : type_id::int64, count);
}

node_ref make_position(std::int64_t count, std::size_t axis, std::size_t rank) {
    shape extents;
    extents.resize(rank - axis, 1);
    extents[0] = count;
    return make_reshape(make_position(count), std::move(extents));
}

node_ref make_parameter(std::size_t position, type_id type) {
    node_ref result = make_node(node_kind::parameter, type, {});
    set_attributes(*result, parameter_attributes{position});
    result->open = open_parameter;
    return result;
}

node_ref make_elementwise(op operation, node_list operands) {
    const type_rule rule = info(operation).rule;
    const bool tests = rule == type_rule::compare || rule == type_rule::classify;
    const type_id type = tests ? type_id::bool_ : operands.back()->type.id();
    node_ref result = make_broadcasting(info(operation).name, node_kind::elementwise, type, std::move(operands));
    result->operation = operation;
    result->fast_math = fast_math_enabled();
    return result;
}

node_ref make_call(std::string_view spelling, int cost, type_id result_type, node_list operands) {
    node_ref result = make_broadcasting("call", node_kind::call, result_type, std::move(operands));
    result->text = intern_text(spelling);
    set_attributes(*result, call_attributes{cost});
    return result;
}

node_ref make_exact_quotient(node_ref dividend, double divisor) {
    static const std::string* const spelling = intern_text(exact_quotient_spelling);
    const type_id type = dividend->type.id();
    node_ref result = make_node(node_kind::call, type, dividend->extents);
    result->text = spelling;
    result->fast_math = fast_math_enabled();
    set_attributes(*result, call_attributes{info(op::multiply).cost});
    add_input(*result, std::move(dividend));
    add_input(*result, make_constant(divisor, type));
    add_input(*result, make_constant(1 / divisor, type));
    return result;
}

node_ref make_pointer(node_ref stored, bool is_written) {
    node_ref pointer = make_node(node_kind::pointer, type_id::uint8, {});
    set_attributes(*pointer, pointer_attributes{is_written});
    add_input(*pointer, std::move(stored));
    return pointer;
}

node_ref make_cast(node_ref input, type_id type) {
    if (input->type.id() == type) return input;
    if (is_compound(input->type.id()))
        throw type_error(fmt::format("expected real numbers, not {}; convert them with astype", input->type.name()));
    if (size_of(type) > input->type.itemsize()) check_shape("astype", input->extents, size_of(type));
    node_ref result = make_node(node_kind::cast, type, input->extents);
    add_input(*result, std::move(input));
    return result;
}

node_ref make_copy(node_ref input) {
    if (!is_compound(input->type.id())) return make_elementwise(op::positive, {std::move(input)});
    node_list leaves = leaves_of(input);
    leaves[0] = make_broadcast(std::move(leaves[0]), input->extents);
    return make_pack(input->type, std::move(leaves));
}

shape reduced_shape(const shape& extents, axis_set axes, bool keepdims) {
    shape result;
    for (std::size_t axis = 0; axis < extents.size(); ++axis) {
        if (!contains(axes, axis) || keepdims) result.push_back(contains(axes, axis) ? 1 : extents[axis]);
    }
    return result;
}

scalar identity_of(op operation, type_id type) {
    const bool lowest = operation == op::maximum;
    switch (operation) {
        case op::multiply:
        case op::logical_and: return 1;
        case op::bitwise_and: return -1;
        case op::fmin:
        case op::fmax: return std::numeric_limits<double>::quiet_NaN();
        case op::minimum:
        case op::maximum:
            if (is_floating(type)) return (lowest ? -1 : 1) * std::numeric_limits<double>::infinity();
            if (!lowest) return largest_integer(type);
            return is_signed(type) ? static_cast<std::int64_t>(~largest_integer(type)) : 0;
        default: return 0;
    }
}

node_ref make_reduce(op operation, node_ref input, axis_set axes, bool keepdims) {
    const type_id type = input->type.id();
    shape extents = reduced_shape(input->extents, axes, keepdims);
    if (input->extents.elements() == 0) return make_constant(identity_of(operation, type), type, std::move(extents));
    node_ref result = make_node(node_kind::reduce, type, std::move(extents));
    result->operation = operation;
    set_attributes(*result, reduce_attributes{.axes = axes, .identity = bits_of(identity_of(operation, type), type)});
    add_input(*result, std::move(input));
    return result;
}

node_ref make_reduce(const reducer& functions, const node_list& elements, axis_set axes, bool keepdims,
                     std::size_t result_part) {
    const node_ref& identity = functions.identity[result_part];
    shape extents = reduced_shape(elements[0]->extents, axes, keepdims);
    if (elements[0]->extents.elements() == 0) return make_broadcast(identity, extents);
    node_ref result = make_node(node_kind::reduce, identity->type, std::move(extents));
    set_attributes(*result, reduce_attributes{.axes = axes,
                                              .elements = elements.size(),
                                              .state = functions.identity.size(),
                                              .result = result_part,
                                              .is_ordered = functions.ordered});
    for (const node_ref& element : elements) add_input(*result, element);
    // The functions' own parameters are bound here, and their depth is not a chain that evaluating would shorten.
    for (const node_list* list : {&functions.identity, &functions.step, &functions.merge}) result->inputs.append(*list);
    result->may_fault |= std::ranges::any_of(functions.step, [](const node_ref& each) { return each->may_fault; });
    return result;
}

}  // namespace lazy::detail
