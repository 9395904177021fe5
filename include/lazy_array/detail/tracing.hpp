#pragma once

#include <cstdint>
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
    operator double() const {
        static_assert(sizeof(T) == 0,
                      "a traced value is no C++ number: take the lambda's parameters as auto, and call exp(v) and its "
                      "kin without std::");
        return 0;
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

/// A tuple of arrays from a value, or from a tuple or pair of values.
template <class V>
auto as_arrays(const V& values) {
    if constexpr (operand_like<V>) {
        return std::tuple{as_array(values)};
    } else {
        return std::apply([](const auto&... part) { return std::tuple{as_array(part)...}; }, values);
    }
}

template <class... T>
std::vector<any_array> untyped_parts(const std::tuple<lazy_array<T>...>& parts) {
    return std::apply([](const auto&... part) { return std::vector<any_array>{any_array(part)...}; }, parts);
}

/// `parts` under the class template `As`, with the element types of `model`.
template <template <class> class As, class... T>
std::tuple<As<T>...> typed_like(const std::tuple<lazy_array<T>...>& /*model*/, std::vector<any_array> parts) {
    return [&]<std::size_t... I>(std::index_sequence<I...>) {
        return std::tuple<As<T>...>{As<T>(unchecked, std::move(parts[I]))...};
    }
    (std::index_sequence_for<T...>{});
}

/// An operator as an expression of 0-d parameters, whose leaves are numbered one after another.
struct traced_function {
    std::vector<any_array> parameters;
    any_array result;
};

/// Lives while this thread is in a user's function, which is called once to stand for every element or round.
class trace_scope {
public:
    trace_scope(const trace_scope&) = delete;
    trace_scope& operator=(const trace_scope&) = delete;

protected:
    enum class purpose : std::uint8_t { elements, function, loop };

    explicit trace_scope(purpose kind);
    ~trace_scope();
    /// How many loops this is or lies in.
    int loop_depth() const { return loop_depth_; }

private:
    friend struct trace_stack;
    trace_scope* outer_;
    purpose kind_;
    int loop_depth_;
};

/// The tracing of an operator that an algorithm calls.
class function_trace : trace_scope {
public:
    explicit function_trace(std::span<const dtype> types);
    const std::vector<any_array>& parameters() const { return parameters_; }
    /// Throws `shape_error` unless the function gives one element.
    traced_function finish(const any_array& result) const;

private:
    std::vector<any_array> parameters_;
};

/// The tracing of an operator that is applied to the elements of arrays, which broadcast.
class element_trace : trace_scope {
public:
    explicit element_trace(std::vector<any_array> arguments);
    const std::vector<any_array>& elements() const { return elements_; }
    /// The arrays of all elements' results. Throws `shape_error` unless each result is one element.
    std::vector<any_array> finish(std::span<const any_array> results) const;

private:
    friend struct trace_stack;
    std::vector<any_array> arguments_;
    std::vector<any_array> elements_;
};

/// The function applied to arrays of its parameters' types, without tracing it again.
any_array apply_traced(const traced_function& function, std::span<const any_array> arguments);
/// `result` broadcast to the shape that it and the arguments have in common.
handle broadcast_with(handle result, std::span<const handle* const> arguments);

/// Calls an operator once, with a parameter of each type. `T` may be `dynamic`.
template <class... T, class F>
traced_function trace(const F& function, std::conditional_t<true, dtype, T>... types) {
    const function_trace tracing(std::array<dtype, sizeof...(T)>{types...});
    return [&]<std::size_t... I>(std::index_sequence<I...>) {
        return tracing.finish(as_array(function(as_traced<T>(tracing.parameters()[I])...)));
    }
    (std::index_sequence_for<T...>{});
}

/// As `std::apply`, which would put ten lines of the standard library's in front of each error in a user's lambda.
template <class F, class Tuple, std::size_t... I>
auto call_with(const F& function, Tuple arguments, std::index_sequence<I...> /*positions*/) {
    return function(std::forward<std::tuple_element_t<I, Tuple>>(std::get<I>(arguments))...);
}

/// Applies an operator to arrays, element by element. An operator that gives a tuple gives a tuple of arrays.
template <class F, class... T>
auto invoke(const F& function, const lazy_array<T>&... arrays) {
    if constexpr (formula_like<F>) {
        // A formula is elementwise throughout, and the arrays in it broadcast with its arguments.
        auto result = as_array(function(arrays...));
        const std::array<const handle*, sizeof...(T)> arguments{&arrays...};
        return decltype(result)(unchecked, broadcast_with(std::move(result), arguments));
    } else {
        const std::tuple<lazy_array<T>...> arguments{arrays...};
        element_trace tracing(
            untyped_parts(arguments));  // NOLINT(misc-const-correctness): calls with effects add to it
        const auto returned =
            call_with(function, typed_like<traced>(arguments, tracing.elements()), std::index_sequence_for<T...>{});
        const auto parts = as_arrays(returned);
        auto results = typed_like<lazy_array>(parts, tracing.finish(untyped_parts(parts)));
        if constexpr (operand_like<decltype(returned)>) {
            return std::get<0>(std::move(results));
        } else {
            return results;
        }
    }
}

}  // namespace detail
}  // namespace lazy
