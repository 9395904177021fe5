#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace lazy::detail {

/// How an op's operand types give the type that it computes in and the type of its result.
enum class type_rule : std::uint8_t {
    same,       ///< The promoted type.
    numeric,    ///< The promoted type, which may not be bool.
    widened,    ///< The promoted type; bool becomes int8.
    magnitude,  ///< As `same`, but a complex operand gives a real result.
    quotient,   ///< The promoted type; integers become float64.
    floating,   ///< Integers become the smallest float that holds them.
    compare,    ///< Computes in the promoted type and gives bool.
    classify,   ///< Computes as `floating` and gives bool.
    logical,    ///< Computes in bool.
    bitwise,    ///< Integers and bool.
    shift,      ///< Integers; bool becomes int8.
    select,     ///< A bool, then operands as in `same`.
};

// One row for each elementwise op:
//   name, operands, type rule, whether complex numbers are taken, cost in additions,
//   OpenCL C for floats, OpenCL C for integers and bools. The host's loops are made of the same text.
// `@name` is the function of that name in codegen/prelude for the operands' type, or else OpenCL's built-in.
// clang-format off
#define LAZY_ARRAY_OP_TABLE(X) \
    X(add,           2, same,      true,  1,  "{0} + {1}",   "@add({0}, {1})") \
    X(subtract,      2, numeric,   true,  1,  "{0} - {1}",   "@subtract({0}, {1})") \
    X(multiply,      2, same,      true,  1,  "{0} * {1}",   "@multiply({0}, {1})") \
    X(divide,        2, quotient,  true,  3,  "{0} / {1}",   "") \
    X(floor_divide,  2, widened,   false, 12, "@floor_divide({0}, {1})", "@floor_divide({0}, {1})") \
    X(remainder,     2, widened,   false, 12, "@modulo({0}, {1})", "@modulo({0}, {1})") \
    X(fmod,          2, widened,   false, 12, "@fmod({0}, {1})", "@fmod({0}, {1})") \
    X(pow,           2, widened,   true,  24, "@pow({0}, {1})", "@pow({0}, {1})") \
    X(negative,      1, numeric,   true,  1,  "-{0}",        "@negative({0})") \
    X(positive,      1, numeric,   true,  0,  "{0}",         "{0}") \
    X(abs,           1, magnitude, true,  1,  "@fabs({0})",  "@absolute({0})") \
    X(sign,          1, numeric,   true,  2,  "@signum({0})", "@signum({0})") \
    X(square,        1, widened,   true,  1,  "{0} * {0}",   "@multiply({0}, {0})") \
    X(reciprocal,    1, widened,   true,  3,  "1 / {0}",     "@reciprocal({0})") \
    X(minimum,       2, same,      false, 1,  "@minimum({0}, {1})", "{0} < {1} ? {0} : {1}") \
    X(maximum,       2, same,      false, 1,  "@maximum({0}, {1})", "{0} > {1} ? {0} : {1}") \
    X(fmin,          2, same,      false, 1,  "({0} < {1}) | ({1} != {1}) ? {0} : {1}", "{0} < {1} ? {0} : {1}") \
    X(fmax,          2, same,      false, 1,  "({0} > {1}) | ({1} != {1}) ? {0} : {1}", "{0} > {1} ? {0} : {1}") \
    X(floor,         1, same,      false, 1,  "@floor({0})", "{0}") \
    X(ceil,          1, same,      false, 1,  "@ceil({0})",  "{0}") \
    X(trunc,         1, same,      false, 1,  "@trunc({0})", "{0}") \
    X(round,         1, same,      true,  1,  "@rint({0})",  "{0}") \
    X(sqrt,          1, floating,  true,  3,  "@sqrt({0})",  "") \
    X(rsqrt,         1, floating,  false, 6,  "1 / @sqrt({0})", "") \
    X(cbrt,          1, floating,  false, 12, "@cbrt({0})",  "") \
    X(exp,           1, floating,  true,  8,  "@exp({0})",   "") \
    X(exp2,          1, floating,  true,  8,  "@exp2({0})",  "") \
    X(expm1,         1, floating,  true,  10, "@expm1({0})", "") \
    X(log,           1, floating,  true,  10, "@log({0})",   "") \
    X(log2,          1, floating,  true,  10, "@log2({0})",  "") \
    X(log10,         1, floating,  true,  10, "@log10({0})", "") \
    X(log1p,         1, floating,  true,  12, "@log1p({0})", "") \
    X(logaddexp,     2, floating,  false, 24, "@logaddexp({0}, {1})", "") \
    X(sin,           1, floating,  true,  14, "@sin({0})",   "") \
    X(cos,           1, floating,  true,  14, "@cos({0})",   "") \
    X(tan,           1, floating,  true,  16, "@tan({0})",   "") \
    X(asin,          1, floating,  true,  14, "@asin({0})",  "") \
    X(acos,          1, floating,  true,  14, "@acos({0})",  "") \
    X(atan,          1, floating,  true,  14, "@atan({0})",  "") \
    X(atan2,         2, floating,  false, 16, "@atan2({0}, {1})", "") \
    X(sinh,          1, floating,  true,  14, "@sinh({0})",  "") \
    X(cosh,          1, floating,  true,  14, "@cosh({0})",  "") \
    X(tanh,          1, floating,  true,  12, "@tanh({0})",  "") \
    X(asinh,         1, floating,  true,  18, "@asinh({0})", "") \
    X(acosh,         1, floating,  true,  18, "@acosh({0})", "") \
    X(atanh,         1, floating,  true,  16, "@atanh({0})", "") \
    X(erf,           1, floating,  false, 16, "@erf({0})",   "") \
    X(erfc,          1, floating,  false, 20, "@erfc({0})",  "") \
    X(hypot,         2, floating,  false, 10, "@hypot({0}, {1})", "") \
    X(copysign,      2, floating,  false, 1,  "@copysign({0}, {1})", "") \
    X(nextafter,     2, floating,  false, 4,  "@nextafter({0}, {1})", "") \
    X(fma,           3, floating,  false, 1,  "@fma({0}, {1}, {2})", "") \
    X(isnan,         1, classify,  true,  1,  "{0} != {0}",  "") \
    X(isinf,         1, classify,  true,  1,  "@fabs({0}) == INFINITY", "") \
    X(isfinite,      1, classify,  true,  1,  "@fabs({0}) < INFINITY", "") \
    X(signbit,       1, classify,  false, 1,  "as_$I({0}) < 0", "") \
    X(equal,         2, compare,   true,  1,  "{0} == {1}",  "{0} == {1}") \
    X(not_equal,     2, compare,   true,  1,  "{0} != {1}",  "{0} != {1}") \
    X(less,          2, compare,   false, 1,  "{0} < {1}",   "{0} < {1}") \
    X(less_equal,    2, compare,   false, 1,  "{0} <= {1}",  "{0} <= {1}") \
    X(greater,       2, compare,   false, 1,  "{0} > {1}",   "{0} > {1}") \
    X(greater_equal, 2, compare,   false, 1,  "{0} >= {1}",  "{0} >= {1}") \
    X(logical_and,   2, logical,   true,  1,  "",            "{0} & {1}") \
    X(logical_or,    2, logical,   true,  1,  "",            "{0} | {1}") \
    X(logical_xor,   2, logical,   true,  1,  "",            "{0} ^ {1}") \
    X(logical_not,   1, logical,   true,  1,  "",            "{0} == 0") \
    X(bitwise_and,   2, bitwise,   false, 1,  "",            "{0} & {1}") \
    X(bitwise_or,    2, bitwise,   false, 1,  "",            "{0} | {1}") \
    X(bitwise_xor,   2, bitwise,   false, 1,  "",            "{0} ^ {1}") \
    X(invert,        1, bitwise,   false, 1,  "",            "~{0}") \
    X(left_shift,    2, shift,     false, 1,  "",            "@left_shift({0}, {1})") \
    X(right_shift,   2, shift,     false, 1,  "",            "@right_shift({0}, {1})") \
    X(where,         3, select,    true,  1,  "{0} ? {1} : {2}", "{0} ? {1} : {2}")
// clang-format on

enum class op : std::uint8_t {
#define LAZY_ARRAY_OP_NAME(name, ...) name,
    LAZY_ARRAY_OP_TABLE(LAZY_ARRAY_OP_NAME)
#undef LAZY_ARRAY_OP_NAME
};

struct op_info {
    std::string_view name;
    std::size_t arity;
    type_rule rule;
    bool takes_complex;
    int cost;
    std::string_view float_spelling;
    std::string_view integer_spelling;
};

inline constexpr op_info op_table[] = {
#define LAZY_ARRAY_OP_ROW(name, arity, rule, takes_complex, cost, float_spelling, integer_spelling) \
    {#name, arity, type_rule::rule, takes_complex, cost, float_spelling, integer_spelling},
    LAZY_ARRAY_OP_TABLE(LAZY_ARRAY_OP_ROW)
#undef LAZY_ARRAY_OP_ROW
};

constexpr const op_info& info(op operation) { return op_table[static_cast<std::size_t>(operation)]; }

}  // namespace lazy::detail
