// Nodes that compute: constants, elementwise work and reductions.
#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include <lazy_array/error.hpp>

#include "lib/core/calls.hpp"
#include "lib/core/step_form.hpp"
#include "lib/core/symbols.hpp"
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

/// No function has nearly as many parameters, or is as costly.
constexpr std::size_t beyond_any_function = 1 << 16;

bool takes(op operation, type_id type) {
    return !is_compound(type) &&
           !(is_floating(type) ? info(operation).float_spelling : info(operation).integer_spelling).empty();
}

bool is_lane_count(int lanes) { return lanes > 0 && lanes <= 16 && std::has_single_bit(static_cast<unsigned>(lanes)); }

}  // namespace

void require_of(std::string_view name, bool holds, const char* rule) {
    if (!holds) throw value_error(fmt::format("{}: {}", name, rule));
}

node_ref make_broadcasting(std::string_view name, node_kind kind, type_id type, node_list operands) {
    require_of(name, !operands.empty(), "it needs an operand");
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
    result->bits = bits_of(without_symbol(value), type);
    result->source = symbol_of(value);
    return result;
}

node_ref make_literal(scalar value, type_id type) { return make_literal_of_bits(bits_of(value, type), type); }

node_ref make_literal_of_bits(std::uint64_t bits, type_id type) {
    node_ref result = make_node(node_kind::literal, type, {});
    set_attributes(*result, literal_attributes{bits});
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
    require_of("parameter", position <= beyond_any_function, "it is out of range");
    node_ref result = make_node(node_kind::parameter, type, {});
    set_attributes(*result, parameter_attributes{position});
    result->open = open_parameter;
    return result;
}

node_ref make_elementwise(op operation, node_list operands) {
    const op_info& row = info(operation);
    require_of(row.name, operands.size() == row.arity, "it has the wrong number of operands");
    const type_id computed = operands.back()->type.id();
    require_of(row.name, takes(operation, computed), "it does not take this type");
    for (std::size_t i = 0; i + 1 < operands.size(); ++i) {
        const bool is_condition = i == 0 && row.rule == type_rule::select;
        require_of(row.name, operands[i]->type == (is_condition ? type_id::bool_ : computed),
                   "its operands differ in type");
    }
    const bool tests = row.rule == type_rule::compare || row.rule == type_rule::classify;
    node_ref result =
        make_broadcasting(row.name, node_kind::elementwise, tests ? type_id::bool_ : computed, std::move(operands));
    result->operation = operation;
    result->fast_math = fast_math_enabled();
    return result;
}

node_ref make_call(std::string_view spelling, int cost, type_id result_type, node_list operands) {
    require_of("call", static_cast<std::size_t>(cost) <= beyond_any_function, "its cost is out of range");
    node_ref result = make_broadcasting("call", node_kind::call, result_type, std::move(operands));
    result->text = intern_text(spelling);
    set_attributes(*result, call_attributes{cost});
    return result;
}

node_ref make_exact_quotient(node_ref dividend, double divisor) {
    static const std::string* const spelling = intern_text(calls::exact_quotient);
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

node_ref make_foreign(std::string_view name, const std::string* text, std::size_t leaf, type_id type,
                      node_list operands) {
    require_of(name, std::ranges::count(*text, '\f') >= 2 && leaf <= beyond_any_function,
               "it needs a function's text, and a part of its result");
    node_ref result = make_broadcasting(name, node_kind::foreign, type, std::move(operands));
    result->text = text;
    set_attributes(*result, foreign_attributes{leaf});
    return result;
}

node_ref make_pointer(node_ref stored, bool is_written) {
    require_of("pointer", stored->is_stored(), "its array is not stored");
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
    require_of("reduce", info(operation).arity == 2 && takes(operation, type), "its op does not fold this type");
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
    require_of("reduce", !elements.empty() && result_part < functions.identity.size(), "it needs elements and a state");
    for (const node_ref& each : elements)
        require_of("reduce", broadcasts_to(each->extents, elements[0]->extents), "its elements differ in shape");
    for (const node_list* list : {&functions.identity, &functions.step, &functions.merge}) {
        for (const node_ref& each : *list) require_of("reduce", each->extents.empty(), "its state has axes");
    }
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

node_ref make_step(const step_form& form, const shape& extents, number_list launches, const node_list& inputs) {
    const auto require = [&](bool holds, const char* rule) { require_of(form.kernel, holds, rule); };
    require(form.takes_matrices ? extents.size() >= 2 && extents[extents.size() - 2] > 1 : extents.size() == 1,
            "its axes are not those of its positions");
    require(extents.back() > 1 && is_lane_count(form.lanes), "it needs an axis, and the lanes of a vector");
    require(!launches.empty() && launches.size() % (form.numbers.size() + 1) == 0, "its launches are not whole");
    for (const step_form::record& each : form.records)
        require(std::ranges::none_of(each.members, is_compound), "a record has a compound member");
    std::size_t next = 0;
    for (const step_form::function& each : form.functions) {
        const bool is_buffer = each.kind == step_form::role::buffer;
        require(is_lane_count(each.lanes) && (!is_buffer || (each.stores == 1 && each.returns.empty())),
                "a function is malformed");
        next += form.leaves_returned(each);
        for (std::size_t i = 0; i < each.stores; ++i, next += 2)
            require(next + 1 < inputs.size() && inputs[next + 1]->is_stored(), "a store has no stored target");
    }
    require(next == inputs.size(), "its inputs are not those of its functions");
    for (const node_ref& each : inputs) require(each->extents.size() <= extents.size(), "an input has too many axes");
    node_ref step = make_node(node_kind::step, type_id::uint8, extents);
    step->form = intern_form(form);
    step->numbers = std::move(launches);
    // Its functions' parameters are bound here.
    step->inputs = inputs;
    return step;
}

}  // namespace lazy::detail
