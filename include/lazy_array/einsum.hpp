#pragma once

#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include <lazy_array/creation.hpp>
#include <lazy_array/detail/common_type.hpp>
#include <lazy_array/manipulation.hpp>

// Sums of products over named axes.
namespace lazy {

/// How `einsum` contracts its operands. By default, little work is one fused sum, and more goes in pairs.
struct einsum_options {
    detail::designated_only tag = {};
    /// Always contract in pairs, the one that shrinks most first. Large pairs are matrix products.
    bool optimize = false;
    /// The order to contract in, as `numpy.einsum_path` gives it: each step takes the operands at these positions, and
    /// puts their contraction last.
    std::vector<shape> path = {};
};

namespace detail {

/// `type`, if given, is the type to compute in and to return.
handle einsum(std::string_view subscripts, std::vector<handle> operands, const einsum_options& options,
              std::optional<dtype> type);
handle inner(handle a, handle b);

}  // namespace detail

/// Einstein's summation, with options first: `einsum({.optimize = true}, "ij,jk,kl", a, b, c)`. `R` chooses the type.
template <class R = void, class... T>
requires(sizeof...(T) > 0) lazy_array<detail::chosen_t<R, detail::common_t<lazy_array<T>...>>> einsum(
    const einsum_options& options, std::string_view subscripts, lazy_array<T>... operands) {
    return {detail::unchecked,
            detail::einsum(subscripts, detail::handle_list(std::move(operands)...), options, detail::named_type<R>())};
}
/// Einstein's summation: `einsum("ij,jk->ik", a, b)`.
template <class R = void, class... T>
requires(sizeof...(T) > 0) auto einsum(std::string_view subscripts, lazy_array<T>... operands) {
    return lazy::einsum<R>(einsum_options{}, subscripts, std::move(operands)...);
}
/// The same for a number of operands that is known only at run time.
template <class T>
lazy_array<T> einsum(std::string_view subscripts, std::vector<lazy_array<T>> operands,
                     const einsum_options& options = {}) {
    return {detail::unchecked, detail::einsum(subscripts, detail::moved_handles(operands), options, {})};
}

/// The sum of products over the last axis of each; with a 0-d array, the plain product.
template <class T, class U>
lazy_array<detail::common_t<lazy_array<T>, lazy_array<U>>> inner(lazy_array<T> a, lazy_array<U> b) {
    return {detail::unchecked, detail::inner(std::move(a), std::move(b))};
}

}  // namespace lazy
