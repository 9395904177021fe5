// The op table's host column, for formulas called with plain numbers.
#include <fmt/format.h>

#include <cmath>
#include <limits>

#include <lazy_array/formula.hpp>

#include "lib/ops/conversion.hpp"

namespace lazy::detail {
namespace {

// Integers are computed in 128 bits, where nothing overflows, and wrapped to their type afterwards.
using wide = __int128_t;

namespace host {

template <class T>
constexpr bool is_integer = std::is_same_v<T, wide>;

template <class T>
T multiply(T x, T y) {
    if constexpr (is_integer<T>) {
        return static_cast<std::uint64_t>(x) * static_cast<std::uint64_t>(y);
    } else {
        return x * y;
    }
}

template <class T>
T fmod(T x, T y) {
    if constexpr (is_integer<T>) {
        return y == 0 ? 0 : x % y;
    } else {
        return std::fmod(x, y);
    }
}

template <class T>
T modulo(T x, T y) {
    const T rest = fmod(x, y);
    return rest == 0 ? (y < 0 ? -T{0} : T{0}) : (rest < 0) != (y < 0) ? rest + y : rest;
}

template <class T>
T floor_divide(T x, T y) {
    if constexpr (is_integer<T>) {
        return y == 0 ? 0 : (x - modulo(x, y)) / y;
    } else {
        const T rest = fmod(x, y);
        const T whole = std::round((x - rest) / y) - (rest != 0 && (rest < 0) != (y < 0) ? 1 : 0);
        return y == 0 ? x / y : whole == 0 ? std::copysign(T{0}, x / y) : whole;
    }
}

template <class T>
T pow(T x, T y) {
    if constexpr (is_integer<T>) {
        T result = y < 0 && x != 1 && x != -1 ? 0 : 1;
        for (y = y < 0 ? -y : y; y != 0; y /= 2, x = multiply(x, x)) result = y % 2 != 0 ? multiply(result, x) : result;
        return result;
    } else {
        return std::pow(x, y);
    }
}

template <class T>
T logaddexp(T x, T y) {
    return std::fmax(x, y) + std::log1p(std::exp(x == y ? 0 : -std::fabs(x - y)));
}

}  // namespace host

/// Whether an op has a meaning for `T`; if not, its expression need not compile for it.
template <class T>
constexpr bool computes_in(op operation) {
    return !(std::is_same_v<T, wide> ? info(operation).integer_spelling : info(operation).float_spelling).empty();
}

template <class T>
T compute(op operation, T x, T y, T z) {
    switch (operation) {
#define LAZY_ARRAY_HOST_CASE(name, arity, rule, takes_complex, cost, on_floats, on_integers, on_host) \
    case op::name:                                                                                    \
        if constexpr (computes_in<T>(op::name)) return static_cast<T>(on_host);                       \
        break;
        LAZY_ARRAY_OP_TABLE(LAZY_ARRAY_HOST_CASE)
#undef LAZY_ARRAY_HOST_CASE
    }
    return x;
}

wide wide_of(scalar value) {
    if (is_floating(value.id())) return value.real() != 0 ? 1 : 0;
    return value.id() == type_id::uint64 ? wide{static_cast<std::uint64_t>(value.integer())} : wide{value.integer()};
}

}  // namespace

scalar apply_on_host(op operation, std::span<const operand_type> types, std::span<const scalar> values) {
    const op_info& row = info(operation);
    const type_id type = resolve(operation, types).compute;
    const auto at = [&](std::size_t i) { return i < values.size() ? values[i] : scalar(0); };
    const bool compares_integers =
        row.rule == type_rule::compare && kind_of(types[0].id) < 2 && kind_of(types[1].id) < 2;
    if (is_floating(type) && !compares_integers) {
        const auto narrow = [&](std::size_t i) {
            return type == type_id::float16 ? float{float16(at(i).real())} : static_cast<float>(at(i).real());
        };
        const double result = type == type_id::float64 ? compute(operation, at(0).real(), at(1).real(), at(2).real())
                                                       : compute(operation, narrow(0), narrow(1), narrow(2));
        return row.rule == type_rule::compare || row.rule == type_rule::classify ? scalar(result != 0) : scalar(result);
    }
    for (std::size_t i = operation == op::where ? 1 : 0; i < values.size() && !compares_integers; ++i) {
        if (types[i].weak) constant_of(row.name, values[i], type);
    }
    if (type == type_id::bool_ && operation == op::invert) operation = op::logical_not;
    return static_cast<std::uint64_t>(compute(operation, wide_of(at(0)), wide_of(at(1)), wide_of(at(2))));
}

}  // namespace lazy::detail
