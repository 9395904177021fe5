// Each distribution as a formula of its parameters and of an element's variates, with the range of those parameters.
// The order in which a formula takes its variates is part of the stream that users rely on.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <limits>
#include <numbers>

#include <lazy_array/creation.hpp>

#include "lib/core/leaves.hpp"
#include "lib/core/symbols.hpp"
#include "lib/graph/deferred_work.hpp"
#include "lib/ops/conversion.hpp"
#include "lib/ops/value_checks.hpp"
#include "lib/ops/variates.hpp"

namespace lazy::detail {
namespace {

using reals::real_value;
using real_list = std::span<const real_value>;

/// The values that a parameter can have. NaN passes where the result is a float, and gives NaN.
struct parameter_range {
    double low = -std::numeric_limits<double>::infinity();
    double high = std::numeric_limits<double>::infinity();
    bool excludes_low = false;
    bool excludes_high = false;
    bool is_count = false;

    template <class Number>
    auto is_outside(const Number& x) const {
        return (excludes_low ? x <= low : x < low) || (excludes_high ? x >= high : x > high);
    }
};

constexpr parameter_range any_number;
constexpr parameter_range from_zero{.low = 0};
constexpr parameter_range over_zero{.low = 0, .excludes_low = true};
constexpr parameter_range a_chance{.low = 0, .high = 1};
constexpr parameter_range some_chance{.low = 0, .high = 1, .excludes_low = true};
/// Counts are computed as doubles.
constexpr parameter_range a_count{.low = 0, .high = 0x1p63, .is_count = true};

struct distribution_form {
    std::vector<parameter_range> ranges;
    real_value (*formula)(variates& source, real_list p);
    /// Whether parameters that are each in range do not go together, and what they should do.
    real_value (*clash)(real_list p) = nullptr;
    std::string_view rule = {};
};

real_value chisquare_of(variates& source, const real_value& freedom) { return 2 * source.gamma(0.5 * freedom); }

real_value noncentral_of(variates& source, const real_value& freedom, const real_value& shift) {
    return chisquare_of(source, freedom + 2 * source.poisson(0.5 * shift));
}

real_value over_chisquare(variates& source, const real_value& numerator, const real_value& freedom) {
    return numerator * freedom / chisquare_of(source, freedom);
}

real_value beta_of(variates& source, real_list p) {
    const real_value first = source.log_gamma(p[0]);
    return 1 / (1 + reals::exp(source.log_gamma(p[1]) - first));
}

real_value laplace_of(variates& source, real_list p) {
    const real_value u = source.uniform();
    return p[0] + p[1] * reals::copysign(reals::log(2 * reals::minimum(u, 1 - u)), u - 0.5);
}

real_value logistic_of(variates& source, real_list p) {
    const real_value u = source.uniform();
    return p[0] + p[1] * reals::log(u / (1 - u));
}

// A geometric number whose chance is random (Kemp, 1981).
real_value logseries_of(variates& source, real_list p) {
    const real_value failure = -reals::expm1(source.uniform() * reals::log1p(-p[0]));
    return 1 + reals::floor(source.exponential() / -reals::log(failure));
}

real_value student_of(variates& source, real_list p) {
    const real_value normal = source.normal();
    return normal * reals::sqrt(p[0] / chisquare_of(source, p[0]));
}

real_value triangular_of(variates& source, real_list p) {
    const real_value u = source.uniform();
    const real_value base = p[2] - p[0];
    return reals::where(u * base <= p[1] - p[0], p[0] + reals::sqrt(u * base * (p[1] - p[0])),
                        p[2] - reals::sqrt((1 - u) * base * (p[2] - p[1])));
}

// Best and Fisher, "Efficient Simulation of the von Mises Distribution", 1979, in distances from 1 so that nothing
// cancels.
real_value vonmises_of(variates& source, real_list p) {
    using std::numbers::pi;
    const real_value kappa = reals::minimum(reals::maximum(p[1], 1e-12), 1e24);
    const real_value r = 1 + reals::sqrt(1 + 4 * kappa * kappa);
    const real_value rho = 2 * kappa / (r + reals::sqrt(2 * r));
    const real_value excess = (1 - rho) * (1 - rho) / (2 * rho);
    const real_value angle = source.by_rejection([&](const real_value& u, const real_value& v) {
        const real_value half_sine = reals::sin(pi * (u - 0.5));
        const real_value half_cosine = reals::cos(pi * (u - 0.5));
        const real_value sine = half_sine * reals::sqrt(excess / (excess + 2 * half_cosine * half_cosine));
        const real_value y = kappa * (excess + 2 * sine * sine);
        return variates::proposal{2 * reals::asin(reals::minimum(reals::maximum(sine, -1), 1)),
                                  !(reals::log(y / v) + 1 < y)};
    });
    const real_value turned = p[0] + angle;
    return turned - 2 * pi * reals::round(turned * (0.5 / pi));
}

// Michael, Schucany and Haas, 1976.
real_value wald_of(variates& source, real_list p) {
    const real_value normal = source.normal();
    const real_value w = p[0] * normal * normal / (2 * p[1]);
    const real_value ratio = 1 + w + reals::sqrt(w * (2 + w));
    return p[0] * reals::where(source.uniform() * (1 + ratio) <= ratio, 1 / ratio, ratio);
}

// Devroye, "Non-Uniform Random Variate Generation", 1986, cut off at the greatest int64.
real_value zipf_of(variates& source, real_list p) {
    constexpr double log_most = 63 * std::numbers::ln2;
    const real_value power = reals::minimum(p[0], 1000) - 1;
    const real_value reach = -reals::expm1(-power * log_most);
    const real_value at_one = -reals::expm1(-power * std::numbers::ln2);
    return source.by_rejection([&](const real_value& u, const real_value& v) {
        const real_value k = reals::floor(reals::exp(-reals::log1p(-u * reach) / power));
        return variates::proposal{k, v * k * -reals::expm1(-power * reals::log1p(1 / k)) <= at_one};
    });
}

distribution_form form_of(distribution which) {
    using reals::exp, reals::log, reals::sqrt;
    using s = variates&;
    switch (which) {
        case distribution::beta: return {{over_zero, over_zero}, beta_of};
        case distribution::binomial:
            return {{a_count, a_chance}, [](s r, real_list p) { return r.binomial(p[0], p[1]); }};
        case distribution::chisquare: return {{over_zero}, [](s r, real_list p) { return chisquare_of(r, p[0]); }};
        case distribution::f:
            return {{over_zero, over_zero},
                    [](s r, real_list p) { return over_chisquare(r, chisquare_of(r, p[0]) / p[0], p[1]); }};
        case distribution::gamma:
            return {{from_zero, from_zero}, [](s r, real_list p) { return r.gamma(p[0]) * p[1]; }};
        case distribution::geometric:
            return {{some_chance},
                    [](s r, real_list p) { return 1 + reals::floor(r.exponential() / -reals::log1p(-p[0])); }};
        case distribution::gumbel:
            return {{any_number, from_zero}, [](s r, real_list p) { return p[0] - p[1] * log(r.exponential()); }};
        case distribution::hypergeometric:
            return {{a_count, a_count, a_count},
                    [](s r, real_list p) { return r.hypergeometric(p[0], p[1], p[2]); },
                    [](real_list p) { return p[0] + p[1] < p[2]; },
                    "nsample cannot be more than ngood and nbad together"};
        case distribution::laplace: return {{any_number, from_zero}, laplace_of};
        case distribution::loggamma: return {{from_zero}, [](s r, real_list p) { return r.log_gamma(p[0]); }};
        case distribution::logistic: return {{any_number, from_zero}, logistic_of};
        case distribution::lognormal:
            return {{any_number, from_zero}, [](s r, real_list p) { return exp(p[0] + p[1] * r.normal()); }};
        case distribution::logseries: return {{{.low = 0, .high = 1, .excludes_high = true}}, logseries_of};
        case distribution::negative_binomial:
            return {{over_zero, some_chance},
                    [](s r, real_list p) { return r.poisson(r.gamma(p[0]) * (1 - p[1]) / p[1]); },
                    [](real_list p) { return (1 - p[1]) / p[1] * (p[0] + 10 * sqrt(p[0])) > 9.2e18; },
                    "n is so large, or p so small, that the counts do not fit int64"};
        case distribution::noncentral_chisquare:
            return {{over_zero, from_zero}, [](s r, real_list p) { return noncentral_of(r, p[0], p[1]); }};
        case distribution::noncentral_f:
            return {{over_zero, over_zero, from_zero},
                    [](s r, real_list p) { return over_chisquare(r, noncentral_of(r, p[0], p[2]) / p[0], p[1]); }};
        case distribution::pareto:
            return {{over_zero}, [](s r, real_list p) { return reals::expm1(r.exponential() / p[0]); }};
        case distribution::poisson:
            return {{{.low = 0, .high = 9.2e18}}, [](s r, real_list p) { return r.poisson(p[0]); }};
        case distribution::power: return {{over_zero}, [](s r, real_list p) { return exp(-r.exponential() / p[0]); }};
        case distribution::rayleigh:
            return {{from_zero}, [](s r, real_list p) { return p[0] * sqrt(2 * r.exponential()); }};
        case distribution::standard_cauchy:
            return {{}, [](s r, real_list /*p*/) { return reals::tan(std::numbers::pi * (r.uniform() - 0.5)); }};
        case distribution::standard_t: return {{over_zero}, student_of};
        case distribution::triangular:
            return {{any_number, any_number, any_number},
                    triangular_of,
                    [](real_list p) { return p[0] > p[1] || p[1] > p[2] || reals::equal(p[0], p[2]); },
                    "mode must lie from left to right, which must differ"};
        case distribution::vonmises: return {{any_number, from_zero}, vonmises_of};
        case distribution::wald: return {{over_zero, over_zero}, wald_of};
        case distribution::weibull:
            return {{from_zero}, [](s r, real_list p) {
                        return reals::where(reals::equal(p[0], 0), p[0], exp(log(r.exponential()) / p[0]));
                    }};
        case distribution::zipf: break;
    }
    return {{{.low = 1, .excludes_low = true}}, zipf_of};
}

std::string_view word_at(std::string_view words, std::size_t position) {
    for (; position > 0; --position) words.remove_prefix(words.find(' ') + 1);
    return words.substr(0, words.find(' '));
}

void check_number(const distribution_info& row, std::size_t position, const parameter_range& range, scalar given) {
    const auto is_bad = [range, refuses_nan = row.gives_integers](scalar each) {
        return range.is_outside(each.real()) || (refuses_nan && std::isnan(each.real()));
    };
    if (!decide(given, is_bad)) return;
    throw value_error(fmt::format("{}: {} lies in {}{}, {}{}, and cannot be {}", row.name,
                                  word_at(row.parameters, position), range.excludes_low ? '(' : '[', range.low,
                                  range.high, range.excludes_high ? ')' : ']', given.real()));
}

}  // namespace

handle random_draw(philox_state& state, distribution which, std::vector<operand> parameters, const shape& size,
                   dtype type) {
    const distribution_info& row = distribution_table[static_cast<std::size_t>(which)];
    const distribution_form form = form_of(which);
    if (parameters.size() != form.ranges.size())
        throw type_error(
            fmt::format("{}: takes the parameters '{}', and is given {}", row.name, row.parameters, parameters.size()));
    if (row.gives_integers ? !is_integer(type.id()) : !is_floating(type.id()))
        throw type_error(
            fmt::format("{}: gives {}, not {}", row.name, row.gives_integers ? "integers" : "floats", type.name()));
    const bool counts_inside = row.gives_integers || row.name.starts_with("noncentral");
    const type_id wide = counts_inside ? type_id::float64 : register_type(type.id());

    // Numbers are checked now, and arrays by the kernel.
    std::vector<real_value> values;
    std::optional<real_value> is_bad;
    const auto note = [&](const real_value& fault) { is_bad = is_bad ? *is_bad || fault : fault; };
    shape extents = size;
    bool are_plain = true;
    for (operand& each : parameters) {
        const parameter_range& range = form.ranges[values.size()];
        const dtype given = each.weak ? each.value.id() : each.array.dtype();
        if (is_compound(given.id()) || (range.is_count && !each.weak && is_floating(given.id())))
            throw type_error(
                fmt::format("{}: {} cannot be {}", row.name, word_at(row.parameters, values.size()), given.name()));
        const bool is_number = each.weak;
        if (is_number) check_number(row, values.size(), range, each.value);
        are_plain = are_plain && is_number && symbol_of(each.value) == 0;
        real_value value = settle(operand_as(row.name, std::move(each), wide));
        if (!is_number)
            note(row.gives_integers ? range.is_outside(value) || reals::isnan(value) : range.is_outside(value));
        broadcast_into(row.name, extents, value.node->extents);
        values.push_back(range.is_count ? reals::floor(value) : value);
    }
    if (!size.empty() && extents != size) {
        throw shape_error(fmt::format("{}: the parameters broadcast to {}, and not to the size {}", row.name,
                                      to_string(extents), to_string(size)));
    }
    if (form.clash != nullptr) {
        const real_value clashes = form.clash(values);
        if (are_plain && !is_tracing_function()) {
            if (array_of(clashes.node).item<bool>()) throw value_error(fmt::format("{}: {}", row.name, form.rule));
        } else {
            note(clashes);
        }
    }
    variates source(draw_blocks(row.name, state, extents), wide);
    node_ref drawn = make_broadcast(make_cast(form.formula(source, values).node, type.id()), extents);
    return handle_of(is_bad ? checked_value(drawn, is_bad->node, value_fault::distribution_parameter) : drawn);
}

}  // namespace lazy::detail
