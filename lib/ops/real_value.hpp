#pragma once

#include <initializer_list>
#include <utility>

#include "lib/graph/build.hpp"

// Formulas over float32 or float64 nodes, written as mathematics. Nothing is promoted, and numbers become literals.
namespace lazy::detail::reals {

/// A float or bool node, or a number that takes the type of the node beside it.
struct real_value {
    real_value(node_ref value) : node(std::move(value)) {}
    real_value(double value) : number(value) {}

    bool is_double() const { return node->type == type_id::float64; }

    node_ref node;
    double number = 0;
};

/// At least one operand, other than the condition of `where`, is a node.
inline real_value compute(op operation, std::initializer_list<real_value> operands) {
    type_id type = type_id::bool_;
    for (const real_value& each : operands) type = each.node ? each.node->type.id() : type;
    node_list nodes;
    for (const real_value& each : operands) nodes.push_back(each.node ? each.node : make_literal(each.number, type));
    return make_elementwise(operation, std::move(nodes));
}

#define LAZY_ARRAY_REAL_UNARY(function, name) \
    inline real_value function(const real_value& x) { return compute(op::name, {x}); }
#define LAZY_ARRAY_REAL_BINARY(function, name) \
    inline real_value function(const real_value& x, const real_value& y) { return compute(op::name, {x, y}); }

LAZY_ARRAY_REAL_UNARY(operator-, negative)
LAZY_ARRAY_REAL_UNARY(operator!, logical_not)
LAZY_ARRAY_REAL_UNARY(abs, abs)
LAZY_ARRAY_REAL_UNARY(round, round)
LAZY_ARRAY_REAL_UNARY(floor, floor)
LAZY_ARRAY_REAL_UNARY(sqrt, sqrt)
LAZY_ARRAY_REAL_UNARY(exp, exp)
LAZY_ARRAY_REAL_UNARY(expm1, expm1)
LAZY_ARRAY_REAL_UNARY(log, log)
LAZY_ARRAY_REAL_UNARY(log1p, log1p)
LAZY_ARRAY_REAL_UNARY(sin, sin)
LAZY_ARRAY_REAL_UNARY(cos, cos)
LAZY_ARRAY_REAL_UNARY(tan, tan)
LAZY_ARRAY_REAL_UNARY(sinh, sinh)
LAZY_ARRAY_REAL_UNARY(cosh, cosh)
LAZY_ARRAY_REAL_UNARY(asinh, asinh)
LAZY_ARRAY_REAL_UNARY(asin, asin)
LAZY_ARRAY_REAL_UNARY(erf, erf)
LAZY_ARRAY_REAL_UNARY(erfc, erfc)
LAZY_ARRAY_REAL_UNARY(isnan, isnan)
LAZY_ARRAY_REAL_UNARY(isinf, isinf)
LAZY_ARRAY_REAL_UNARY(isfinite, isfinite)
LAZY_ARRAY_REAL_BINARY(operator+, add)
LAZY_ARRAY_REAL_BINARY(operator-, subtract)
LAZY_ARRAY_REAL_BINARY(operator*, multiply)
LAZY_ARRAY_REAL_BINARY(operator/, divide)
LAZY_ARRAY_REAL_BINARY(operator<, less)
LAZY_ARRAY_REAL_BINARY(operator>, greater)
LAZY_ARRAY_REAL_BINARY(operator<=, less_equal)
LAZY_ARRAY_REAL_BINARY(operator>=, greater_equal)
LAZY_ARRAY_REAL_BINARY(equal, equal)
LAZY_ARRAY_REAL_BINARY(operator&&, logical_and)
LAZY_ARRAY_REAL_BINARY(operator||, logical_or)
LAZY_ARRAY_REAL_BINARY(minimum, minimum)
LAZY_ARRAY_REAL_BINARY(maximum, maximum)
LAZY_ARRAY_REAL_BINARY(hypot, hypot)
LAZY_ARRAY_REAL_BINARY(atan2, atan2)
LAZY_ARRAY_REAL_BINARY(copysign, copysign)

#undef LAZY_ARRAY_REAL_UNARY
#undef LAZY_ARRAY_REAL_BINARY

inline real_value fma(const real_value& x, const real_value& y, const real_value& z) {
    return compute(op::fma, {x, y, z});
}
inline real_value where(const real_value& condition, const real_value& x, const real_value& y) {
    return compute(op::where, {condition, x, y});
}
/// `number` in the type of `model`.
inline real_value like(const real_value& model, double number) { return make_literal(number, model.node->type.id()); }

}  // namespace lazy::detail::reals
