// `linspace` and `logspace` between operands, by NumPy's own arithmetic.
#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include <lazy_array/elementwise.hpp>
#include <lazy_array/orientation.hpp>
#include <lazy_array/spacing.hpp>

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

}  // namespace lazy::detail
