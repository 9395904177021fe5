// Elementwise functions that are composed of several ops. None asks for a shape, so a pending extent stays pending.
#include <fmt/format.h>

#include <cmath>
#include <numbers>

#include <lazy_array/components.hpp>
#include <lazy_array/elementwise.hpp>
#include <lazy_array/math.hpp>

#include "lib/numeric/arguments.hpp"

namespace lazy::detail {
namespace {

/// float16 would round the factor too coarsely.
any_array scaled(any_array values, double factor) {
    if (values.dtype() != type_id::float16) return std::move(values) * factor;
    return (std::move(values).astype(type_id::float32) * factor).astype(type_id::float16);
}

any_array rounded_reals(const any_array& values, std::int64_t decimals) {
    const double scale = std::pow(10.0, std::abs(static_cast<double>(decimals)));
    return (decimals > 0 ? rint(values * scale) / scale : rint(values / scale) * scale).astype(values.dtype());
}

}  // namespace

handle rint_as_float(handle array) { return rint(as_float(std::move(array))); }

handle round_to_places(handle array, std::int64_t decimals) {
    const type_id type = array.dtype().id();
    if (type == type_id::bool_ && decimals != 0)
        throw type_error("round: bool has no decimal places; convert it with astype");
    if (type == type_id::bool_) return rint_as_float(std::move(array));
    any_array values = untyped(std::move(array));
    if (decimals == 0 || (decimals > 0 && is_integer(type))) return rint(std::move(values));
    if (!is_complex(type)) return rounded_reals(values, decimals);
    return lazy::make_complex(rounded_reals(lazy::real(values), decimals), rounded_reals(lazy::imag(values), decimals));
}

handle absolute_float(handle array) { return abs(as_real_float("fabs", std::move(array))); }

std::pair<handle, handle> divmod(operand x1, operand x2) {
    any_array quotient = combined(op::floor_divide, x1, x2);
    return {std::move(quotient), combined(op::remainder, std::move(x1), std::move(x2))};
}

handle deg2rad(handle array) { return scaled(as_real_float("deg2rad", std::move(array)), std::numbers::pi / 180); }

handle rad2deg(handle array) { return scaled(as_real_float("rad2deg", std::move(array)), 180 / std::numbers::pi); }

handle sinc(handle array) {
    const any_array angles = untyped(std::move(array)) * std::numbers::pi;
    return where(angles == 0, 1, sin(angles) / angles);
}

}  // namespace lazy::detail
