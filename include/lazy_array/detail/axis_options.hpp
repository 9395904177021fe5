#pragma once

#include <concepts>
#include <type_traits>

#include <lazy_array/shape.hpp>

namespace lazy::detail {

/// An option struct, or just its axis.
template <class A, class Options>
concept axis_or = std::same_as<A, Options> || std::integral<A> || std::same_as<A, none_t> || std::same_as<A, axes>;

template <class Options, class A>
Options options_from(const A& given) {
    if constexpr (std::is_same_v<A, Options>) {
        return given;
    } else {
        return {.axis = given};
    }
}

}  // namespace lazy::detail
