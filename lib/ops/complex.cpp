// The op table's rows for complex operands.
#include "lib/ops/complex.hpp"

#include <numbers>
#include <stdexcept>

#include <lazy_array/detail/promotion.hpp>

#include "lib/ops/complex_math.hpp"

namespace lazy::detail {
namespace reals {
namespace {

complex_value parts_of(const node_ref& value) {
    const node_list leaves = leaves_of(value);
    return {leaves[0], leaves[1]};
}

complex_value times_i(const complex_value& z) { return {-z.imag, z.real}; }
complex_value over_i(const complex_value& z) { return {z.imag, -z.real}; }
complex_value scaled(const complex_value& z, double factor) { return {z.real * factor, z.imag * factor}; }

complex_value acosh(const complex_value& z) {
    const complex_value angle = acos(z);
    return {abs(angle.imag), copysign(angle.real, z.imag)};
}

/// The result of an op that gives a real number or a bool; null for any other op.
node_ref real_result(op operation, const complex_value& z, const complex_value& w) {
    switch (operation) {
        case op::abs: return hypot(z.real, z.imag).node;
        case op::isnan: return (isnan(z.real) || isnan(z.imag)).node;
        case op::isinf: return (isinf(z.real) || isinf(z.imag)).node;
        case op::isfinite: return (isfinite(z.real) && isfinite(z.imag)).node;
        case op::equal: return (equal(z.real, w.real) && equal(z.imag, w.imag)).node;
        case op::not_equal: return (!(equal(z.real, w.real) && equal(z.imag, w.imag))).node;
        default: return {};
    }
}

complex_value complex_result(op operation, const complex_value& z, const complex_value& w) {
    switch (operation) {
        case op::add: return {z.real + w.real, z.imag + w.imag};
        case op::subtract: return {z.real - w.real, z.imag - w.imag};
        case op::multiply:
        case op::square: return multiply(z, w);
        case op::divide: return divide(z, w);
        case op::reciprocal: return divide({like(z.real, 1), like(z.real, 0)}, z);
        case op::pow: return pow(z, w);
        case op::negative: return {-z.real, -z.imag};
        case op::positive: return z;
        case op::sign: return sign(z);
        case op::round: return {round(z.real), round(z.imag)};
        case op::sqrt: return sqrt(z);
        case op::exp: return exp(z);
        case op::exp2: return exp2(z);
        case op::expm1: return expm1(z);
        case op::log: return log(z);
        case op::log2: return scaled(log(z), std::numbers::log2e);
        case op::log10: return scaled(log(z), std::numbers::log10e);
        case op::log1p: return log1p(z);
        case op::sin: return over_i(sinh(times_i(z)));
        case op::cos: return cosh(times_i(z));
        case op::tan: return over_i(tanh(times_i(z)));
        case op::asin: return asin(z);
        case op::acos: return acos(z);
        case op::atan: return over_i(atanh(times_i(z)));
        case op::sinh: return sinh(z);
        case op::cosh: return cosh(z);
        case op::tanh: return tanh(z);
        case op::asinh: return times_i(asin(over_i(z)));
        case op::acosh: return acosh(z);
        case op::atanh: return atanh(z);
        default: throw std::logic_error("an op that takes complex numbers has no formula for them");
    }
}

}  // namespace
}  // namespace reals

node_ref apply_complex(op operation, const node_list& operands) {
    const bool selects = operation == op::where;
    const reals::complex_value z = reals::parts_of(operands[selects ? 1 : 0]);
    const reals::complex_value w = reals::parts_of(operands.back());
    if (node_ref real = reals::real_result(operation, z, w)) return real;
    const auto [real, imag] = selects ? reals::where(operands[0], z, w) : reals::complex_result(operation, z, w);
    return make_pack(operands.back()->type, {real.node, imag.node});
}

node_ref complex_product(const node_ref& values, std::uint64_t axes, bool keepdims) {
    const type_id type = real_of(values->type.id());
    const auto [real, imag] = reals::multiply({make_parameter(0, type), make_parameter(1, type)},
                                              {make_parameter(2, type), make_parameter(3, type)});
    const reducer product{
        {make_literal(1, type), make_literal(0, type)}, {real.node, imag.node}, {real.node, imag.node}};
    node_list elements = leaves_of(values);
    elements[0] = make_broadcast(std::move(elements[0]), values->extents);
    return make_pack(values->type, {make_reduce(product, elements, axes, keepdims, 0),
                                    make_reduce(product, elements, axes, keepdims, 1)});
}

}  // namespace lazy::detail
