// Arithmetic on vectors of coefficients.
#include <fmt/format.h>

#include <lazy_array/assembly.hpp>
#include <lazy_array/orientation.hpp>
#include <lazy_array/polynomials.hpp>
#include <lazy_array/scan.hpp>

#include "lib/numeric/arguments.hpp"

namespace lazy::detail {
namespace {

any_array coefficients(std::string_view name, handle given) {
    if (given.ndim() <= 1) return flattened(std::move(given));
    throw shape_error(fmt::format("{}: the coefficients have one axis, not shape {}", name, to_string(given.shape())));
}

/// From the first coefficient that counts, or else from the last.
any_array from_first(const any_array& p, const any_array& counts) {
    if (p.size() == 0) return lazy::zeros(1, p.dtype());
    const any_array kept = lazy::trim_zeros(counts, trimming::front);
    return p(slice(p.size() - std::max<std::int64_t>(kept.size(), 1), none));
}

/// The powers that the coefficients go with, plus `offset`.
any_array powers_of(const any_array& p, std::int64_t offset) {
    return lazy::arange(p.size() - 1 + offset, offset - 1, -1);
}

void check_order(std::string_view name, std::int64_t order) {
    if (order < 0) throw value_error(fmt::format("{}: the order {} is negative", name, order));
}

}  // namespace

handle combine_polynomials(op operation, handle a, handle b) {
    const any_array first = coefficients("polyadd", std::move(a));
    const any_array second = coefficients("polyadd", std::move(b));
    const std::int64_t count = std::max(first.size(), second.size());
    return combined(operation, lazy::pad(first, {count - first.size(), 0}),
                    lazy::pad(second, {count - second.size(), 0}));
}

handle polymul(handle a, handle b) {
    const any_array first = coefficients("polymul", std::move(a));
    const any_array second = coefficients("polymul", std::move(b));
    return lazy::convolve(from_first(first, first), from_first(second, second));
}

std::pair<handle, handle> polydiv(handle u, handle v) {
    const any_array dividend = coefficients("polydiv", std::move(u)) + 0.0;
    const any_array divisor = coefficients("polydiv", std::move(v)) + 0.0;
    const any_array scale = 1.0 / divisor(0);
    const dtype type = (dividend(0) + scale).dtype();
    any_array rest = dividend.astype(type);
    any_array quotient = lazy::zeros(std::max<std::int64_t>(dividend.size() - divisor.size() + 1, 1), type);
    for (std::int64_t power = 0; power + divisor.size() <= dividend.size(); ++power) {
        const any_array factor = scale * rest(power);
        quotient(power) = factor;
        rest(slice(power, power + divisor.size())) -= factor * divisor;
    }
    constexpr double negligible = 1e-8;
    return {quotient, from_first(rest, !(abs(rest) <= negligible))};
}

handle polyder(handle p, std::int64_t order) {
    check_order("polyder", order);
    any_array result = coefficients("polyder", std::move(p));
    for (order = std::min(order, result.size() + 1); order > 0; --order)
        result = any_array(result * powers_of(result, 0))(slice(-1));
    return result;
}

handle polyint(handle p, std::int64_t order, std::optional<any_array> constants) {
    check_order("polyint", order);
    any_array result = coefficients("polyint", std::move(p));
    const any_array given = constants ? coefficients("polyint", std::move(*constants)) : any_array(lazy::zeros(1));
    if (given.size() != 1 && given.size() < order)
        throw value_error(
            fmt::format("polyint: {} integrations need as many constants, or one, not {}", order, given.size()));
    for (std::int64_t round = 0; round < order; ++round)
        result = lazy::append(result / powers_of(result, 1), given(given.size() == 1 ? 0 : round));
    return result;
}

handle vander(handle x, optional_integer columns, bool increasing) {
    if (x.ndim() != 1) throw shape_error(fmt::format("vander: takes a vector, not shape {}", to_string(x.shape())));
    const std::int64_t count = columns.value_or(x.size());
    if (count < 0) throw shape_error(fmt::format("vander: there cannot be {} columns", count));
    const dtype type = promote_types(x.dtype(), type_id::int64);
    const any_array factors =
        where(lazy::arange(count) == 0, 1, with_trailing_axes(untyped(astype(std::move(x), type)), 1));
    const any_array powers = lazy::cumprod(factors, 1);
    return increasing ? powers : lazy::flip(powers, 1);
}

}  // namespace lazy::detail
