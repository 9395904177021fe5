// NumPy's rules for the fractions of a quantile. lib/ops selects the elements for the linear method.
#include <fmt/format.h>

#include <algorithm>

#include <lazy_array/assembly.hpp>
#include <lazy_array/reductions.hpp>
#include <lazy_array/statistical.hpp>

#include "lib/core/extents.hpp"
#include "lib/core/numpy_class.hpp"
#include "lib/numeric/arguments.hpp"
#include "lib/numeric/ranks.hpp"

namespace lazy::detail {
namespace {

/// Reads an array in its own type, which takes no kernel.
template <class... T>
std::vector<double> values_of(const any_array& array, const std::tuple<T...>* /*types*/) {
    std::vector<double> values;
    const auto read_if_held = [&]<class Held>(Held /*unused*/) {
        if constexpr (!complex_number<Held>) {
            if (array.dtype() != id_of<Held>()) return;
            for (const Held each : array.to_vector<Held>()) values.push_back(static_cast<double>(each));
        }
    };
    (read_if_held(T{}), ...);
    return values;
}

/// Nothing is interpolated at the fractions 0 and 1, so integers keep their type and all their digits.
handle extremes_at(const any_array& values, const std::vector<double>& fractions, const reduce_options& options) {
    std::vector<handle> ends;
    for (const double each : fractions)
        ends.push_back(each == 0 ? lazy::min(values, options) : lazy::max(values, options));
    return stack(std::move(ends), 0);
}

/// A hundredth, as it is rounded in `type`.
double hundredth_of(double value, type_id type) {
    if (type == type_id::float64) return value / 100;
    const float narrow = static_cast<float>(value) / 100;
    return type == type_id::float32 ? narrow : static_cast<float>(float16(narrow));
}

bool is_plain(const quantile_options& options) { return options.method == quantile_method::linear && !options.weights; }

void check_fractions(const quantile_points& fractions) {
    if (fractions.extents.size() > 2) {
        throw shape_error(
            fmt::format("quantile: the fractions have two axes at most, not shape {}", to_string(fractions.extents)));
    }
    for (const double each : fractions.values) {
        if (!(each >= 0 && each <= 1)) throw value_error(fmt::format("quantile: {} is not between 0 and 1", each));
    }
}

}  // namespace

quantile_points points_of(operand q) {
    const dtype type = own_type(q);
    if (is_compound(type.id())) throw type_error(fmt::format("quantile: q holds real numbers, not {}", type.name()));
    if (q.weak) return {{q.value.real()}, {}, type, true};
    const any_array array = as_array(std::move(q));
    return {values_of(array, static_cast<const number_types*>(nullptr)), array.shape(), type, false};
}

quantile_points from_hundredths(quantile_points points) {
    points.type = mean_type(points.type.id());
    for (double& each : points.values) {
        if (!(each >= 0 && each <= 100))
            throw value_error(fmt::format("percentile: {} is not between 0 and 100", each));
        each = hundredth_of(each, points.type.id());
    }
    return points;
}

handle quantile_at(handle array, const quantile_points& fractions, const quantile_options& options) {
    const std::vector<double>& listed = fractions.values;
    check_fractions(fractions);
    const axis_set reduced = normalize_axes("quantile", options.axis, array.ndim());
    if (!listed.empty() && extents_in(array.shape(), reduced).elements() == 0) {
        throw also<shape_error>(
            numpy_class::index,
            fmt::format("quantile: the reduced axes of shape {} have no elements", to_string(array.shape())));
    }
    if (!is_plain(options)) return ranked_quantiles(std::move(array), fractions, options, false);
    const bool picks_ends = is_whole(fractions.type.id()) && !listed.empty();
    handle stacked = picks_ends ? extremes_at(untyped(std::move(array)), listed,
                                              {.axis = options.axis, .keepdims = options.keepdims})
                                : quantile(std::move(array), listed, false, options,
                                           fractions.weak ? std::nullopt : std::optional(fractions.type));
    shape extents = fractions.extents;
    const shape found = stacked.shape();
    extents.append(std::span(found).subspan(1));
    return reshape(std::move(stacked), extents);
}

handle nanquantile_at(handle array, const quantile_points& fractions, const quantile_options& options) {
    check_fractions(fractions);
    if (array.size() == 0)
        return reduce(reduction::nanmean, std::move(array), {.axis = options.axis, .keepdims = options.keepdims});
    if (!is_floating(array.dtype().id())) return quantile_at(std::move(array), fractions, options);
    return ranked_quantiles(std::move(array), fractions, options, true);
}

handle quantile_by_method(handle array, const std::vector<double>& fractions, bool is_single,
                          const quantile_options& options) {
    if (is_plain(options)) return quantile(std::move(array), fractions, is_single, options);
    const dtype type = mean_type(array.dtype().id());
    const quantile_points points{fractions, is_single ? shape() : shape(fractions.size()), type_id::float64, true};
    return astype(quantile_at(std::move(array), points, options), type);
}

}  // namespace lazy::detail
