// NumPy's rules for the fractions of a quantile. lib/ops finds the elements and interpolates between them.
#include <fmt/format.h>

#include <algorithm>

#include <lazy_array/assembly.hpp>
#include <lazy_array/reductions.hpp>
#include <lazy_array/statistical.hpp>

#include "lib/core/extents.hpp"
#include "lib/core/numpy_class.hpp"
#include "lib/numeric/arguments.hpp"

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

}  // namespace

quantile_points points_of(operand q) {
    const dtype type = own_type(q);
    if (is_compound(type.id())) throw type_error(fmt::format("quantile: q holds real numbers, not {}", type.name()));
    if (q.weak) return {{q.value.real()}, {}, type, true};
    const any_array array = as_array(std::move(q));
    return {values_of(array, static_cast<const number_types*>(nullptr)), array.shape(), type, false};
}

handle quantile_at(handle array, const quantile_points& fractions, const axes& axis, bool keepdims) {
    const std::vector<double>& listed = fractions.values;
    if (fractions.extents.size() > 2) {
        throw shape_error(
            fmt::format("quantile: the fractions have two axes at most, not shape {}", to_string(fractions.extents)));
    }
    const axis_set reduced = normalize_axes("quantile", axis, array.ndim());
    if (!listed.empty() && extents_in(array.shape(), reduced).elements() == 0) {
        throw also<shape_error>(
            numpy_class::index,
            fmt::format("quantile: the reduced axes of shape {} have no elements", to_string(array.shape())));
    }
    const bool picks_ends = is_whole(fractions.type.id()) && !listed.empty() &&
                            std::ranges::all_of(listed, [](double each) { return each == 0 || each == 1; });
    handle stacked = picks_ends ? extremes_at(untyped(std::move(array)), listed, {.axis = axis, .keepdims = keepdims})
                                : quantile(std::move(array), listed, false, {.axis = axis, .keepdims = keepdims},
                                           fractions.weak ? std::nullopt : std::optional(fractions.type));
    shape extents = fractions.extents;
    const shape found = stacked.shape();
    extents.append(std::span(found).subspan(1));
    return reshape(std::move(stacked), extents);
}

handle percentile(handle array, quantile_points hundredths, const axes& axis, bool keepdims) {
    hundredths.type = mean_type(hundredths.type.id());
    for (double& each : hundredths.values) {
        if (!(each >= 0 && each <= 100))
            throw value_error(fmt::format("percentile: {} is not between 0 and 100", each));
        each = hundredth_of(each, hundredths.type.id());
    }
    return quantile_at(std::move(array), hundredths, axis, keepdims);
}

}  // namespace lazy::detail
