// Finite differences and the trapezoidal rule, in NumPy's order of operations.
#include <fmt/format.h>

#include <lazy_array/assembly.hpp>
#include <lazy_array/calculus.hpp>
#include <lazy_array/elementwise.hpp>
#include <lazy_array/reductions.hpp>

#include <lazy_array/scan.hpp>
#include "lib/core/extents.hpp"
#include "lib/numeric/arguments.hpp"

namespace lazy::detail {
namespace {

/// The slopes at the start of the last axis, inside it, and at its end.
using slopes = std::array<any_array, 3>;

any_array between(const any_array& f, optional_integer start, optional_integer stop) {
    return f(ellipsis, slice(start, stop));
}

any_array as_inexact(any_array values) {
    return is_integer(values.dtype().id()) ? std::move(values).astype(type_id::float64) : values;
}

/// The sum of each three neighbours along the last axis, under these weights.
template <class Weight>
any_array weighted(const any_array& f, const Weight& before, const Weight& middle, const Weight& after) {
    return between(f, none, -2) * before + between(f, 1, -1) * middle + between(f, 2, none) * after;
}

template <class Step>
any_array central_slopes(const any_array& f, const Step& step) {
    return (between(f, 2, none) - between(f, none, -2)) / (2.0 * step);
}

template <class Step>
slopes with_straight_ends(const any_array& f, any_array inside, const Step& first_step, const Step& last_step) {
    return {(between(f, 1, 2) - between(f, none, 1)) / first_step, std::move(inside),
            (between(f, -1, none) - between(f, -2, -1)) / last_step};
}

/// `Step` is a host number, which adapts to the type of `f`, or a 0-d array, which does not.
template <class Step>
slopes even_slopes(const any_array& f, const Step& step, std::int64_t edge_order) {
    if (edge_order == 1) return with_straight_ends(f, central_slopes(f, step), step, step);
    return {weighted(between(f, none, 3), -1.5 / step, 2.0 / step, -0.5 / step), central_slopes(f, step),
            weighted(between(f, -3, none), 0.5 / step, -2.0 / step, 1.5 / step)};
}

/// The slopes of the parabola through each three points. `p` and `q` are the steps before and after the middle one.
slopes uneven_slopes(const any_array& f, const any_array& steps, std::int64_t edge_order) {
    const auto at_middle = [&](const any_array& p, const any_array& q) {
        return weighted(f, -q / (p * (p + q)), (q - p) / (p * q), p / (q * (p + q)));
    };
    const auto at_start = [&](const any_array& p, const any_array& q) {
        return weighted(between(f, none, 3), -(2.0 * p + q) / (p * (p + q)), (p + q) / (p * q), -p / (q * (p + q)));
    };
    const auto at_end = [&](const any_array& p, const any_array& q) {
        return weighted(between(f, -3, none), q / (p * (p + q)), -(p + q) / (p * q), (2.0 * q + p) / (q * (p + q)));
    };
    // With even steps the middle point has no weight, even if it is not finite.
    any_array inside = where(lazy::all(steps == steps(0)), central_slopes(f, steps(0)),
                             at_middle(between(steps, none, -1), between(steps, 1, none)));
    if (edge_order == 1) return with_straight_ends(f, std::move(inside), steps(0), steps(-1));
    return {at_start(steps(0), steps(1)), std::move(inside), at_end(steps(-2), steps(-1))};
}

slopes slopes_for(const any_array& f, const operand& spacing, std::int64_t edge_order) {
    const scalar step = spacing.value;
    if (spacing.weak && !is_complex(step.id())) return even_slopes(f, step.real(), edge_order);
    if (rank_of(spacing) == 0) return even_slopes(f, as_array(spacing), edge_order);
    if (shape_of(spacing) != shape{f.shape().back()}) {
        throw shape_error(fmt::format("gradient: coordinates of shape {} do not match an axis of {}",
                                      to_string(shape_of(spacing)), f.shape().back()));
    }
    return uneven_slopes(f, lazy::diff(as_inexact(as_array(spacing))), edge_order);
}

handle slope_along(const any_array& values, const operand& spacing, std::int64_t axis, std::int64_t edge_order) {
    if (values.shape()[axis] <= edge_order) {
        throw shape_error(fmt::format("gradient: axis {} of shape {} needs {} elements or more", axis,
                                      to_string(values.shape()), edge_order + 1));
    }
    std::vector<handle> parts;
    for (any_array& part : slopes_for(lazy::moveaxis(values, axis, -1), spacing, edge_order))
        parts.push_back(std::move(part).astype(values.dtype()));
    return moveaxis(concatenate(std::move(parts), -1), -1, axis);
}

}  // namespace

std::vector<handle> gradient(handle f, std::vector<operand> spacing, const axes& axis, std::int64_t edge_order) {
    const any_array values = as_inexact(untyped(std::move(f)));
    const shape along = axes_in_order("gradient", axis, values.ndim());
    if (spacing.empty()) spacing.emplace_back(1.0);
    if (spacing.size() == 1 && rank_of(spacing[0]) == 0) spacing = std::vector(along.size(), spacing[0]);
    if (spacing.size() != along.size()) {
        throw type_error(fmt::format("gradient: {} axes take one step or a spacing each, not {} spacings", along.size(),
                                     spacing.size()));
    }
    if (edge_order != 1 && edge_order != 2)
        throw value_error(fmt::format("gradient: edge_order is 1 or 2, not {}", edge_order));
    std::vector<handle> results;
    for (std::size_t i = 0; i < along.size(); ++i)
        results.push_back(slope_along(values, spacing[i], along[i], edge_order));
    return results;
}

handle trapezoid(handle y, std::optional<any_array> x, operand dx, std::int64_t axis) {
    const any_array heights = untyped(std::move(y));
    const std::size_t along = normalize_axis("trapezoid", axis, heights.ndim());
    if (x && x->ndim() == 1) {
        dx = with_trailing_axes(lazy::diff(std::move(*x)), heights.ndim() - 1 - static_cast<int>(along));
    } else if (x) {
        dx = lazy::diff(std::move(*x), 1, axis);
    }
    any_array sides = sliced(heights, along, slice(1, none)) + sliced(heights, along, slice(-1));
    return lazy::sum(combined(op::multiply, std::move(sides), std::move(dx)) / 2.0, axis);
}

handle unwrap(handle p, const unwrap_options& options) {
    if (is_compound(p.dtype().id()) || is_complex(options.period.id()))
        throw type_error(fmt::format("unwrap: takes real phases and a real period, not {}", p.dtype().name()));
    const std::size_t axis = normalize_axis("unwrap", options.axis, p.ndim());
    const any_array phases = untyped(std::move(p));
    const any_array steps = lazy::diff(phases, 1, options.axis);
    const dtype type = common_type(steps.dtype(), options.period.id(), true);
    const bool is_counted = is_whole(type.id());
    const scalar half = is_counted ? scalar(options.period.integer() / 2) : scalar(options.period.real() / 2);
    any_array nearest = (steps + half) % options.period - half;
    // A step of just half a period keeps its direction.
    if (!is_counted || options.period.integer() % 2 == 0)
        nearest = where(nearest + half == 0 && steps > 0, half, nearest);
    const any_array corrections =
        where(abs(steps) < options.discont.value_or(options.period.real() / 2), 0, nearest - steps);
    const any_array rest = sliced(phases, axis, slice(1, none)) + lazy::cumsum(corrections, options.axis);
    return concatenate(handle_list(sliced(phases, axis, slice(1)).astype(type), rest.astype(type)), options.axis);
}

handle ediff1d(handle array, std::optional<any_array> to_end, std::optional<any_array> to_begin) {
    const any_array values = flattened(std::move(array));
    std::vector<handle> parts{values(slice(1, none)) - values(slice(-1))};
    const dtype type = parts[0].dtype();
    const auto end_from = [type](const any_array& given) {
        if (type.id() < type_id::vector && !casts_within_kind(given.dtype().id(), type.id()))
            throw type_error(
                fmt::format("ediff1d: values of {} do not fit differences of {}", given.dtype().name(), type.name()));
        return flattened(given).astype(type);
    };
    if (to_begin) parts.insert(parts.begin(), end_from(*to_begin));
    if (to_end) parts.push_back(end_from(*to_end));
    return concatenate(std::move(parts), 0);
}

}  // namespace lazy::detail
