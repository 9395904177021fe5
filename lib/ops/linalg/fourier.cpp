// NumPy's transforms, as one lazy node for each axis.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include <lazy_array/assembly.hpp>
#include <lazy_array/components.hpp>
#include <lazy_array/creation.hpp>
#include <lazy_array/elementwise.hpp>
#include <lazy_array/fft.hpp>

#include "lib/core/leaves.hpp"
#include "lib/ops/conversion.hpp"
#include "lib/ops/manipulation.hpp"
#include "lib/ops/primitives.hpp"
#include "lib/primitives/table.hpp"

namespace lazy::detail {
namespace {

any_array part(const any_array& array, std::size_t axis, std::int64_t start, std::int64_t count,
               std::int64_t step = 1) {
    return array_of(slice_axis(node_of(array), axis, start, count, step));
}

/// Cut, or padded with zeros.
any_array with_extent(const any_array& array, std::size_t axis, std::int64_t extent) {
    const std::int64_t missing = extent - array.shape()[axis];
    if (missing <= 0) return missing == 0 ? array : part(array, axis, 0, extent);
    std::vector<pad_widths::sides> widths(array.ndim(), {0, 0});
    widths[axis].after = missing;
    return {unchecked, pad(array, widths, pad_mode::constant, {})};
}

/// The transforms along single axes that one call takes.
class axis_transforms {
public:
    axis_transforms(std::string_view name, type_id type, bool is_inverse, bool divides)
        : name_(name), complex_(spectrum_type(type)), is_inverse_(is_inverse), divides_(divides) {}

    any_array complex(const any_array& given, std::size_t axis, std::int64_t length) const {
        any_array array = with_extent(given.astype(complex_), axis, length);
        if (length == 1 || array.size() == 0) return array;
        if (is_supported(spec_for(array, axis, length, false))) return node_for(array, axis, length, false);
        const std::size_t last = array.ndim() - 1;
        return lazy::moveaxis(node_for(lazy::moveaxis(array, axis, last), last, length, false), last, axis);
    }

    any_array from_real(const any_array& given, std::size_t axis, std::int64_t length) const {
        const any_array array = with_extent(given.astype(real_of(complex_)), axis, length);
        if (is_supported(spec_for(array, axis, length, true))) return node_for(array, axis, length, true);
        return part(complex(array, axis, length), axis, 0, length / 2 + 1);
    }

    any_array to_real(const any_array& given, std::size_t axis, std::int64_t length) const {
        const any_array half = with_extent(given.astype(complex_), axis, length / 2 + 1);
        if (is_supported(spec_for(half, axis, length, true))) return node_for(half, axis, length, true);
        const std::int64_t mirrored = (length - 1) / 2;
        const any_array whole =
            mirrored == 0 ? half
                          : lazy::concatenate({half, lazy::conj(part(half, axis, mirrored, mirrored, -1))}, axis);
        return lazy::real(complex(whole, axis, length));
    }

private:
    transform_spec spec_for(const any_array& array, std::size_t axis, std::int64_t length, bool is_real) const {
        const shape extents = array.shape();
        return {shape(std::span(extents).first(axis)).elements(),
                length,
                shape(std::span(extents).subspan(axis + 1)).elements(),
                is_real,
                complex_ == type_id::complex128,
                is_inverse_,
                divides_};
    }

    any_array node_for(const any_array& array, std::size_t axis, std::int64_t length, bool is_real) const {
        const transform_spec spec = spec_for(array, axis, length, is_real);
        result_spec result{is_real && is_inverse_ ? real_of(complex_) : complex_, array.shape()};
        result.extents[axis] = is_real && !is_inverse_ ? length / 2 + 1 : length;
        return array_of(results_of({.name = fmt::format("{} along axis {}", name_, axis),
                                    .attributes = transform_attributes{spec},
                                    .operands = {node_of(array)},
                                    .results = {result}})[0]);
    }

