#pragma once

#include <cstddef>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include <lazy_array/detail/tracing.hpp>

namespace lazy {

/// The element of `zip`: two to four values side by side.
template <class... T>
struct zipped;
template <class A, class B>
struct zipped<A, B> {
    A first;
    B second;
};
template <class A, class B, class C>
struct zipped<A, B, C> {
    A first;
    B second;
    C third;
};
template <class A, class B, class C, class D>
struct zipped<A, B, C, D> {
    A first;
    B second;
    C third;
    D fourth;
};

template <class... T>
std::vector<field_info> lazy_array_fields(const zipped<T...>* /*unused*/) {
    using type = zipped<T...>;
    std::vector<field_info> fields{{"first", dtype::of<decltype(type::first)>(), offsetof(type, first)},
                                   {"second", dtype::of<decltype(type::second)>(), offsetof(type, second)}};
    if constexpr (sizeof...(T) > 2)
        fields.push_back({"third", dtype::of<decltype(type::third)>(), offsetof(type, third)});
    if constexpr (sizeof...(T) > 3)
        fields.push_back({"fourth", dtype::of<decltype(type::fourth)>(), offsetof(type, fourth)});
    return fields;
}

namespace detail {
handle zip(std::span<const any_array> parts, dtype type);
template <class... T>
std::index_sequence_for<T...> positions_in(zipped<T...>);
}  // namespace detail

/// Two to four typed arrays or host values, which broadcast, as one array of `zipped`. It moves no data.
template <detail::operand_like... A>
auto zip(A&&... parts) {
    using element = zipped<detail::element_t<A>...>;
    const any_array arrays[] = {detail::as_array(std::forward<A>(parts))...};
    return typename detail::result_class<element, std::remove_cvref_t<A>...>::type(
        detail::unchecked, detail::zip(arrays, dtype::of<element>()));
}

/// The parts of a zipped array or traced value, as a tuple: `auto [index, value] = unzip(best);`.
template <detail::array_like Z>
auto unzip(const Z& array) {
    return [&]<class... T, std::size_t... I>(zipped<T...>* /*unused*/, std::index_sequence<I...> /*unused*/) {
        return std::tuple{typename detail::result_class<T, Z>::type(
            detail::unchecked, detail::read_part(array, detail::field_step{I}))...};
    }(static_cast<typename Z::value_type*>(nullptr), decltype(detail::positions_in(typename Z::value_type{})){});
}

}  // namespace lazy
