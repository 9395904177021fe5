#pragma once

#include <functional>
#include <type_traits>

#include <lazy_array/detail/operand.hpp>

namespace lazy::detail {

/// `compute` of two numbers, which a compiled function does again at each call if either comes from its arguments.
scalar derive_number(scalar first, scalar second, scalar (*compute)(scalar, scalar));

// Its own namespace, so that `sqrt(dt)` finds what it would for a plain number.
namespace call_numbers {

template <class T>
T plain_value(scalar given) {
    if constexpr (std::is_integral_v<T>) {
        return static_cast<T>(given.integer());
    } else {
        return static_cast<T>(given.real());
    }
}

/// What a compiled function gets in place of a `T`. Beside arrays, and in arithmetic with other numbers, it stands for
/// the argument of each call. Converting it to a plain number makes each new value trace the function again.
template <class T>
class number {
public:
    using value_type = T;

    number(T value = {}) : value_(value) {}
    number(unchecked_t /*unused*/, scalar value) : value_(value) {}

    operator T() const { return plain_value<T>(value_); }
    scalar as_scalar() const { return value_; }

private:
    scalar value_;
};

template <class A>
scalar scalar_of(const A& given) {
    if constexpr (traced_number<A>) {
        return given.as_scalar();
    } else {
        return given;
    }
}

template <class A>
concept number_like = traced_number<A> || std::is_arithmetic_v<A>;
template <class A, class B>
concept number_operands = number_like<A> && number_like<B> &&(traced_number<A> || traced_number<B>);

/// `Op` as C++ does it for the plain types, with the result converted to `R`.
template <class Op, class R, class A, class B>
number<R> combine(const A& first, const B& second) {
    const auto compute = [](scalar x, scalar y) -> scalar {
        return static_cast<R>(Op{}(plain_value<element_t<A>>(x), plain_value<element_t<B>>(y)));
    };
    return {unchecked, derive_number(scalar_of(first), scalar_of(second), compute)};
}

#define LAZY_ARRAY_ARITHMETIC(symbol, assignment, function)                                                  \
    template <class A, class B>                                                                              \
    requires number_operands<A, B>                                                                           \
    auto operator symbol(const A& first, const B& second) {                                                  \
        return combine<function, std::invoke_result_t<function, element_t<A>, element_t<B>>>(first, second); \
    }                                                                                                        \
    template <class T, number_like B>                                                                        \
    number<T>& operator assignment(number<T>& first, const B& second) {                                      \
        return first = combine<function, T>(first, second);                                                  \
    }
LAZY_ARRAY_ARITHMETIC(+, +=, std::plus<>)
LAZY_ARRAY_ARITHMETIC(-, -=, std::minus<>)
LAZY_ARRAY_ARITHMETIC(*, *=, std::multiplies<>)
LAZY_ARRAY_ARITHMETIC(/, /=, std::divides<>)
LAZY_ARRAY_ARITHMETIC(%, %=, std::modulus<>)
#undef LAZY_ARRAY_ARITHMETIC

// A branch on one of these is traced once for each answer.
#define LAZY_ARRAY_COMPARISON(symbol, function) \
    template <class A, class B>                 \
    requires number_operands<A, B>              \
    bool operator symbol(const A& first, const B& second) { return combine<function, bool>(first, second); }
LAZY_ARRAY_COMPARISON(==, std::equal_to<>)
LAZY_ARRAY_COMPARISON(!=, std::not_equal_to<>)
LAZY_ARRAY_COMPARISON(<, std::less<>)
LAZY_ARRAY_COMPARISON(<=, std::less_equal<>)
LAZY_ARRAY_COMPARISON(>, std::greater<>)
LAZY_ARRAY_COMPARISON(>=, std::greater_equal<>)
#undef LAZY_ARRAY_COMPARISON

struct negate_first {
    auto operator()(auto first, bool /*unused*/) const { return -first; }
};
template <class T>
auto operator-(const number<T>& value) {
    return combine<negate_first, decltype(-T{})>(value, false);
}

}  // namespace call_numbers
}  // namespace lazy::detail
