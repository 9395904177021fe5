// `linspace` and `logspace` between operands, by NumPy's own arithmetic.
#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include <lazy_array/elementwise.hpp>
#include <lazy_array/orientation.hpp>
#include <lazy_array/spacing.hpp>

#include <lazy_array/reductions.hpp>
#include "lib/core/extents.hpp"
#include "lib/numeric/arguments.hpp"

namespace lazy::detail {
namespace {

/// The ends of a `linspace` in the inexact type that it computes in.
struct ends {
    ends(operand start, operand stop, std::int64_t count, bool endpoint)
        : type(common_type(std::array{start, stop, operand(1.0)})),
          first(as_array("linspace", std::move(start), type)),
          last(as_array("linspace", std::move(stop), type)),
          intervals(count - (endpoint ? 1 : 0)) {}

    const dtype type;
    const any_array first, last;
    const std::int64_t intervals;
};

void check_count(std::int64_t count) {
    if (count < 0) throw value_error(fmt::format("linspace: the count {} is negative", count));
}

}  // namespace

handle linspace_between(operand start, operand stop, std::int64_t count, bool endpoint, std::optional<dtype> type,
                        std::int64_t axis) {
    check_count(count);
    const dtype working = common_type(std::array{start, stop, operand(1.0)});
    const dtype wanted = type.value_or(working);
    // Between numbers, float32 values need no doubles on the device.
    if (start.weak && stop.weak && (!is_complex(working.id()) || is_complex(wanted.id()))) {
        normalize_axis("linspace", axis, 1);
        return linspace(start.value, stop.value, count, endpoint, wanted);
    }
    const ends given(std::move(start), std::move(stop), count, endpoint);
    const any_array span = given.last - given.first;
    const any_array position = with_trailing_axes(lazy::arange(count), span.ndim());
    any_array values = position.astype(working) * (given.intervals > 0 ? span / given.intervals : span) + given.first;
    if (endpoint && count > 1) values = where(position == count - 1, given.last, std::move(values));
    normalize_axis("linspace", axis, values.ndim());
    values = lazy::moveaxis(std::move(values), 0, axis);
    return astype(is_integer(wanted.id()) ? floor(std::move(values)) : std::move(values), wanted);
}

handle linspace_step(operand start, operand stop, std::int64_t count, bool endpoint) {
    check_count(count);
    const ends given(std::move(start), std::move(stop), count, endpoint);
    if (given.intervals <= 0) return as_array(std::numeric_limits<double>::quiet_NaN());
    return (given.last - given.first) / given.intervals;
}

handle logspace(operand start, operand stop, std::int64_t count, bool endpoint, operand base, std::optional<dtype> type,
                std::int64_t axis) {
    if (rank_of(base) > 0) {
        const int rank = std::max({rank_of(start), rank_of(stop), rank_of(base)});
        for (operand* each : {&start, &stop, &base}) *each = at_least(as_array(std::move(*each)), rank);
        base = expand_dims(std::move(base.array), axis);
    }
    handle exponents = linspace_between(std::move(start), std::move(stop), count, endpoint, {}, axis);
    any_array powers = combined(op::pow, std::move(base), std::move(exponents));
    return type ? std::move(powers).astype(*type) : powers;
}

handle geomspace(operand start, operand stop, std::int64_t count, bool endpoint, std::optional<dtype> type,
                 std::int64_t axis) {
    dtype working = promote_types(promote_types(own_type(start), own_type(stop)), type_id::float64);
    if (type) working = promote_types(working, *type);
    const auto has_zero = [](const operand& end) {
        return end.weak ? end.value.real() == 0 && end.value.imag() == 0 : !lazy::all(untyped(end.array)).item<bool>();
    };
    if (has_zero(start) || has_zero(stop)) throw value_error("geomspace: no constant ratio leads to 0, or from it");
    // The logarithms are taken as seen from the start's direction, and the ends are met exactly.
    const any_array given = as_array("geomspace", std::move(start), working);
    const any_array direction = sign(given);
    const any_array first = given / direction;
    const any_array last = as_array("geomspace", std::move(stop), working) / direction;
    any_array values = untyped(logspace(log10(first), log10(last), count, endpoint, 10.0, {}, 0));
    const any_array position = with_trailing_axes(lazy::arange(count), values.ndim() - 1);
    if (endpoint) values = where(position == count - 1, last, std::move(values));
    values = where(position == 0, first, std::move(values)) * direction;
    normalize_axis("geomspace", axis, values.ndim());
    return astype(moveaxis(std::move(values), 0, axis), type.value_or(working));
}

}  // namespace lazy::detail
