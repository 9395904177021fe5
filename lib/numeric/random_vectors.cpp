// Distributions of vectors, composed of draws of single numbers.
#include <fmt/format.h>

#include <bit>

#include <lazy_array/assembly.hpp>
#include <lazy_array/cases.hpp>
#include <lazy_array/linalg.hpp>
#include <lazy_array/random.hpp>

#include "lib/numeric/arguments.hpp"

namespace lazy::detail {
namespace {

shape with_last_axis(shape extents, std::int64_t last) {
    extents.push_back(last);
    return extents;
}

any_array real_parameters(std::string_view name, handle given, bool takes_stack) {
    if (is_compound(given.dtype().id()))
        throw type_error(fmt::format("{}: takes real numbers, not {}", name, given.dtype().name()));
    if (given.ndim() == 1 || (takes_stack && given.ndim() > 1))
        return untyped(astype(std::move(given), type_id::float64));
    throw shape_error(fmt::format("{}: takes a vector of parameters, not shape {}", name, to_string(given.shape())));
}

/// Deals `totals` out among the weights of the last axis by halving, so that k outcomes take log2(k) draws.
/// `draw_left(totals, left, right)` gives how many go to the left of two neighbouring weights.
template <class DrawLeft>
handle dealt_out(any_array totals, const any_array& weights, const DrawLeft& draw_left) {
    shape batch = weights.shape();
    const std::int64_t count = batch.back();
    batch.pop_back();
    const auto width = static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(count)));
    std::vector<pad_widths::sides> filling(batch.size() + 1, {0, 0});
    filling.back().after = width - count;
    const any_array padded = lazy::pad(weights, filling);
    const shape draws = totals.shape();
    totals = with_trailing_axes(std::move(totals), 1);
    for (std::int64_t groups = 2; groups <= width; groups *= 2) {
        const any_array sums =
            lazy::sum(padded.reshape(with_last_axis(with_last_axis(batch, groups), width / groups)), -1);
        const any_array left = draw_left(totals, sums(ellipsis, slice(0, none, 2)), sums(ellipsis, slice(1, none, 2)));
        // Both halves read it.
        lazy::eval(left);
        totals = lazy::stack({any_array(left), totals - left}, -1).reshape(with_last_axis(draws, groups));
    }
    return totals(ellipsis, slice(count));
}

any_array counts_to_deal(std::string_view name, operand given, const shape& size, const shape& batch) {
    if (!given.weak) require_integers(name, own_type(given));
    const any_array counts = as_array(name, std::move(given), type_id::int64);
    if (lazy::any(counts < 0)) throw value_error(fmt::format("{}: the number to draw is negative", name));
    const shape common = broadcast_shapes(counts.shape(), batch);
    return lazy::broadcast_to(lazy::broadcast_to(counts, common), size.empty() ? common : size);
}

}  // namespace

handle random_dirichlet(philox_state& state, handle alpha, const shape& size) {
    const any_array shapes = real_parameters("dirichlet", std::move(alpha), false);
    if (lazy::any(shapes < 0)) throw value_error("dirichlet: alpha cannot be negative");
    const shape extents = with_last_axis(size, shapes.size());
    if (extents.elements() == 0) return lazy::zeros(extents);
    const any_array logs = untyped(random_draw(state, distribution::loggamma, {shapes}, extents, type_id::float64));
    const reduce_options over{.axis = -1, .keepdims = true};
    const any_array shares = exp(logs - lazy::max(logs, over));
    return where(shapes == 0, 0, shares / lazy::sum(shares, over));
}

handle random_multinomial(philox_state& state, operand trials, handle probabilities, const shape& size) {
    const any_array given = real_parameters("multinomial", std::move(probabilities), true);
    shape batch = given.shape();
    if (batch.back() == 0) throw shape_error("multinomial: takes one outcome or more");
    batch.pop_back();
    const any_array others = given(ellipsis, slice(-1));
    const any_array rest = 1 - lazy::sum(others, {.axis = -1, .keepdims = true});
    constexpr double slack = 1e-12;
    if (!lazy::all(given >= 0 && given <= 1) || lazy::any(rest < -slack))
        throw value_error("multinomial: the probabilities lie from 0 to 1, and all but the last add up to 1 at most");
    const auto draw_left = [&](const any_array& totals, const any_array& left, const any_array& right) {
        return untyped(random_draw(state, distribution::binomial, {totals, where(left > 0, left / (left + right), 0)},
                                   {}, type_id::int64));
    };
    return dealt_out(counts_to_deal("multinomial", std::move(trials), size, batch),
                     lazy::concatenate({any_array(others), maximum(rest, 0)}, -1), draw_left);
}

handle random_multivariate_hypergeometric(philox_state& state, handle colors, operand drawn, const shape& size) {
    constexpr std::string_view name = "multivariate_hypergeometric";
    if (colors.ndim() != 1 || (colors.size() > 0 && !is_integer(colors.dtype().id())))
        throw value_error(fmt::format("{}: the colors are a vector of integers", name));
    const any_array items = untyped(astype(std::move(colors), type_id::int64));
    const any_array totals = counts_to_deal(name, std::move(drawn), size, {});
    if (lazy::any(items < 0) || lazy::any(totals > lazy::sum(items)))
        throw value_error(fmt::format("{}: the colors cannot be negative, or fewer together than nsample", name));
    return dealt_out(totals, items, [&](const any_array& counts, const any_array& left, const any_array& right) {
        return untyped(random_draw(state, distribution::hypergeometric, {left, right, counts}, {}, type_id::int64));
    });
}

handle random_multivariate_normal(philox_state& state, handle mean, handle covariance, const shape& size,
                                  std::optional<double> tolerance) {
    constexpr std::string_view name = "multivariate_normal";
    const any_array centre = real_parameters(name, std::move(mean), false);
    if (covariance.shape() != shape{centre.size(), centre.size()}) {
        throw shape_error(fmt::format("{}: a covariance of shape {} does not go with a mean of shape {}", name,
                                      to_string(covariance.shape()), to_string(centre.shape())));
    }
    const any_array matrix = real_parameters(name, std::move(covariance), true);
    const auto [variances, directions] = linalg::eigh(matrix);
    const any_array factor = directions * sqrt(abs(variances));
    if (tolerance &&
        !lazy::allclose(lazy::matmul(factor, factor.transpose()), matrix, {.rtol = *tolerance, .atol = *tolerance}))
        throw linalg_error(fmt::format("{}: the covariance is not symmetric and positive semidefinite", name));
    const any_array normals =
        untyped(random_standard_normal(state, with_last_axis(size, centre.size()), type_id::float64));
    return centre + lazy::matmul(normals, factor.transpose());
}

}  // namespace lazy::detail
