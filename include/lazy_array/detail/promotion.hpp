#pragma once

#include <initializer_list>
#include <span>
#include <tuple>

#include <lazy_array/detail/op_table.hpp>
#include <lazy_array/dtype.hpp>

// NumPy 2's type rules. They are constexpr, so the templates and `any_array` share them.
namespace lazy::detail {

/// 0 for bool, 1 for integers, 2 for floats, 3 for complex numbers.
constexpr int kind_of(type_id id) { return is_complex(id) ? 3 : is_floating(id) ? 2 : is_integer(id) ? 1 : 0; }

constexpr type_id real_of(type_id id) {
    return id == type_id::complex64 ? type_id::float32 : id == type_id::complex128 ? type_id::float64 : id;
}

/// The smallest float or complex type that NumPy casts `id` to safely.
constexpr type_id inexact_of(type_id id) {
    if (kind_of(id) >= 2) return id;
    return size_of(id) == 1 ? type_id::float16 : size_of(id) == 2 ? type_id::float32 : type_id::float64;
}

constexpr type_id complex_of(type_id id) {
    return real_of(inexact_of(id)) == type_id::float64 ? type_id::complex128 : type_id::complex64;
}

constexpr type_id promote(type_id a, type_id b) {
    const auto wider = [](type_id x, type_id y) { return size_of(x) >= size_of(y) ? x : y; };
    if (a == b || b == type_id::bool_) return a;
    if (a == type_id::bool_) return b;
    if (is_complex(a) || is_complex(b)) return wider(complex_of(a), complex_of(b));
    if (is_floating(a) || is_floating(b)) return wider(inexact_of(a), inexact_of(b));
    if (is_signed(a) == is_signed(b)) return wider(a, b);
    const type_id with_sign = is_signed(a) ? a : b;
    const type_id without = is_signed(a) ? b : a;
    if (size_of(with_sign) > size_of(without)) return with_sign;
    return without == type_id::uint64 ? type_id::float64 : integer_type(true, 2 * size_of(without));
}

/// An operand's number type. A weak one is a host scalar, of which only the kind counts.
struct operand_type {
    type_id id;
    bool weak = false;
};

constexpr type_id promote(std::span<const operand_type> operands) {
    type_id strong = type_id::bool_;
    int weak_kind = 0;
    for (const operand_type operand : operands) {
        if (!operand.weak) strong = promote(strong, operand.id);
        if (operand.weak && kind_of(operand.id) > weak_kind) weak_kind = kind_of(operand.id);
    }
    if (weak_kind <= kind_of(strong)) return strong;
    if (weak_kind == 3) return is_floating(strong) ? complex_of(strong) : type_id::complex128;
    return weak_kind == 2 ? type_id::float64 : type_id::int64;
}

/// The type that an op computes in and the type that it gives; `valid` is false if it refuses the operands.
struct resolution {
    type_id compute = type_id::bool_;
    type_id result = type_id::bool_;
    bool valid = true;
};

constexpr resolution resolve(op operation, std::span<const operand_type> operands) {
    const type_rule rule = info(operation).rule;
    type_id type = promote(rule == type_rule::select ? operands.subspan(1) : operands);
    if (is_complex(type) && !info(operation).takes_complex) return {type, type, false};
    if ((rule == type_rule::floating || rule == type_rule::classify) && kind_of(type) < 2) {
        const type_id promoted = type;
        type = type_id::float16;
        for (const operand_type operand : operands) type = promote(type, operand.weak ? promoted : operand.id);
    }
    const type_id widened = type == type_id::bool_ ? type_id::int8 : type;
    switch (rule) {
        case type_rule::numeric: return {type, type, type != type_id::bool_};
        case type_rule::widened: return {widened, widened};
        case type_rule::magnitude: return {type, real_of(type)};
        case type_rule::quotient:
            return kind_of(type) < 2 ? resolution{type_id::float64, type_id::float64} : resolution{type, type};
        case type_rule::compare:
        case type_rule::classify: return {type, type_id::bool_};
        case type_rule::logical: return {};
        case type_rule::bitwise: return {type, type, kind_of(type) < 2};
        case type_rule::shift: return {widened, widened, kind_of(type) < 2};
        default: return {type, type};
    }
}

/// NumPy's `same_kind` rule, which compound assignment and `out=` follow.
constexpr bool casts_within_kind(type_id from, type_id to) {
    return kind_of(from) <= kind_of(to) && !(is_signed(from) && is_unsigned(to));
}

/// The type of a sum or product: narrow integers widen to 64 bits.
constexpr type_id sum_type(type_id id) { return kind_of(id) >= 2 ? id : integer_type(!is_unsigned(id), 8); }
/// The type of a mean.
constexpr type_id mean_type(type_id id) { return kind_of(id) >= 2 ? id : type_id::float64; }
/// The type of a variance or a norm.
constexpr type_id spread_type(type_id id) { return real_of(mean_type(id)); }

using number_types =
    std::tuple<bool, std::int8_t, std::int16_t, std::int32_t, std::int64_t, std::uint8_t, std::uint16_t, std::uint32_t,
               std::uint64_t, float16, float, double, std::complex<float>, std::complex<double>>;

/// The C++ type of a number type, or of a vector of `Count` of them.
template <type_id Id, int Count = 0>
using type_of = std::conditional_t<Count == 0, std::tuple_element_t<static_cast<std::size_t>(Id), number_types>,
                                   vec<std::tuple_element_t<static_cast<std::size_t>(Id), number_types>, Count>>;

template <type_id (*Rule)(type_id), class T>
struct retyped {
    using type = type_of<Rule(id_of<typename vector_traits<T>::type>()), vector_traits<T>::count>;
};
template <type_id (*Rule)(type_id)>
struct retyped<Rule, dynamic> {
    using type = dynamic;
};

/// The element type `T` after a rule such as `sum_type`. A vector's components follow the rule.
template <type_id (*Rule)(type_id), class T>
using retyped_t = typename retyped<Rule, T>::type;

}  // namespace lazy::detail
