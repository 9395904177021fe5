#pragma once

#include <cstdint>

#include <lazy_array/detail/common_type.hpp>

// The symmetric windows of `count` points that taper a signal before a transform. They take no memory.
namespace lazy {
namespace detail {

enum class window : std::uint8_t { bartlett, blackman, hamming, hanning };
handle make_window(window kind, std::int64_t count, dtype type);
handle kaiser(std::int64_t count, double beta, dtype type);

}  // namespace detail

#define LAZY_ARRAY_WINDOW(name)                                                                             \
    template <class T = double>                                                                             \
    lazy_array<T> name(detail::integer count) {                                                             \
        return {detail::unchecked, detail::make_window(detail::window::name, count.value, dtype::of<T>())}; \
    }
/// A triangle that ends at 0.
LAZY_ARRAY_WINDOW(bartlett)
/// Three cosine terms.
LAZY_ARRAY_WINDOW(blackman)
/// A raised cosine that ends at 0.08.
LAZY_ARRAY_WINDOW(hamming)
/// A raised cosine that ends at 0.
LAZY_ARRAY_WINDOW(hanning)
#undef LAZY_ARRAY_WINDOW

/// Kaiser's window, which narrows as `beta` grows.
template <class T = double>
lazy_array<T> kaiser(detail::integer count, double beta) {
    return {detail::unchecked, detail::kaiser(count.value, beta, dtype::of<T>())};
}

}  // namespace lazy