    std::string_view name_;
    type_id complex_;
    bool is_inverse_, divides_;
};

struct axis_length {
    std::size_t axis;
    std::int64_t length;
};

std::vector<axis_length> lengths_for(const fourier_function& function, const shape& extents,
                                     const fft::nd_options& options) {
    shape chosen = options.axes.list();
    if (options.axes.all()) {
        const std::size_t count = function.rank > 0   ? function.rank
                                  : options.s.empty() ? extents.size()
                                                      : options.s.size();
        for (std::int64_t axis = -static_cast<std::int64_t>(count); axis < 0; ++axis) chosen.push_back(axis);
    }
    if (!options.s.empty() && options.s.size() != chosen.size()) {
        throw shape_error(
            fmt::format("{}: lengths {} do not match axes {}", function.name, to_string(options.s), to_string(chosen)));
    }
    if (chosen.empty() && function.real != real_side::neither)
        throw shape_error(fmt::format("{}: there is no axis to transform", function.name));
    std::vector<axis_length> lengths;
    for (std::size_t i = 0; i < chosen.size(); ++i) {
        const std::size_t axis = normalize_axis(function.name, chosen[i], extents.size());
        const bool is_half = function.real == real_side::output && i + 1 == chosen.size();
        std::int64_t length = options.s.empty() ? (is_half ? 2 * (extents[axis] - 1) : extents[axis]) : options.s[i];
        if (length == -1 && function.rank != 1) length = extents[axis];
        if (length < 1)
            throw value_error(fmt::format("{}: a transform has 1 point or more, not {}", function.name, length));
        lengths.push_back({axis, length});
    }
    return lengths;
}

any_array transformed(any_array array, const axis_transforms& along, real_side real, std::vector<axis_length> lengths) {
    const axis_length last = lengths.back();
    if (real != real_side::neither) lengths.pop_back();
    if (real == real_side::input) array = along.from_real(array, last.axis, last.length);
    // NumPy's order, which shows when an axis is repeated with another length.
    if (real != real_side::output) std::ranges::reverse(lengths);
    for (const auto [axis, length] : lengths) array = along.complex(array, axis, length);
    return real == real_side::output ? along.to_real(array, last.axis, last.length) : array;
}

}  // namespace

handle fourier(const fourier_function& function, handle array, const fft::nd_options& options) {
    any_array values(unchecked, std::move(array));
    const type_id type = values.dtype().id();
    if (type >= type_id::vector || (is_complex(type) && function.real == real_side::input))
        throw type_error(fmt::format("{}: not defined for {}", function.name, values.dtype().name()));
    const std::vector<axis_length> lengths = lengths_for(function, values.shape(), options);
    require_lowering(function.name, transform_attributes{});
    if (lengths.empty()) return std::move(values).astype(spectrum_type(type));

    // `hfft` and its inverse are the real transforms of the other direction, with the complex side conjugated.
    const bool runs_inverse =
        function.real == real_side::neither ? function.is_inverse : function.real == real_side::output;
    const bool conjugates = runs_inverse != function.is_inverse;
    const bool divides =
        options.norm == (function.is_inverse ? fft::normalization::backward : fft::normalization::forward);
    if (conjugates) values = lazy::conj(std::move(values));
    const axis_transforms along(function.name, type, runs_inverse, divides && runs_inverse);
    any_array result = transformed(std::move(values), along, function.real, lengths);
    if (conjugates) result = lazy::conj(std::move(result));

    double points = 1;
    for (const axis_length& each : lengths) points *= static_cast<double>(each.length);
    if (options.norm == fft::normalization::ortho) return std::move(result) * (1 / std::sqrt(points));
    return divides && !runs_inverse ? std::move(result) * (1 / points) : result;
}

handle fourier(const fourier_function& function, handle array, const fft::options& options) {
    return fourier(
        function, std::move(array),
        fft::nd_options{.s = options.n ? shape(*options.n) : shape(), .axes = options.axis, .norm = options.norm});
}

handle frequencies(std::int64_t n, double spacing, bool is_real, dtype type) {
    const std::string_view name = is_real ? "rfftfreq" : "fftfreq";
    if (n < 1 || spacing == 0)
        throw value_error(fmt::format("{}: there are no frequencies for {} points spaced {} apart", name, n, spacing));
    if (!is_floating(type.id())) throw type_error(fmt::format("{}: not defined for {}", name, type.name()));
    const any_array position = lazy::arange(is_real ? n / 2 + 1 : n);
    const any_array cycles = is_real ? position : where(position <= (n - 1) / 2, position, position - n);
    return astype(cycles.astype(register_type(type.id())) * (1 / (static_cast<double>(n) * spacing)), type);
}

handle shift_frequencies(handle array, const axes& axis, bool is_inverse) {
    const shape extents = array.shape();
    shape chosen = axis.list();
    for (std::size_t i = 0; axis.all() && i < extents.size(); ++i) chosen.push_back(static_cast<std::int64_t>(i));
    shape shifts;
    for (const std::int64_t each : chosen) {
        const std::int64_t half =
            extents[normalize_axis(is_inverse ? "ifftshift" : "fftshift", each, extents.size())] / 2;
        shifts.push_back(is_inverse ? -half : half);
    }
    return roll(std::move(array), shifts, chosen);
}

}  // namespace lazy::detail
