#include <fmt/format.h>

#include <algorithm>
#include <numbers>

#include <lazy_array/special.hpp>
#include <lazy_array/windows.hpp>

#include "lib/numeric/arguments.hpp"

namespace lazy::detail {
namespace {

/// The points from -1 to 1, alike on both sides. A single one is in the middle.
any_array window_places(std::int64_t count, dtype type) {
    if (!is_floating(type.id())) throw type_error(fmt::format("a window holds floats, not {}", type.name()));
    count = std::clamp<std::int64_t>(count, 0, INT64_MAX / 2);
    const dtype wide = promote_types(type, type_id::float32);
    return lazy::arange(1 - count, count, 2).astype(wide) / static_cast<double>(std::max<std::int64_t>(count - 1, 1));
}

}  // namespace

handle make_window(window kind, std::int64_t count, dtype type) {
    const any_array places = window_places(count, type);
    if (count == 1) return lazy::ones(1, type);
    const any_array angles = std::numbers::pi * places;
    switch (kind) {
        case window::bartlett: return (1 - abs(places)).astype(type);
        case window::blackman: return (0.42 + 0.5 * cos(angles) + 0.08 * cos(2 * angles)).astype(type);
        case window::hamming: return (0.54 + 0.46 * cos(angles)).astype(type);
        case window::hanning: break;
    }
    return (0.5 + 0.5 * cos(angles)).astype(type);
}

handle kaiser(std::int64_t count, double beta, dtype type) {
    const any_array places = window_places(count, type);
    return (lazy::i0(beta * sqrt(1 - places * places)) / lazy::i0(lazy::full({}, beta, places.dtype()))).astype(type);
}

}  // namespace lazy::detail
