// From an op and its operands to nodes: promotion, weak scalars, and the types that kernels do not compute in.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

#include <lazy_array/elementwise.hpp>

#include "lib/core/leaves.hpp"
#include "lib/core/structs.hpp"
#include "lib/core/symbols.hpp"
#include "lib/exec/mistakes.hpp"
#include "lib/exec/shortcuts.hpp"
#include "lib/ops/complex.hpp"
#include "lib/ops/conversion.hpp"
#include "lib/ops/equal_masks.hpp"
#include "lib/ops/masks.hpp"
#include "lib/ops/times.hpp"
#include "lib/ops/value_checks.hpp"

namespace lazy {
namespace detail {
namespace {

/// An operand whose array, if it has one, is a node.
struct input {
    node_ref array;
    scalar value;

    dtype type() const { return array ? array->type : value.id(); }
};
using input_list = small_vector<input, 3>;

[[noreturn]] void refuse(op operation, const input_list& inputs) {
    std::string types;
    for (const input& each : inputs) types += fmt::format("{}{}", types.empty() ? "" : " and ", each.type().name());
    const bool negates = inputs[0].type() == type_id::bool_ && info(operation).rule == type_rule::numeric;
    throw type_error(fmt::format("{}: not defined for {}{}", info(operation).name, types,
                                 negates ? "; use logical_xor or logical_not, or convert with astype" : ""));
}

/// The logical op that an op amounts to on bools, or the op itself.
op on_bools(op operation) {
    switch (operation) {
        case op::add:
        case op::maximum:
        case op::fmax:
        case op::bitwise_or: return op::logical_or;
        case op::multiply:
        case op::minimum:
        case op::fmin:
        case op::bitwise_and: return op::logical_and;
        case op::bitwise_xor: return op::logical_xor;
        case op::invert: return op::logical_not;
        case op::abs: return op::positive;
        default: return operation;
    }
}

/// Moving by a little over half a step makes the rounding to float16 land on the neighbour.
node_ref next_half_after(const any_array& x, const any_array& toward) {
    const any_array from = clip(x, -65536, 65536);
    const any_array step = maximum(abs(from) * 0x1.004p-11, 0x1p-24);
    return node_of(where(x == toward, toward, from + sign(toward - x) * step));
}

/// Operands are of the real type `type`, apart from the condition of `where`.
node_ref apply_real(op operation, node_list operands, type_id type) {
    const type_rule rule = info(operation).rule;
    if (type == type_id::bool_) operation = on_bools(operation);
    const bool widens = type == type_id::float16 ? operation != op::where && operation != op::positive
                                                 : type == type_id::bool_ && rule == type_rule::compare;
    if (!widens) return make_elementwise(operation, std::move(operands));
    for (node_ref& each : operands) each = make_cast(std::move(each), register_type(type));
    node_ref result = operation == op::nextafter ? next_half_after(array_of(operands[0]), array_of(operands[1]))
                                                 : make_elementwise(operation, std::move(operands));
    return result->type == type_id::bool_ ? result : make_cast(std::move(result), type);
}

bool comparison_holds(op operation, bool is_less) {
    if (operation == op::equal || operation == op::not_equal) return operation == op::not_equal;
    return (operation == op::less || operation == op::less_equal) == is_less;
}

/// Integers compare exactly even where no type holds both: a scalar out of range, or int64 beside uint64.
node_ref compare_unlike_integers(op operation, const input_list& inputs, type_id common) {
    for (std::size_t side = 0; side < 2; ++side) {
        const input& own = inputs[side];
        const input& other = inputs[1 - side];
        if (!own.array && other.array && is_integer(common) && !fits(own.value, common)) {
            return make_constant(comparison_holds(operation, (own.value.real() < 0) == (side == 0)), type_id::bool_,
                                 other.array->extents);
        }
        if (own.array && is_signed(own.type().id()) && !is_integer(common)) {
            node_list operands{make_cast(inputs[0].array, type_id::uint64),
                               make_cast(inputs[1].array, type_id::uint64)};
            return make_elementwise(op::where,
                                    {make_elementwise(op::less, {own.array, make_literal(0, own.type().id())}),
                                     make_literal(comparison_holds(operation, side == 0), type_id::bool_),
                                     make_elementwise(operation, std::move(operands))});
        }
    }
    return {};
}

/// A few exponents are common enough to deserve kernels of their own.
node_ref small_power(const node_ref& base, scalar exponent) {
    const auto is_special = [takes_negatives = !is_integer(base->type.id())](scalar number) {
        const double real = number.real();
        return real == 2 || real == 3 || real == 4 || real == 0.5 || (takes_negatives ? real == -1 : real < 0);
    };
    if (!decide(exponent, is_special)) return {};
    const double power = exponent.imag() == 0 ? exponent.real() : 0;
    const type_id type = base->type.id();
    if (is_integer(type) && power < 0 && base->extents.elements() > 0)
        throw value_error("pow: an integer to a negative power is no integer; convert it with astype");
    if (is_integer(type) && power < 0) return base;
    if (power != 2 && power != 0.5 && power != -1 && (type == type_id::float16 || (power != 3 && power != 4)))
        return {};
    const any_array x = array_of(base);
    if (power == 2) return node_of(square(x));
    return node_of(power == 3 ? square(x) * x : power == 4 ? square(square(x)) : power < 0 ? reciprocal(x) : sqrt(x));
}

/// An array of exponents, checked if the power is one of integers. Only those under `mask`, if there is one, count.
node_ref checked_exponents(const input& base, const node_ref& exponents, const node_ref& mask) {
    const type_id own = component_type(exponents->type).id();
    const operand_type types[] = {{component_type(base.type()).id(), !base.array}, {own}};
    if (!is_signed(own) || types[0].id >= type_id::vector || !is_integer(promote(types))) return exponents;
    const bool is_known = exponents->kind() == node_kind::constant && exponents->source == 0;
    if (is_known && exponents->bits >> (8 * size_of(own) - 1) == 0) return exponents;
    return map_leaves(exponents, exponents->type, [&](const node_ref& part) {
        const node_ref is_negative = make_elementwise(op::less, {part, make_literal(0, own)});
        return checked_value(part, mask ? make_elementwise(op::logical_and, {mask, is_negative}) : is_negative,
                             value_fault::negative_power);
    });
}

/// Whether it is a power of two, far from the ends of any float's range, and no parameter of a compiled function.
bool has_exact_inverse(scalar number) {
    int exponent = 0;
    return symbol_of(number) == 0 && std::frexp(number.real(), &exponent) == 0.5 && exponent > -14 && exponent < 15;
}

node_ref apply_to_numbers(op operation, input_list& inputs) {
    const op_info& row = info(operation);
    small_vector<operand_type, 3> types;
    for (const input& each : inputs) types.push_back({each.type().id(), !each.array});
    const resolution resolved = resolve(operation, types);
    if (!resolved.valid) refuse(operation, inputs);
    if (row.rule == type_rule::compare && kind_of(types[0].id) < 2 && kind_of(types[1].id) < 2) {
        if (node_ref exact = compare_unlike_integers(operation, inputs, resolved.compute)) return exact;
    }
    std::optional<watched_widening> widening;
    if (resolved.compute == type_id::float64 && inputs.size() > 1 && is_profiling())
        widening.emplace(inputs[inputs.size() - 2].array.get(), inputs.back().array.get());
    node_list operands;
    for (input& each : inputs) {
        const type_id type = row.rule == type_rule::select && operands.empty() ? type_id::bool_ : resolved.compute;
        operands.push_back(each.array ? convert(std::move(each.array), type) : constant_of(row.name, each.value, type));
    }
    if (operation == op::pow && types[1].weak) {
        if (node_ref power = small_power(operands[0], inputs[1].value)) return power;
    }
    if (operation == op::divide && types[1].weak && has_exact_inverse(inputs[1].value) &&
        (resolved.compute == type_id::float32 || resolved.compute == type_id::float64))
        return make_exact_quotient(std::move(operands[0]), inputs[1].value.real());
    if (is_complex(resolved.compute)) return apply_complex(operation, operands);
    return apply_real(operation, std::move(operands), resolved.compute);
}

/// Vectors take every op component by component, beside other vectors of their length or single numbers.
/// Structs take only `where`.
node_ref apply_to_leaves(op operation, const input_list& inputs, dtype model) {
    if (is_time(model)) {
        node_list operands;
        for (const input& each : inputs)
            operands.push_back(each.array ? each.array : constant_of(info(operation).name, each.value, each.type()));
        if (node_ref result = apply_to_times(operation, operands)) return result;
        refuse(operation, inputs);
    }
    small_vector<node_list, 3> leaves;
    for (const input& each : inputs) {
        const bool is_condition = operation == op::where && leaves.empty();
        const bool is_real = !is_compound(each.type().id());
        const bool suits =
            model.id() == type_id::record
                ? operation == op::where &&
                      (is_condition ? is_real : each.type() == model || have_same_fields(each.type(), model))
                : is_real ||
                      (each.type().id() == type_id::vector && each.type().fields().size() == model.fields().size());
        if (!suits) refuse(operation, inputs);
        leaves.push_back(is_real ? node_list(leaves_of(model).size(), each.array) : leaves_of(each.array));
    }
    node_list results;
    for (std::size_t part = 0; part < leaves[0].size(); ++part) {
        input_list parts;
        for (std::size_t i = 0; i < inputs.size(); ++i) parts.push_back({leaves[i][part], inputs[i].value});
        results.push_back(apply_to_numbers(operation, parts));
    }
    const dtype type = model.id() == type_id::record ? model : with_components(model, results[0]->type);
    return make_pack(type, std::move(results));
}

/// If every operand with axes is pending under one mask, replaces each by its unselected values and gives the mask.
node_ref unmask(input_list& inputs) {
    node_ref mask;
    node_list values;
    for (const input& each : inputs) {
        values.push_back(each.array);
        if (!each.array || each.array->extents.empty()) continue;
        auto parts = element_mask(*each.array);
        if (!parts || (mask && parts->mask != mask)) return {};
        mask = std::move(parts->mask);
        values.back() = std::move(parts->values);
    }
    for (std::size_t i = 0; i < inputs.size(); ++i) inputs[i].array = std::move(values[i]);
    return mask;
}

/// For each op and each real type that kernels compute in, whether the op takes that type as it is, and what it gives.
constexpr auto direct_results = [] {
    constexpr std::size_t real_types = static_cast<std::size_t>(type_id::float64) + 1;
    std::array<std::array<std::optional<type_id>, real_types>, std::size(op_table)> table{};
    for (std::size_t row = 0; row < table.size(); ++row) {
        for (std::size_t id = 0; id < real_types; ++id) {
            const auto type = static_cast<type_id>(id);
            const resolution resolved = resolve(static_cast<op>(row), std::array{operand_type{type}});
            if (resolved.valid && resolved.compute == type && type != type_id::bool_ && type != type_id::float16)
                table[row][id] = resolved.result;
        }
    }
    return table;
}();

/// The `index_bound` of a sum of two positions, such as `k + argmax(a(slice(k, none)))`.
std::int64_t bound_of_sum(const node& sum) {
    constexpr std::uint64_t most = std::uint64_t{1} << 61;
    std::uint64_t largest = 0;
    for (const node_ref& each : sum.inputs) {
        const bool is_known = each->kind() == node_kind::constant && each->source == 0;
        const std::uint64_t own = is_known ? each->bits : static_cast<std::uint64_t>(each->index_bound) - 1;
        if (own > most) return 0;
        largest += own;
    }
    return static_cast<std::int64_t>(largest + 1);
}

/// Nearly every op takes arrays of one real type, which have one shape or no axes, and scalars that adapt to them. That
/// needs no promotion and no rewriting, and so only its node. Null for any other case.
node_ref apply_directly(op operation, std::span<operand> operands) {
    const node* model = nullptr;
    for (const operand& each : operands) {
        if (each.weak) continue;
        const node* const array = handle_access::raw(each.array);
        if (array == nullptr || array->kind() == node_kind::masked) return {};
        if (model != nullptr && array->type != model->type) return {};
        if (model != nullptr && array->extents.empty()) continue;
        if (model != nullptr && !model->extents.empty() && array->extents != model->extents) return {};
        model = array;
    }
    if (model == nullptr || is_compound(model->type.id())) return {};
    const type_id type = model->type.id();
    if (operation == op::pow && is_signed(type)) return {};
    const auto adapts = [&](const operand& each) {
        return !each.weak || (operation != op::pow && kind_of(each.value.id()) <= kind_of(type) &&
                              (is_floating(type) || fits(each.value, type)) &&
                              (operation != op::divide || !has_exact_inverse(each.value)));
    };
    const auto given = direct_result(operation, type);
    if (!given || !std::ranges::all_of(operands, adapts)) return {};
    node_ref result = make_node(node_kind::elementwise, *given, model->extents);
    result->operation = operation;
    result->fast_math = fast_math_enabled();
    for (operand& each : operands)
        add_input(*result, each.weak ? make_constant(each.value, type) : peek(std::move(each.array)));
    if (operation == op::add && type == type_id::int64) result->index_bound = bound_of_sum(*result);
    return result;
}

/// Kept apart, so that the direct path needs no large frame.
[[gnu::noinline]] handle apply_generally(op operation, std::span<operand> operands) {
    input_list inputs;
    bool is_masked = false;
    dtype model;
    for (operand& each : operands) {
        inputs.push_back({each.weak ? node_ref() : peek(std::move(each.array)), each.value});
        is_masked = is_masked || (!each.weak && inputs.back().array->kind() == node_kind::masked);
        if (inputs.back().type().id() >= type_id::vector) model = inputs.back().type();
    }
    node_ref mask = is_masked ? unmask(inputs) : node_ref();
    for (input& each : inputs) {
        if (each.array) each.array = settle(std::move(each.array));
    }
    if (operation == op::pow && inputs[1].array) inputs[1].array = checked_exponents(inputs[0], inputs[1].array, mask);
    node_ref result =
        model.id() >= type_id::vector ? apply_to_leaves(operation, inputs, model) : apply_to_numbers(operation, inputs);
    return handle_of(mask ? make_masked(std::move(result), std::move(mask)) : folded(std::move(result)));
}

}  // namespace

std::optional<type_id> direct_result(op operation, type_id type) {
    return direct_results[static_cast<std::size_t>(operation)][static_cast<std::size_t>(type)];
}

handle apply(op operation, std::span<operand> operands) {
    if (operands.size() != info(operation).arity) {
        throw type_error(
            fmt::format("{}: takes {} operands, not {}", info(operation).name, info(operation).arity, operands.size()));
    }
    node_ref direct = apply_directly(operation, operands);
    handle result = direct ? handle_of(folded(std::move(direct))) : apply_generally(operation, operands);
    if (handle_access::raw(result)->type != type_id::bool_ || equal_masks::active == nullptr) return result;
    return handle(equal_masks::active->first_of(peek(std::move(result))).release());
}

handle clip_to(op side, handle array, operand bound) {
    const type_id type = component_type(array.dtype()).id();
    const bool is_beyond = bound.weak && is_integer(bound.value.id()) && is_integer(type) && !fits(bound.value, type) &&
                           (bound.value.real() < 0) == (side == op::maximum);
    if (is_beyond) return array;
    operand operands[] = {std::move(array), std::move(bound)};
    return apply(side, operands);
}

}  // namespace detail

fast_math::fast_math(bool enabled) noexcept : outer_(std::exchange(detail::fast_math_enabled(), enabled)) {}
fast_math::~fast_math() { detail::fast_math_enabled() = outer_; }

}  // namespace lazy
