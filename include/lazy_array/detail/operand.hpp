#pragma once

#include <array>
#include <span>
#include <type_traits>
#include <utility>

#include <lazy_array/detail/handle.hpp>
#include <lazy_array/detail/promotion.hpp>
#include <lazy_array/scalar.hpp>

namespace lazy::detail {

template <class A>
concept array_like = std::is_base_of_v<handle, std::remove_cvref_t<A>>;

/// What a compiled function gets in place of a number.
template <class A>
concept traced_number =
    std::is_same_v<std::remove_cvref_t<A>, call_numbers::number<typename std::remove_cvref_t<A>::value_type>>;

/// An array or a host value.
template <class A>
concept operand_like = array_like<A> || element<std::remove_cvref_t<A>> || traced_number<A> ||
    std::is_same_v<std::remove_cvref_t<A>, scalar>;

/// An array or a weak scalar, as the non-template core takes it. It consumes a temporary array, so that the
/// temporaries of a statement do not look like arrays that the user still holds.
struct operand {
    template <array_like A>
    operand(A&& value) : array(std::forward<A>(value)) {}  // NOLINT(bugprone-forwarding-reference-overload)
    operand(scalar number) : value(number), weak(true) {}
    template <class T>
    operand(const call_numbers::number<T>& argument) : operand(argument.as_scalar()) {}
    template <element T>
    operand(const T& host) {
        if constexpr (number<T>) {
            value = host;
            weak = true;
        } else {
            array = from_element(&host, dtype::of<T>());
        }
    }

    handle array{nullptr};
    scalar value = false;
    bool weak = false;
};

/// Adds one elementwise node. Consumes the operands.
handle apply(op operation, std::span<operand> operands);

template <class A>
struct element_of {
    using type = std::conditional_t<std::is_same_v<A, scalar>, dynamic, A>;
};
template <class A>
requires array_like<A> || traced_number<A>
struct element_of<A> {
    using type = typename A::value_type;
};
template <class A>
using element_t = typename element_of<std::remove_cvref_t<A>>::type;

template <class A>
constexpr operand_type operand_type_of() {
    return {id_of<typename vector_traits<element_t<A>>::type>(), number<std::remove_cvref_t<A>> || traced_number<A>};
}

/// Settles an op's result element at compile time; `void` if the op refuses the operands.
template <op Op, class... A>
constexpr auto result_of() {
    using last = std::tuple_element_t<sizeof...(A) - 1, std::tuple<element_t<A>...>>;
    if constexpr ((std::is_same_v<element_t<A>, dynamic> || ...)) {
        return std::type_identity<dynamic>{};
    } else if constexpr ((record_element<element_t<A>> || ...)) {
        constexpr bool selects = Op == op::where && (std::is_same_v<element_t<A>, last> + ...) == 2;
        return std::type_identity<std::conditional_t<selects, last, void>>{};
    } else {
        constexpr std::array<operand_type, sizeof...(A)> types{operand_type_of<A>()...};
        constexpr resolution resolved = resolve(Op, types);
        constexpr int count = (vector_traits<element_t<A>>::count | ...);
        constexpr bool counts_agree = ((vector_traits<element_t<A>>::count % (count + !count) == 0) && ...);
        if constexpr (resolved.valid && counts_agree && !(count > 0 && is_complex(resolved.compute))) {
            return std::type_identity<type_of<resolved.result, count>>{};
        } else {
            return std::type_identity<void>{};
        }
    }
}

template <op Op, class... A>
using result_t = typename decltype(result_of<Op, A...>())::type;

/// The element type that arrays and scalars of these types have in common.
template <class A, class B>
using promoted_t = result_t<op::where, bool, A, B>;

/// Whether `a op= b` is allowed for an array of `T`.
template <op Op, class T, class B>
constexpr bool updates() {
    using result = result_t<Op, lazy_array<T>, B>;
    if constexpr (std::is_void_v<result> || std::is_same_v<result, dynamic>) {
        return !std::is_void_v<result>;
    } else {
        return vector_traits<result>::count == vector_traits<T>::count &&
               casts_within_kind(operand_type_of<result>().id, operand_type_of<T>().id);
    }
}

}  // namespace lazy::detail
