// Special functions as formulas over the elementwise ops. Their coefficients come from series, and are no fits.
#include "lib/ops/special_functions.hpp"

#include <fmt/format.h>

#include <limits>
#include <numbers>
#include <vector>

#include <lazy_array/special.hpp>

#include "lib/core/leaves.hpp"
#include "lib/ops/handles.hpp"
#include "lib/ops/masks.hpp"

namespace lazy::detail {
namespace reals {
namespace {

using std::numbers::pi;
constexpr double infinite = std::numeric_limits<double>::infinity();

/// The first coefficient is the constant one.
real_value power_series(const real_value& x, std::span<const double> coefficients) {
    real_value total = coefficients.back();
    for (std::size_t i = coefficients.size() - 1; i-- > 0;) total = fma(total, x, coefficients[i]);
    return total;
}

/// 1, and then each term as `ratio(k)` times the one before.
template <class Ratio>
std::vector<double> terms_by_ratio(int count, const Ratio& ratio) {
    std::vector<double> terms{1};
    for (int k = 1; k < count; ++k) terms.push_back(terms.back() * ratio(static_cast<double>(k)));
    return terms;
}

/// Riemann's zeta function less 1, for `k` from 2 on. The Euler-Maclaurin formula gives the tail of its sum.
double zeta_less_one(int k) {
    constexpr int last = 400;
    const auto term = [k](double n) {
        double power = 1;
        for (int i = 0; i < k; ++i) power *= n;
        return 1 / power;
    };
    const double s = k;
    double total =
        term(last) * (last / (s - 1) + 0.5 + s / (12.0 * last) - s * (s + 1) * (s + 2) / (720.0 * last * last * last));
    for (int n = last - 1; n >= 2; --n) total += term(n);
    return total;
}

/// `gammaln(2 + t)` for `t` within a half of 0, where the terms of its Taylor series shrink fourfold.
real_value log_gamma_near_two(const real_value& t) {
    static const std::vector<double> coefficients = [] {
        std::vector<double> list{1 - std::numbers::egamma};
        for (int k = 2; k <= 27; ++k) list.push_back((k % 2 == 0 ? 1 : -1) * zeta_less_one(k) / k);
        return list;
    }();
    return t * power_series(t, std::span(coefficients).first(t.is_double() ? coefficients.size() : 12));
}

real_value log_gamma_of_positive(const real_value& x) {
    // The recurrence leads from a small number to one near 2.
    const real_value nearest = round(x);
    const real_value t = x - nearest;
    real_value factor = where(nearest < 2, where(nearest < 1, fma(x, x, x), x), like(x, 1));
    for (int step = 2; step < 8; ++step) factor = where(nearest > step, factor * (t + step), factor);
    const real_value passed = log(factor);
    const real_value small = log_gamma_near_two(t) + where(nearest < 2, -passed, passed);
    const real_value large = fma(x - 0.5, log(x) - 1, stirling_correction(x) + 0.41893853320467274178);
    return where(x < 8.5, small, large);
}

real_value log_gamma(const real_value& x) {
    constexpr double log_pi = 1.1447298858494001741;
    const real_value size = abs(x);
    const real_value own = log_gamma_of_positive(size);
    const real_value reflected = log_pi - log(abs(sin(pi * (size - round(size))))) - log(size) - own;
    return where(isinf(x), like(x, infinite), where(x < 0, reflected, own));
}

real_value logistic(const real_value& x) { return 1 / (1 + exp(-x)); }

real_value log_odds(const real_value& p) {
    const real_value centred = 2 * p - 1;
    return where(abs(centred) < 0.5, log1p(2 * centred / (1 - centred)), log(p / (1 - p)));
}

/// The `x` from 0 on whose `erf` is `y` and whose `erfc` is `rest`. The smaller of the two has to be exact.
real_value inverse_error(const real_value& y, const real_value& rest) {
    // Winitzki's approximation is right to 0.2%. Halley's steps then work on log(erfc(x)), which is nearly straight.
    constexpr double a = 0.147;
    const real_value log_rest = log(rest);
    const real_value level = log_rest + log1p(y);
    const real_value middle = 2 / (pi * a) + 0.5 * level;
    real_value x =
        where(y < 0.01, y * (0.5 / std::numbers::inv_sqrtpi), sqrt(sqrt(middle * middle - level / a) - middle));
    for (int round = 0; round < (y.is_double() ? 2 : 1); ++round) {
        const real_value excess = log1p(where(y < 0.5, y - erf(x), erfc(x) - rest) / rest);
        const real_value slope = 2 * std::numbers::inv_sqrtpi * exp(-x * x - log_rest - excess);
        const real_value step = excess / (slope + excess * (0.5 * slope - x));
        x = where(isfinite(step), x + step, x);
    }
    return where(equal(rest, 0), like(x, infinite), x);
}

real_value error_quantile(const real_value& y) { return copysign(inverse_error(abs(y), 1 - abs(y)), y); }

real_value normal_probability(const real_value& x) { return 0.5 * erfc(x * (-0.5 * std::numbers::sqrt2)); }

real_value normal_quantile(const real_value& p) {
    const real_value centred = 2 * p - 1;
    return copysign(std::numbers::sqrt2 * inverse_error(abs(centred), 2 * minimum(p, 1 - p)), centred);
}

real_value bessel_i0(const real_value& x) {
    // From the limit on, the terms of the asymptotic series fall below the last bit before they rise again.
    const bool is_double = x.is_double();
    const real_value size = abs(x);
    const real_value near =
        power_series(size * size * 0.25, terms_by_ratio(is_double ? 36 : 17, [](double k) { return 1 / (k * k); }));
    const real_value series = power_series(
        1 / size, terms_by_ratio(is_double ? 26 : 12, [](double k) { return (2 * k - 1) * (2 * k - 1) / (8 * k); }));
    const real_value root = exp(0.5 * size);
    const real_value far = root * (series / sqrt(2 * pi * size)) * root;
    return where(size < (is_double ? 20 : 9), near, where(isinf(x), size, far));
}

}  // namespace

real_value stirling_correction(const real_value& x) {
    // The Bernoulli numbers B(2k) over 2k (2k - 1).
    static constexpr double coefficients[] = {1.0 / 12,   -1.0 / 360,      1.0 / 1260, -1.0 / 1680,
                                              1.0 / 1188, -691.0 / 360360, 1.0 / 156,  -3617.0 / 122400};
    const real_value inverse = 1 / x;
    return inverse * power_series(inverse * inverse, std::span(coefficients).first(x.is_double() ? 8 : 3));
}

}  // namespace reals

namespace {

handle of_each(std::string_view name, handle array, reals::real_value (*formula)(const reals::real_value&)) {
    const node_ref given = peek(std::move(array));
    if (is_compound(given->type.id()))
        throw type_error(fmt::format("{}: takes real numbers, not {}", name, given->type.name()));
    const type_id type = mean_type(given->type.id());
    const std::optional<masked_parts> parts = element_mask(*given);
    node_ref result =
        make_cast(formula(make_cast(parts ? parts->values : settle(given), register_type(type))).node, type);
    return handle_of(parts ? make_masked(std::move(result), parts->mask) : std::move(result));
}

}  // namespace

handle gammaln(handle array) { return of_each("gammaln", std::move(array), reals::log_gamma); }
handle expit(handle array) { return of_each("expit", std::move(array), reals::logistic); }
handle logit(handle array) { return of_each("logit", std::move(array), reals::log_odds); }
handle erfinv(handle array) { return of_each("erfinv", std::move(array), reals::error_quantile); }
handle ndtr(handle array) { return of_each("ndtr", std::move(array), reals::normal_probability); }
handle ndtri(handle array) { return of_each("ndtri", std::move(array), reals::normal_quantile); }
handle i0(handle array) { return of_each("i0", std::move(array), reals::bessel_i0); }

}  // namespace lazy::detail
