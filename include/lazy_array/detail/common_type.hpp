#pragma once

#include <array>
#include <optional>
#include <span>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include <lazy_array/array.hpp>

// What the templates of functions with any number of operands share: their result types, and their lists.
namespace lazy::detail {

/// NumPy's `result_type`. Promotion is not associative, so it starts from an array of the highest kind: int8 and
/// uint16 both fit float32, though the int32 that they share does not.
constexpr type_id promote_together(std::span<const operand_type> operands) {
    type_id common = type_id::bool_;
    for (const operand_type each : operands) {
        if (!each.weak && kind_of(each.id) > kind_of(common)) common = each.id;
    }
    for (const bool weak : {false, true}) {
        for (const operand_type each : operands) {
            if (each.weak == weak) common = promote(std::array{operand_type{common}, each});
        }
    }
    return common;
}

template <class... A>
constexpr auto common_of() {
    if constexpr ((std::is_same_v<element_t<A>, dynamic> || ...)) {
        return std::type_identity<dynamic>{};
    } else if constexpr ((number<element_t<A>> && ...)) {
        constexpr std::array<operand_type, sizeof...(A)> types{operand_type_of<A>()...};
        return std::type_identity<type_of<promote_together(types)>>{};
    } else {
        return std::type_identity<std::tuple_element_t<0, std::tuple<element_t<A>...>>>{};
    }
}

/// The element type that arrays and weak scalars have in common. Structs and vectors must come first.
template <class... A>
using common_t = typename decltype(common_of<A...>())::type;

/// The same, but double for integers.
template <class... A>
using common_mean_t = retyped_t<mean_type, common_t<A...>>;

/// The result of an untyped function as an array of `R`. It is converted where NumPy's type depends on a value or a
/// size, which a template cannot know.
template <class R>
lazy_array<R> result_as(handle result) {
    if constexpr (std::is_same_v<R, dynamic>) {
        return {unchecked, std::move(result)};
    } else {
        return {unchecked, astype(std::move(result), dtype::of<R>())};
    }
}

/// The type that a caller named with `R`, if they named one.
template <class R>
std::optional<dtype> named_type() {
    if constexpr (element<R>) {
        return dtype::of<R>();
    } else {
        return std::nullopt;
    }
}

/// Leaves the arrays without their values, so that a temporary list does not look like arrays that the user holds.
template <class T>
std::vector<handle> moved_handles(std::vector<lazy_array<T>>& arrays) {
    std::vector<handle> list;
    list.reserve(arrays.size());
    for (handle& each : arrays) list.push_back(std::move(each));
    return list;
}

}  // namespace lazy::detail
