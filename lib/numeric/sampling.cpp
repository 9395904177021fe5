// Draws that are composed of the basic ones. The order in which each draws is part of the stream that users rely on.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include <lazy_array/assembly.hpp>
#include <lazy_array/creation.hpp>
#include <lazy_array/elementwise.hpp>
#include <lazy_array/manipulation.hpp>
#include <lazy_array/reductions.hpp>
#include <lazy_array/scan.hpp>
#include <lazy_array/searching.hpp>

#include "lib/core/extents.hpp"
#include "lib/core/symbols.hpp"
#include "lib/numeric/arguments.hpp"
#include "lib/ops/random.hpp"

namespace lazy::detail {
namespace {

/// The shape of a draw: `size`, which the parameters must broadcast to, or if that is (), theirs.
shape extents_for(std::string_view name, const shape& size, const shape& parameters) {
    check_shape(name, size, 1);
    if (size.empty()) return parameters;
    if (broadcasts_to(parameters, size)) return size;
    throw shape_error(fmt::format("{}: parameters of shape {} do not broadcast to the size {}", name,
                                  to_string(parameters), to_string(size)));
}

void check_bounds(const any_array& low, const any_array& high, dtype type, bool endpoint) {
    if (!is_whole(low.dtype().id()) || !is_whole(high.dtype().id()) || !is_whole(type.id())) {
        throw type_error(fmt::format("integers: bounds of {} and {} do not give integers of {}", low.dtype().name(),
                                     high.dtype().name(), type.name()));
    }
    const int digits = type == type_id::bool_ ? 1 : static_cast<int>(8 * type.itemsize()) - is_signed(type.id());
    const std::uint64_t most = UINT64_MAX >> (64 - digits);
    const std::int64_t least = is_signed(type.id()) ? -static_cast<std::int64_t>(most) - 1 : 0;
    const std::uint64_t limit = endpoint || most == UINT64_MAX ? most : most + 1;
    if (lazy::any((endpoint ? low > high : low >= high) || low < least || high > limit)) {
        throw value_error(fmt::format("integers: between some of the bounds there are none, or some that do not fit {}",
                                      type.name()));
    }
}

/// The number of things that an integer, or an array along an axis, offers.
std::int64_t count_of(std::string_view name, const operand& items, std::int64_t axis) {
    if (!items.weak) return length_along(name, items.array, axis);
    if (!is_whole(items.value.id()))
        throw type_error(fmt::format("{}: takes an array or an integer, not a {}", name, own_type(items).name()));
    return items.value.id() == type_id::uint64 ? INT64_MAX : items.value.integer();
}

handle random_order(philox_state& state, std::int64_t count) {
    return argsort(random_integers(state, 0, UINT64_MAX, std::max<std::int64_t>(count, 0), type_id::uint64, true), {},
                   {});
}

void check_weights(const any_array& weights, std::int64_t count, std::int64_t needed) {
    if (weights.shape() != shape{count}) {
        throw shape_error(
            fmt::format("choice: {} candidates need as many weights, not shape {}", count, to_string(weights.shape())));
    }
    if (!(lazy::all(weights >= 0 && isfinite(weights)) && lazy::count_nonzero(weights) >= needed).item<bool>()) {
        throw value_error(fmt::format(
            "choice: the weights must be finite and not negative, and {} or more of them positive", needed));
    }
    const type_id precision = mean_type(weights.dtype().id());
    const double epsilon = precision == type_id::float64 ? 0x1p-52 : precision == type_id::float32 ? 0x1p-23 : 0x1p-10;
    if (const double total = lazy::sum<double>(weights).item(); std::abs(total - 1) > std::sqrt(epsilon))
        throw value_error(
            fmt::format("choice: the probabilities add up to {}, not 1; divide them by their sum", total));
}

handle positions_with_replacement(philox_state& state, std::int64_t count, const shape& size,
                                  const std::optional<any_array>& p) {
    if (!p) return random_integers(state, 0, count, size, type_id::int64, false);
    const lazy_array<double> totals = lazy::cumsum<double>(*p);
    return lazy::searchsorted(totals / totals(-1), untyped(random_fractions(state, size, type_id::float64)),
                              side::right);
}

handle distinct_positions(philox_state& state, std::int64_t count, const shape& size,
                          const std::optional<any_array>& p) {
    if (size.elements() > count) {
        throw value_error(
            fmt::format("choice: {} candidates do not fill shape {} without replacement", count, to_string(size)));
    }
    // Sorting exponential waits by their rates is drawing one after another.
    handle order = p ? handle(lazy::argsort(untyped(random_exponential(state, 1.0, count, type_id::float64)) / *p))
                     : random_order(state, count);
    return sliced(untyped(std::move(order)), 0, slice(size.elements())).reshape(size);
}

}  // namespace

handle random_integers_between(philox_state& state, operand low, operand high, const shape& size, dtype type,
                               bool endpoint) {
    shape bounds = shape_of(low);
    broadcast_into("integers", bounds, shape_of(high));
    const shape extents = extents_for("integers", size, bounds);
    if (extents.elements() == 0) return detail::zeros(extents, type);
    const any_array first = as_array(std::move(low));
    const any_array last = as_array(std::move(high));
    check_bounds(first, last, type, endpoint);
    // Unsigned arithmetic wraps, which gives the right count for signed bounds too.
    const any_array start = first.astype(type_id::uint64);
    any_array counts = lazy::broadcast_to(last.astype(type_id::uint64) - start + endpoint, extents);
    return (start + untyped(random_offsets(state, std::move(counts)))).astype(type);
}

handle random_exponential(philox_state& state, operand scale, const shape& size, dtype type) {
    if (!is_floating(type.id())) throw type_error(fmt::format("exponential: gives floats, not {}", type.name()));
    if (is_compound(own_type(scale).id()))
        throw type_error(fmt::format("exponential: the scale is real, not {}", own_type(scale).name()));
    if (scale.weak && decide(scale.value, [](scalar mean) { return mean.real() < 0; }))
        throw value_error(fmt::format("exponential: the scale {} is negative", scale.value.real()));
    const shape extents = extents_for("exponential", size, shape_of(scale));
    const dtype wide = promote_types(type, type_id::float32);
    if (!scale.weak) scale = checked_spread(astype(std::move(scale.array), wide));
    any_array waits = -log1p(-untyped(random_fractions(state, extents, wide)));
    return combined(op::multiply, std::move(waits), std::move(scale)).astype(type);
}

handle random_permutation(philox_state& state, operand items, std::int64_t axis) {
    handle order = random_order(state, count_of("permutation", items, axis));
    return items.weak ? order : take(std::move(items.array), std::move(order), axis);
}

handle random_choice(philox_state& state, operand items, const shape& size, bool replace, std::optional<any_array> p,
                     std::int64_t axis) {
    const std::int64_t count = count_of("choice", items, axis);
    check_shape("choice", size, 1);
    if (p) check_weights(*p, count, replace ? 1 : size.elements());
    handle chosen =
        replace ? positions_with_replacement(state, count, size, p) : distinct_positions(state, count, size, p);
    return items.weak ? chosen : take(std::move(items.array), std::move(chosen), axis);
}

handle random_permuted(philox_state& state, handle array, optional_integer axis) {
    const shape extents = array.shape();
    if (axis) normalize_axis("permuted", *axis, extents.size());
    handle order = argsort(random_integers(state, 0, UINT64_MAX, extents, type_id::uint64, true), {}, {.axis = axis});
    return reshape(take_along_axis(std::move(array), std::move(order), axis), extents);
}

}  // namespace lazy::detail
