#pragma once

#include <span>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include <lazy_array/creation.hpp>
#include <lazy_array/elementwise.hpp>

namespace lazy {

/// One element inside a user's operator. It takes every elementwise function, and records what is done with it.
template <class T>
class traced : public lazy_array<T> {
public:
    traced(lazy_array<T> value) : lazy_array<T>(std::move(value)) {}
    traced(detail::unchecked_t tag, detail::handle&& value) noexcept : lazy_array<T>(tag, std::move(value)) {}

    template <class U>
    traced<U> astype() const {
        return lazy_array<T>::template astype<U>();
    }
    /// A field: `p[&particle::mass]`, `p["mass"]`.
    template <class Field>
    auto operator[](const Field& field) const {
        return lazy::traced(static_cast<const lazy_array<T>&>(*this)[field]);
    }

    explicit operator bool() const {
        static_assert(sizeof(T) == 0,
                      "a traced value is not known on the host, so it cannot steer a C++ if, ?: or loop; "
                      "use lazy::where(condition, a, b), lazy::for_loop or lazy::while_loop");
        return false;
    }
};

namespace detail {

template <class A>
inline constexpr bool is_traced = false;
template <class T>
inline constexpr bool is_traced<traced<T>> = true;

template <class R, class... A>
requires(is_traced<A> || ...) struct result_class<R, A...> {
    using type = traced<R>;
};

/// A host value as a 0-d array; an array as it is.
template <operand_like V>
lazy_array<element_t<V>> as_array(V&& value) {
    if constexpr (array_like<V>) {
        return std::forward<V>(value);
    } else {
        return lazy::full({}, value);
    }
}

template <class T>
traced<T> as_traced(handle value) {
    return {unchecked, std::move(value)};
}

/// An operator as an expression of 0-d parameters, whose leaves are numbered one after another.
struct traced_function {
    std::vector<any_array> parameters;
    any_array result;
};

std::vector<any_array> make_parameters(std::span<const dtype> types);
/// Throws `shape_error` unless the function gives one element.
traced_function finish_trace(std::vector<any_array> parameters, any_array result);
/// The function applied to arrays of its parameters' types, without tracing it again.
any_array apply_traced(const traced_function& function, std::span<const any_array> arguments);
/// `result` broadcast to the shape that it and the arguments have in common.
handle broadcast_with(handle result, std::span<const handle* const> arguments);

/// Calls an operator once, with a parameter of each type. `T` may be `dynamic`.
template <class... T, class F>
traced_function trace(const F& function, std::conditional_t<true, dtype, T>... types) {
    std::vector<any_array> parameters = make_parameters(std::array<dtype, sizeof...(T)>{types...});
    any_array result = [&]<std::size_t... I>(std::index_sequence<I...>) {
        return as_array(function(as_traced<T>(parameters[I])...));
    }
    (std::index_sequence_for<T...>{});
    return finish_trace(std::move(parameters), std::move(result));
}

/// Applies an operator to arrays, element by element.
template <class F, class... T>
auto invoke(const F& function, const lazy_array<T>&... arrays) {
    auto result = as_array(function(traced<T>(arrays)...));
    const std::array<const handle*, sizeof...(T)> arguments{&arrays...};
    return decltype(result)(unchecked, broadcast_with(std::move(result), arguments));
}

}  // namespace detail
}  // namespace lazy
