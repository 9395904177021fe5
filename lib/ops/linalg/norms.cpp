#include <fmt/format.h>

#include <bit>
#include <cmath>

#include <lazy_array/components.hpp>
#include <lazy_array/elementwise.hpp>
#include <lazy_array/linalg.hpp>

#include "lib/ops/products.hpp"

namespace lazy {

norm_order::norm_order(const char* name) : is(std::string_view(name) == "nuc" ? kind::nuclear : kind::frobenius) {
    if (is == kind::frobenius && std::string_view(name) != "fro")
        throw value_error(fmt::format("norm: the orders with a name are 'fro' and 'nuc', not '{}'", name));
}

namespace detail {
namespace {

any_array squared_magnitude(const any_array& x) {
    return is_complex(x.dtype().id()) ? square(lazy::real(x)) + square(lazy::imag(x)) : square(x);
}

/// Magnitudes are not negative, so the greatest of none is 0.
any_array extreme_of(any_array magnitudes, bool greatest, reduce_options over) {
    if (greatest) over.initial = 0;
    return greatest ? lazy::max(std::move(magnitudes), over) : lazy::min(std::move(magnitudes), over);
}

any_array power_norm(const any_array& x, double ord, const reduce_options& over) {
    if (ord == 2) return sqrt(lazy::sum(squared_magnitude(x), over));
    if (ord == 1) return lazy::sum(abs(x), over);
    if (ord == 0) return lazy::count_nonzero(x, over);
    if (std::isinf(ord)) return extreme_of(abs(x), ord > 0, over);
    return pow(lazy::sum(pow(abs(x), ord), over), 1 / ord);
}

any_array norm_of_vectors(const any_array& x, const norm_options& options) {
    if (options.ord && options.ord->is != norm_order::kind::power)
        throw value_error("norm: 'fro' and 'nuc' are for matrices, not vectors");
    return power_norm(x, options.ord.value_or(2).power, {.axis = options.axis, .keepdims = options.keepdims});
}

/// `options.axis` lists two axes.
any_array norm_of_matrices(const any_array& x, const norm_options& options) {
    const reduce_options over{.axis = options.axis, .keepdims = options.keepdims};
    const norm_order ord = options.ord.value_or("fro");
    if (ord.is == norm_order::kind::frobenius) return power_norm(x, 2, over);
    if (ord.is == norm_order::kind::nuclear || std::abs(ord.power) == 2) {
        const any_array values = linalg::svdvals(lazy::moveaxis(x, options.axis, {-2, -1}));
        const any_array result = ord.is == norm_order::kind::nuclear ? lazy::sum(values, -1)
                                                                     : extreme_of(values, ord.power > 0, {.axis = -1});
        return options.keepdims ? lazy::expand_dims(result, options.axis) : result;
    }
    if (std::abs(ord.power) != 1 && !std::isinf(ord.power)) {
        throw value_error(
            fmt::format("norm: a matrix takes ord 1, 2, inf, their negatives, 'fro' or 'nuc', not {}", ord.power));
    }
    const std::int64_t summed = options.axis.list()[std::isinf(ord.power) ? 1 : 0];
    return extreme_of(lazy::sum(abs(x), {.axis = summed, .keepdims = true}), ord.power > 0, over);
}

handle apply_norm(std::string_view name, handle array, const norm_options& options,
                  any_array (*norm_of)(const any_array&, const norm_options&)) {
    const dtype given = array.dtype();
    if (given.id() >= type_id::vector) {
        throw type_error(
            fmt::format("{}: not defined for {}; use length or from_vectors on vectors", name, given.name()));
    }
    normalize_axes(name, options.axis, array.ndim());
    const any_array x = widened({unchecked, astype(std::move(array), mean_type(given.id()))});
    return astype(norm_of(x, options), spread_type(given.id()));
}

}  // namespace

handle vector_norm(handle array, const norm_options& options) {
    return apply_norm("vector_norm", std::move(array), options, norm_of_vectors);
}

handle matrix_norm(handle array, const norm_options& options) {
    norm_options over_two = options;
    if (options.axis.all()) over_two.axis = {-2, -1};
    if (over_two.axis.list().size() != 2 || array.ndim() < 2)
        throw shape_error(fmt::format("matrix_norm: takes two axes, of shape {}", to_string(array.shape())));
    return apply_norm("matrix_norm", std::move(array), over_two, norm_of_matrices);
}

handle norm(handle array, const norm_options& options) {
    const int count = std::popcount(normalize_axes("norm", options.axis, array.ndim()));
    if (count != 1 && count != 2 && (options.ord || !options.axis.all()))
        throw shape_error(fmt::format("norm: takes one axis or two, not {}", count));
    norm_options over = options;
    if (count == 2 && options.axis.all()) over.axis = {0, 1};
    return apply_norm("norm", std::move(array), over, count == 2 ? norm_of_matrices : norm_of_vectors);
}

}  // namespace detail
}  // namespace lazy
