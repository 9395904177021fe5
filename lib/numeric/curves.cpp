// Interpolation, polynomials and convolution.
#include <fmt/format.h>

#include <limits>

#include <lazy_array/assembly.hpp>
#include <lazy_array/calculus.hpp>
#include <lazy_array/components.hpp>
#include <lazy_array/creation.hpp>
#include <lazy_array/elementwise.hpp>
#include <lazy_array/orientation.hpp>
#include <lazy_array/products.hpp>
#include <lazy_array/searching.hpp>

#include "lib/core/cut_tuning.hpp"
#include "lib/numeric/arguments.hpp"
#include "lib/ops/products.hpp"

namespace lazy::detail {
namespace {

any_array as_places(operand places) {
    if (const dtype type = own_type(places); is_compound(type.id()))
        throw type_error(fmt::format("interp: the places and the knots are real numbers, not {}", type.name()));
    return as_array("interp", std::move(places), type_id::float64);
}

/// For each place, the knots on its two sides. Outside the knots these are only valid positions.
struct segments {
    segments(any_array places, any_array all_knots)
        : at(std::move(places)),
          knots(std::move(all_knots)),
          low(maximum(lazy::searchsorted(knots, at, side::right) - 1, 0)),
          high(minimum(low + 1, knots.size() - 1)) {}

    /// The line between real heights at the knots.
    any_array line_between(const any_array& heights) const {
        const any_array slope = (heights(high) - heights(low)) / (knots(high) - knots(low));
        const any_array from_low = slope * (at - knots(low)) + heights(low);
        // An infinite end makes the line NaN as seen from that end, and from both if they are equal.
        const any_array from_high = slope * (at - knots(high)) + heights(high);
        const any_array level = where(isnan(from_high) && heights(low) == heights(high), heights(low), from_high);
        return where(isnan(from_low), level, from_low);
    }

    const any_array at, knots, low, high;
};

any_array value_outside(const any_array& values, std::optional<operand> given, std::int64_t end) {
    if (!given) return values(end);
    if (rank_of(*given) > 0) {
        throw type_error(
            fmt::format("interp: left and right are single numbers, not of shape {}", to_string(shape_of(*given))));
    }
    return as_array("interp", std::move(*given), values.dtype());
}

pad_widths borders_for(convolve_mode mode, std::int64_t taps) {
    if (mode == convolve_mode::same) return {taps / 2, (taps - 1) / 2};
    return mode == convolve_mode::full ? taps - 1 : 0;
}

/// The products of the taps with each window of a signal, which zeros extend.
any_array slid_over(const any_array& signal, const any_array& taps, pad_widths::sides border) {
    const auto windows = [&](const any_array& values) {
        return lazy::sliding_window_view(lazy::pad(values, {border.before, border.after}), taps.size());
    };
    if (border.before + border.after == 0 || kind_of(taps.dtype().id()) < 2)
        return untyped(sum_of_products(windows(signal), taps, -1));
    // A tap that is not finite would make NaN of the zeros.
    const any_array is_inside = windows(lazy::ones(signal.shape(), type_id::bool_));
    return untyped(sum_of_products(where(is_inside, taps, 0), windows(signal), -1));
}

}  // namespace

handle interp(operand x, handle xp, handle fp, interp_options options) {
    any_array at = as_places(std::move(x));
    any_array knots = as_places(untyped(std::move(xp)));
    if (knots.ndim() != 1 || knots.shape() != fp.shape() || knots.size() == 0) {
        throw shape_error(fmt::format("interp: knots of shape {} and values of shape {} are no curve",
                                      to_string(knots.shape()), to_string(fp.shape())));
    }
    if (fp.dtype().id() >= type_id::vector)
        throw type_error(fmt::format("interp: the values are numbers, not {}", fp.dtype().name()));
    const dtype type = promote_types(fp.dtype(), type_id::float64);
    any_array values = untyped(astype(std::move(fp), type));
    if (options.period) {
        const double period = std::abs(*options.period);
        if (period == 0) throw value_error("interp: the period cannot be 0");
        // The knots of one period, with the last of the period before and the first of the one after.
        const auto [within, moved] = lazy::sort_by_key(knots % period, values);
        knots = lazy::concatenate({within(slice(-1, none)) - period, within, within(slice(1)) + period});
        values = lazy::pad(moved, 1, pad_mode::wrap);
        at = at % period;
        options = {};
    }
    const segments found(std::move(at), std::move(knots));
    any_array result = is_complex(type.id()) ? lazy::make_complex(found.line_between(lazy::real(values)),
                                                                  found.line_between(lazy::imag(values)))
                                             : found.line_between(values);
    result = where(found.at == found.knots(found.low), values(found.low), std::move(result));
    result = where(found.at > found.knots(-1), value_outside(values, std::move(options.right), -1), std::move(result));
    result = where(found.at < found.knots(0), value_outside(values, std::move(options.left), 0), std::move(result));
    // With one knot, NumPy gives its value at NaN.
    const any_array lost = as_array("interp", std::numeric_limits<double>::quiet_NaN(), type);
    return where(isnan(found.at), values.size() > 1 ? lost : values(0), std::move(result));
}

handle polyval(handle p, operand x) {
    if (p.ndim() == 0) throw type_error("polyval: the coefficients lie along an axis, which a 0-d array lacks");
    const dtype type = x.weak ? common_type(p.dtype(), own_type(x), true) : own_type(x);
    const any_array at = as_array("polyval", std::move(x), type);
    any_array total = zeros_like(at);
    for (handle& coefficient : unstack(std::move(p), 0))
        total = std::move(total) * at + untyped(std::move(coefficient));
    return total;
}

handle convolve(handle a, handle v, convolve_mode mode) {
    if (a.ndim() > 1 || v.ndim() > 1 || a.size() == 0 || v.size() == 0) {
        throw shape_error(fmt::format("convolve: takes two vectors that are not empty, not shapes {} and {}",
                                      to_string(a.shape()), to_string(v.shape())));
    }
    if (v.size() > a.size()) std::swap(a, v);
    const any_array signal = untyped(at_least(std::move(a), 1));
    const any_array taps = untyped(flip(at_least(std::move(v), 1), 0));
    const std::int64_t count = taps.size();
    const pad_widths::sides border = borders_for(mode, count).list[0];
    if (count <= cut_tuning.unrolled_window || mode == convolve_mode::valid) return slid_over(signal, taps, border);
    // Only the ends need padding, and the test for it, which would slow a loop over the taps.
    return lazy::concatenate({slid_over(signal(slice(count - 1)), taps, {border.before, 0}),
                              slid_over(signal, taps, {0, 0}),
                              slid_over(signal(slice(1 - count, none)), taps, {0, border.after})});
}

handle correlate(handle a, handle v, convolve_mode mode) {
    if (a.ndim() != 1 || v.ndim() != 1 || a.size() == 0 || v.size() == 0) {
        throw shape_error(fmt::format("correlate: takes two vectors that are not empty, not shapes {} and {}",
                                      to_string(a.shape()), to_string(v.shape())));
    }
    // Where `same` has no middle, the longer vector decides the side.
    if (v.size() > a.size()) return flip(convolve(flip(std::move(a), 0), conj(std::move(v)), mode), 0);
    return convolve(std::move(a), flip(conj(std::move(v)), 0), mode);
}

}  // namespace lazy::detail
