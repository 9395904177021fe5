#include "lib/ops/variates.hpp"

#include <lazy_array/loops.hpp>

#include "lib/ops/handles.hpp"
#include "lib/ops/special_functions.hpp"

namespace lazy::detail {
namespace {

using reals::real_value;

/// Every try here succeeds one time in five or more, so only bad parameters, which are reported, come this far.
constexpr int most_tries = 400;
/// Below this mean, walking up from a count of 0 is quicker than rejection.
constexpr double least_mean_to_reject = 12;

real_value truth(bool value) { return make_literal(value, type_id::bool_); }

real_value has_tries_left(const loop_builder& loop) { return real_value(node_of(loop.counter())) < most_tries; }

/// `log(a! / b!)`, in a form whose error follows `a - b` and not `a`.
real_value log_factorial_ratio(const real_value& a, const real_value& b) {
    // Stirling's formula serves once both have taken so many steps up.
    constexpr int steps = 8;
    real_value passed_by_a = a + 1;
    real_value passed_by_b = b + 1;
    for (int step = 2; step <= steps; ++step) {
        passed_by_a = passed_by_a * (a + step);
        passed_by_b = passed_by_b * (b + step);
    }
    const real_value x = a + (steps + 1);
    const real_value y = b + (steps + 1);
    const real_value gap = a - b;
    return (x - 0.5) * reals::log1p(gap / y) + gap * (reals::log(y) - 1) +
           (reals::stirling_correction(x) - reals::stirling_correction(y)) - reals::log(passed_by_a / passed_by_b);
}

}  // namespace

random_block variates::next_block() {
    const std::uint64_t part = parts_++;
    return part == 0 ? first_ : further_block(first_, make_literal(part << 32, type_id::uint64));
}

real_value variates::try_until_accepted(const real& is_wanted,
                                        const std::function<proposal(const block_source&)>& propose) {
    const std::uint64_t part = ++parts_;
    const loop_builder loop({array_of(make_literal(0, type_)), array_of(is_wanted.node)});
    const node_ref round = make_cast(node_of(loop.counter()), type_id::uint64);
    const proposal next = propose([&](std::uint64_t which) {
        const node_ref start = make_literal(part << 32 | which << 16 | std::uint64_t{1} << 31, type_id::uint64);
        return further_block(first_, make_elementwise(op::add, {round, start}));
    });
    const real goes_on = real(node_of(loop.state()[1])) && has_tries_left(loop);
    return node_of(loop.finish(array_of(goes_on.node),
                               std::array{array_of(next.value.node), array_of((!next.is_accepted).node)})[0]);
}

real_value variates::by_rejection(const std::function<proposal(const real&, const real&)>& propose) {
    return try_until_accepted(truth(true), [&](const block_source& block) {
        const random_block bits = block(0);
        return propose(inner_fractions(bits.lower, type_), inner_fractions(bits.upper, type_));
    });
}

// Marsaglia and Tsang, "A Simple Method for Generating Gamma Variables", 2000.
real_value variates::gamma_from_one(const real& shape) {
    const real d = shape - 1.0 / 3;
    const real c = 1 / reals::sqrt(9 * d);
    return d * try_until_accepted(truth(true), [&](const block_source& block) {
               const real x = normals(block(0), type_);
               const real t = c * x;
               // A `t` below -1 gives NaN, and is refused.
               const real bound = 0.5 * x * x + d * (3 * reals::log1p(t) - t * (3 + t * (3 + t)));
               return proposal{(1 + t) * (1 + t) * (1 + t), reals::log(inner_fractions(block(1).lower, type_)) < bound};
           });
}

// A shape below 1 is raised by 1, which a power of a uniform number then makes up for.
real_value variates::gamma(const real& shape) {
    const real factor = reals::exp(-exponential() / shape);
    const real drawn = gamma_from_one(reals::where(shape < 1, shape + 1, shape));
    return reals::where(shape < 1, drawn * factor, drawn);
}

real_value variates::log_gamma(const real& shape) {
    const real excess = exponential() / shape;
    const real drawn = reals::log(gamma_from_one(reals::where(shape < 1, shape + 1, shape)));
    return reals::where(shape < 1, drawn - excess, drawn);
}

// Stadlober, "The ratio of uniforms approach for generating discrete random variates", 1990.
real_value variates::by_ratio_of_uniforms(const real& is_wanted, const counts& form) {
    constexpr double twice_root_of_two_over_e = 1.7155277699214135;
    constexpr double three_less_twice_root_of_three_over_e = 0.8989161620588988;
    const real width =
        twice_root_of_two_over_e * reals::sqrt(form.variance + 0.5) + three_less_twice_root_of_three_over_e;
    return try_until_accepted(is_wanted, [&](const block_source& block) {
        const random_block bits = block(0);
        const real u = inner_fractions(bits.lower, type_);
        const real count = reals::floor(form.mean + 0.5 + width * (inner_fractions(bits.upper, type_) - 0.5) / u);
        return proposal{count, count >= form.least && count <= form.most && 2 * reals::log(u) <= form.log_ratio(count)};
    });
}

real_value variates::by_search(const real& is_wanted, const real& chance_of_none,
                               const std::function<real(const real&)>& ratio_to_next) {
    const real level = reals::where(is_wanted, uniform(), 0);
    const loop_builder loop({array_of(make_literal(0, type_)), array_of(level.node), array_of(chance_of_none.node)});
    const real count = node_of(loop.state()[0]);
    const real left = node_of(loop.state()[1]);
    const real chance = node_of(loop.state()[2]);
    const real next_chance = chance * ratio_to_next(count);
    // Rounding may leave a little of the level when the counts run out.
    const real goes_on = left > chance && next_chance > 1e-17 && has_tries_left(loop);
    const std::array next{array_of((count + 1).node), array_of((left - chance).node), array_of(next_chance.node)};
    return node_of(loop.finish(array_of(goes_on.node), next)[0]);
}

real_value variates::poisson(const real& mean) {
    const real is_small = mean < least_mean_to_reject;
    const real searched = by_search(is_small, reals::exp(-mean), [&](const real& count) { return mean / (count + 1); });
    const real mode = reals::floor(mean);
    const auto log_ratio = [&](const real& count) {
        return (count - mode) * reals::log(mean) - log_factorial_ratio(count, mode);
    };
    return reals::where(is_small, searched,
                        by_ratio_of_uniforms(mean >= least_mean_to_reject, {mean, mean, mode, 0, 0x1p63, log_ratio}));
}

real_value variates::binomial(const real& trials, const real& chance) {
    const real rarer = reals::minimum(chance, 1 - chance);
    const real odds = rarer / (1 - rarer);
    const real mean = trials * rarer;
    const real is_small = mean < least_mean_to_reject;
    const real searched = by_search(is_small, reals::exp(trials * reals::log1p(-rarer)),
                                    [&](const real& count) { return (trials - count) / (count + 1) * odds; });
    const real mode = reals::floor((trials + 1) * rarer);
    const auto log_ratio = [&](const real& count) {
        return (count - mode) * reals::log(odds) - log_factorial_ratio(count, mode) -
               log_factorial_ratio(trials - count, trials - mode);
    };
    const counts form{mean, mean * (1 - rarer), mode, 0, trials, log_ratio};
    const real drawn = reals::where(is_small, searched, by_ratio_of_uniforms(mean >= least_mean_to_reject, form));
    return reals::where(chance > 0.5, trials - drawn, drawn);
}

real_value variates::hypergeometric(const real& good, const real& bad, const real& drawn) {
    const real total = good + bad;
    const real share = good / reals::maximum(total, 1);
    const real variance = drawn * share * (1 - share) * (total - drawn) / reals::maximum(total - 1, 1);
    const real least = reals::maximum(drawn - bad, 0);
    const real most = reals::minimum(drawn, good);
    const real mode = reals::minimum(reals::maximum(reals::floor((drawn + 1) * (good + 1) / (total + 2)), least), most);
    const auto log_ratio = [&](const real& count) {
        return -(log_factorial_ratio(count, mode) + log_factorial_ratio(good - count, good - mode) +
                 log_factorial_ratio(drawn - count, drawn - mode) +
                 log_factorial_ratio(bad - drawn + count, bad - drawn + mode));
    };
    return reals::where(least < most,
                        by_ratio_of_uniforms(least < most, {drawn * share, variance, mode, least, most, log_ratio}),
                        least);
}

}  // namespace lazy::detail
