#pragma once

#include <cstddef>
#include <tuple>
#include <type_traits>
#include <utility>

#include <lazy_array/array.hpp>

namespace lazy {
namespace detail {

struct formula_base {};

template <class F>
concept formula_like = std::is_base_of_v<formula_base, std::remove_cvref_t<F>>;

/// A host number with a type of its own, which an argument of a formula has, unlike a constant inside it.
template <number T>
struct host_value {
    using value_type = T;
    T value;
};

/// Computes one op on real host numbers, as a kernel would.
scalar apply_on_host(op operation, std::span<const operand_type> types, std::span<const scalar> values);

/// Arrays and host values of which at least one is an array, and whose types the op takes.
template <op Op, class... A>
concept array_operands = (array_like<A> || ...) && (operand_like<A> && ...) && !std::is_void_v<result_t<Op, A...>>;

/// Formulas, arrays and host values of which at least one is a formula.
template <class... A>
concept formula_operands = (formula_like<A> || ...) && ((formula_like<A> || operand_like<A>)&&...);

template <op Op, class... A>
concept operands_of = formula_operands<A...> || array_operands<Op, A...>;

/// The class of an op's result, given its element type. Specialised for values inside a traced operator.
template <class R, class... A>
struct result_class {
    using type = lazy_array<R>;
};

template <op Op, class... A>
typename result_class<result_t<Op, A...>, std::remove_cvref_t<A>...>::type apply_to_arrays(A&&... values) {
    operand operands[] = {operand(std::forward<A>(values))...};
    return {unchecked, apply(Op, operands)};
}

template <class A>
std::pair<operand_type, scalar> host_operand(const A& value) {
    if constexpr (number<A>) {
        return {{id_of<A>(), true}, value};
    } else {
        return {{id_of<typename A::value_type>(), false}, value.value};
    }
}

template <class A>
struct as_operand {
    using type = A;
};
template <class T>
struct as_operand<host_value<T>> {
    using type = lazy_array<T>;
};

template <op Op, class... A>
auto apply_to_numbers(const A&... values) {
    using result = result_t<Op, typename as_operand<A>::type...>;
    static_assert(!std::is_void_v<result>, "an operation in this formula does not take these types");
    static_assert(!complex_number<result>, "on the host a formula takes real numbers");
    const operand_type types[] = {host_operand(values).first...};
    const scalar numbers[] = {host_operand(values).second...};
    const scalar value = apply_on_host(Op, types, numbers);
    if constexpr (std::is_integral_v<result>) {
        return host_value<result>{static_cast<result>(value.integer())};
    } else {
        return host_value<result>{static_cast<result>(value.real())};
    }
}

template <class Part, class... A>
decltype(auto) substitute(const Part& part, const A&... arguments) {
    if constexpr (formula_like<Part>) {
        return part.substitute(arguments...);
    } else {
        return (part);
    }
}

/// Calls a formula with plain numbers, or with at least one array.
template <class F, class... A>
auto call_formula(const F& formula, const A&... arguments) {
    if constexpr ((number<A> && ...) && !F::holds_array) {
        return formula.substitute(host_value<A>{arguments}...).value;
    } else {
        return std::decay_t<decltype(formula.substitute(arguments...))>(formula.substitute(arguments...));
    }
}

template <class Part>
constexpr bool holds_array() {
    if constexpr (formula_like<Part>) {
        return Part::holds_array;
    } else {
        return !number<Part>;
    }
}

}  // namespace detail

/// The `N`th argument of a formula, counted from 1.
template <std::size_t N>
struct placeholder : detail::formula_base {
    static constexpr bool holds_array = false;

    template <class... A>
    const auto& substitute(const A&... arguments) const {
        static_assert(N <= sizeof...(A), "the formula uses more arguments than it was given");
        return std::get<N - 1>(std::tie(arguments...));
    }
    template <class... A>
    auto operator()(const A&... arguments) const {
        return detail::call_formula(*this, arguments...);
    }
};

/// An expression over placeholders, such as `_1 * _2 + exp(_1)`. Called with arrays it builds their expression;
/// called with plain numbers it computes on the host, with the same types and integer rules.
template <detail::op Op, class... Parts>
struct formula : detail::formula_base {
    static constexpr bool holds_array = (detail::holds_array<Parts>() || ...);

    template <class... A>
    auto substitute(const A&... arguments) const {
        return std::apply([&](const Parts&... part) { return combine(detail::substitute(part, arguments...)...); },
                          parts);
    }
    template <class... A>
    auto operator()(const A&... arguments) const {
        return detail::call_formula(*this, arguments...);
    }

    std::tuple<Parts...> parts;

private:
    template <class... V>
    static auto combine(V&&... values) {
        if constexpr ((detail::formula_like<V> || ...)) {
            return formula<Op, std::decay_t<V>...>{{}, {std::forward<V>(values)...}};
        } else if constexpr ((detail::operand_like<V> && ...)) {
            return detail::apply_to_arrays<Op>(std::forward<V>(values)...);
        } else {
            return detail::apply_to_numbers<Op>(values...);
        }
    }
};

namespace placeholders {
inline constexpr placeholder<1> _1{};
inline constexpr placeholder<2> _2{};
inline constexpr placeholder<3> _3{};
inline constexpr placeholder<4> _4{};
inline constexpr placeholder<5> _5{};
inline constexpr placeholder<6> _6{};
inline constexpr placeholder<7> _7{};
inline constexpr placeholder<8> _8{};
}  // namespace placeholders

namespace detail {

/// What every elementwise function does: it extends a formula, or adds a node to an expression.
template <op Op, class... A>
constexpr auto elementwise(A&&... values) {
    if constexpr (formula_operands<A...>) {
        return formula<Op, std::decay_t<A>...>{{}, {std::forward<A>(values)...}};
    } else {
        return apply_to_arrays<Op>(std::forward<A>(values)...);
    }
}

}  // namespace detail
}  // namespace lazy
