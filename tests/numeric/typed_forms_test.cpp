// Each typed form gives the type that it promises, and hands its arguments on in the right order. The values are
// small enough to work out by hand; tests/python compares the implementations with NumPy on many more.
#include <complex>
#include <limits>
#include <numbers>

#include <lazy_array/lazy_array.hpp>

#include "tests/support/known_values.hpp"
#include "tests/support/tiers.hpp"

namespace {

using lazy::any_array, lazy::lazy_array, lazy::none, lazy::shape, lazy::slice, lazy::test::expect;
using std::int64_t, std::uint8_t, std::numbers::pi;
using floats = lazy_array<float>;
using doubles = lazy_array<double>;
using ints = lazy_array<int>;
using bytes = lazy_array<uint8_t>;

constexpr float not_a_number = std::numeric_limits<float>::quiet_NaN();

struct on_the_host {
    lazy::test::tier_scope tier{lazy::host_use::always};
};

}  // namespace

TEST_SUITE("typed forms") {
    TEST_CASE_FIXTURE(on_the_host, "bits") {
        expect<int>(lazy::reinterpret<int>(floats{1}), {0x3f800000});
        CHECK(reinterpret(any_array(ints{1}), lazy::type_id::uint8).shape() == shape{4});
        expect<int>(byteswap(ints{1}), {1 << 24});
        const auto [fraction, exponent] = frexp(floats{8, -3});
        expect<float>(fraction, {0.5, -0.75});
        expect<int>(exponent, {4, 2});
        expect<float>(ldexp(fraction, exponent), {8, -3});
        expect<float>(ldexp(fraction, 2), {2, -3});
        expect<float>(spacing(floats{1 << 24}), {2});
        expect<uint8_t>(bitwise_count(ints{7, -1}), {3, 1});
        expect<uint8_t>(packbits(ints{1, 0, 1}), {160});
        expect<uint8_t>(unpackbits(bytes{6}, {.count = 3, .bitorder = lazy::bit_order::little}), {0, 1, 1});
    }

    TEST_CASE_FIXTURE(on_the_host, "special functions and windows") {
        expect<double>(gammaln(ints{5}), {std::log(24.0)});
        expect<float>(expit(floats{0}), {0.5});
        expect<double>(logit(doubles{0.75}), {std::log(3.0)});
        expect<double>(erfinv(doubles{std::erf(0.5)}), {0.5});
        expect<double>(ndtr(doubles{1}), {std::erfc(-std::sqrt(0.5)) / 2});
        expect<double>(ndtri(doubles{std::erfc(-std::sqrt(0.5)) / 2}), {1});
        expect<double>(i0(doubles{1}), {1.2660658778});
        expect<float>(logsumexp(floats{{1000, 1000}}, 1), {1000 + std::log(2.0)});
        expect<double>(logsumexp(floats{0, 0}, 0, doubles{1, 2}), {std::log(3.0)});
        expect<double>(lazy::bartlett(5), {0, 0.5, 1, 0.5, 0});
        expect<double>(lazy::blackman(5), {0, 0.34, 1, 0.34, 0});
        expect<float>(lazy::hamming<float>(3), {0.08, 1, 0.08});
        expect<double>(lazy::hanning(4), {0, 0.75, 0.75, 0});
        expect<float>(lazy::kaiser<float>(3, 1), {1 / 1.2660658778, 1, 1 / 1.2660658778});
    }

    TEST_CASE_FIXTURE(on_the_host, "sets") {
        const ints a{3, 1, 2, 1};
        const floats b{5, 3, 2};
        expect<double>(union1d(a, b), {1, 2, 3, 5});
        expect<double>(intersect1d(a, b), {2, 3});
        expect<int>(setdiff1d(a, b), {1});
        expect<double>(setxor1d(a, b), {1, 5});
        const auto shared = intersection(a, b);
        expect<double>(shared.values, {2, 3});
        expect<int64_t>(shared.first_indices, {2, 0});
        expect<int64_t>(shared.second_indices, {2, 1});
        const auto rows = unique_along(ints{{2, 0}, {1, 5}, {2, 0}}, 0);
        expect<int>(rows.values, {1, 5, 2, 0});
        expect<int64_t>(rows.counts, {1, 2});
    }

    TEST_CASE_FIXTURE(on_the_host, "binning") {
        const doubles x{0, 1, 2, 3};
        expect<double>(histogram_bin_edges(x, 2), {0, 1.5, 3});
        expect<double>(histogram_bin_edges(x, lazy::bin_rule::sturges), {0, 1, 2, 3});
        expect<int64_t>(histogram(x, lazy::bin_rule::sqrt).counts, {2, 2});
        expect<double>(histogram2d(x, ints{0, 0, 0, 9}, {.bins = {2, 3}}).counts, {2, 0, 0, 1, 0, 1});
        expect<double>(histogramdd(doubles{{0, 0}, {0, 1}, {1, 1}}, {.bins = {2, 2}}).counts, {1, 1, 0, 1});
    }

    TEST_CASE_FIXTURE(on_the_host, "polynomials") {
        const ints p{1, 3, 2};
        const ints q{1, 1};
        expect<int>(polyadd(p, q), {1, 4, 3});
        expect<int>(polysub(p, q), {1, 2, 1});
        expect<int>(polymul(p, q), {1, 4, 5, 2});
        const auto [quotient, rest] = polydiv(p, ints{1, 0});
        expect<double>(quotient, {1, 3});
        expect<double>(rest, {2});
        expect<int64_t>(polyder(p), {2, 3});
        expect<double>(polyint(q, 1, ints{7}), {0.5, 1, 7});
        expect<int64_t>(vander(ints{2, 3}, 3), {4, 2, 1, 9, 3, 1});
    }

    TEST_CASE_FIXTURE(on_the_host, "functions of elements, and cases") {
        using namespace lazy::placeholders;
        const floats x{-1.5, 0, 2.25};
        expect<float>(fix(x), {-1, 0, 2});
        expect<float>(modf(x).first, {-0.5, 0, 0.25});
        expect<float>(heaviside(x, 0.5), {0, 0.5, 1});
        expect<double>(float_power(x, 2), {2.25, 0, 5.0625});
        expect<float>(logaddexp2(x, x), {-0.5, 1, 3.25});
        expect<int>(gcd(ints{12, -9}, 6), {6, 3});
        expect<int>(lcm(4, ints{6, 3}), {12, 12});
        const lazy_array<std::complex<float>> z{std::complex<float>(2, 1), std::complex<float>(1, 0)};
        expect<bool>(iscomplex(z), {1, 0});
        expect<bool>(isreal(z), {0, 1});
        expect<float>(real_if_close(z(1)).as<float>(), {1});
        expect<float>(real(sort_complex(z)), {1, 2});
        expect<bool>(array_equiv(ints{{1, 2}, {1, 2}}, floats{1, 2}), {1});
        expect<float>(piecewise(
                          x, {x<0, x> 1}, -_1, [](auto v) { return v * 2; }, 7),
                      {1.5, 7, 4.5});
    }

    TEST_CASE_FIXTURE(on_the_host, "editing, orientation and padding") {
        using lazy::index_mode, lazy::pad_mode;
        const ints a{1, 2, 3};
        expect<int>(insert(a, 1, 9), {1, 9, 2, 3});
        expect<int>(resize(a, {2, 2}), {1, 2, 3, 1});
        expect<int>(trim_zeros(ints{0, 1, 0}, lazy::trimming::front), {1, 0});
        expect<int>(compress(a != 2, a), {1, 3});
        expect<int>(choose(ints{1, 0, 5}, {a, a * 10}, index_mode::clip), {10, 2, 30});
        expect<int>(lazy::choose(ints{1, 0, 1}, {a, 7}).as<int>(), {7, 2, 7});
        expect<int>(take(a, ints{4, -5}, none, index_mode::wrap), {2, 2});
        expect<int>(lazy::block({{a, ints{4}}, {ints{5}, a}}), {1, 2, 3, 4, 5, 1, 2, 3});
        expect<double>(lazy::block({{a, floats{4}}}).as<double>(), {1, 2, 3, 4});
        expect<int>(diagflat(ints{{1}, {2}}), {1, 0, 0, 2});
        CHECK(atleast_3d(a).shape() == shape{1, 3, 1});
        CHECK(rollaxis(lazy::ones({2, 3, 4}), 2).shape() == shape{4, 2, 3});
        expect<int>(dsplit(ints{{{1, 2}, {3, 4}}}, 2).at(1), {2, 4});
        expect<int>(pad(a, 1, pad_mode::maximum), {3, 1, 2, 3, 3});
        expect<int>(pad(a, 2, pad_mode::linear_ramp, 5), {5, 3, 1, 2, 3, 4, 5});
        expect<int>(pad(a, 1, pad_mode::reflect_odd), {0, 1, 2, 3, 4});
    }

    TEST_CASE_FIXTURE(on_the_host, "statistics") {
        const floats x{4, 1, not_a_number, 2, 3};
        const ints n{4, 1, 2, 3};
        expect<double>(quantile(n, 0.5, {.method = lazy::quantile_method::higher}), {3});
        expect<double>(percentile(n, {25, 50}, {.method = lazy::quantile_method::lower}), {1, 2});
        expect<float>(nanmedian(x), {2.5});
        expect<float>(nanquantile(x, 0.25), {1.75});
        expect<float>(nanquantile(x, doubles{0, 1}), {1, 4});
        expect<float>(nanpercentile(x, {0, 50}), {1, 2.5});
        expect<float>(nancumsum(x), {4, 5, 5, 7, 10});
        expect<double>(lazy::nancumprod<double>(x, 0), {4, 4, 4, 8, 24});
        expect<double>(cov(ints{0, 3}, {.fweights = ints{2, 1}}), {3});
    }

    TEST_CASE_FIXTURE(on_the_host, "calculus and spacing") {
        expect<double>(interp(floats{5}, ints{0, 2}, floats{0, 8}, {.period = 4}), {4});
        expect<int>(correlate(ints{1, 2, 3}, ints{1, 10}), {21, 32});
        expect<double>(unwrap(doubles{0, 2 * pi + 1}), {0, 1});
        expect<double>(unwrap(ints{0, 350}, {.period = 360}), {0, -10});
        expect<int>(ediff1d(ints{1, 4}, ints{9}, ints{0}), {0, 3, 9});
        expect<double>(lazy::geomspace(1, 100, 3), {1, 10, 100});
        expect<float>(lazy::geomspace<float>(1, 8, 3, false), {1, 2, 4});
    }

    TEST_CASE_FIXTURE(on_the_host, "products") {
        const ints m{{1, 2}, {3, 4}};
        const ints v{1, 10};
        expect<int>(kron(v, ints{2, 3}), {2, 3, 20, 30});
        expect<int>(matvec(m, v), {21, 43});
        expect<int>(vecmat(v, m), {31, 42});
        expect<int>(lazy::linalg::multi_dot<int>({v, m, m}), {157, 230});
    }

    TEST_CASE_FIXTURE(on_the_host, "solvers") {
        namespace linalg = lazy::linalg;
        const auto fit = linalg::lstsq(floats{{1}, {1}}, doubles{1, 3});
        expect<double>(fit.x, {2});
        expect<double>(fit.residuals, {2});
        expect<int>(fit.rank, {1});
        expect<double>(fit.singular_values, {std::sqrt(2.0)});
        const floats scales{{2, 0}, {0, 8}};
        expect<float>(linalg::cond(scales), {4});
        expect<float>(linalg::tensorsolve(scales, floats{2, 2}), {1, 0.25});
        expect<float>(linalg::tensorinv(scales, 1), {0.5, 0, 0, 0.125});
    }

    TEST_CASE_FIXTURE(on_the_host, "positions, scatters and segments") {
        ints m{{1, 2}, {3, 4}};
        expect<int64_t>(std::get<0>(tril_indices_from(m)), {0, 1, 1});
        expect<int64_t>(std::get<1>(triu_indices_from(m, 1)), {1});
        expect<int64_t>(std::get<1>(lazy::mask_indices(2, [](auto a, auto k) { return triu(a, k); })), {0, 1, 1});
        expect<int64_t>(lazy::diag_indices(2, 3).at(2), {0, 1});
        expect<int64_t>(diag_indices_from(m).at(1), {0, 1});
        fill_diagonal(m, ints{7, 8});
        expect<int>(m, {7, 2, 3, 8});
        put_along_axis(m, ints{{1}, {0}}, 0, 1);
        expect<int>(m, {7, 0, 0, 8});
        putmask(m, m == 0, ints{1, 2, 3, 4});
        expect<int>(m, {7, 2, 3, 8});
        place(m, m > 5, ints{1, 4});
        expect<int>(m, {1, 2, 3, 4});
        ints peaks{0, 5};
        fold_at(peaks, ints{0, 0, 1}, ints{3, 2, 4}, lazy::ops::maximum);
        expect<int>(peaks, {3, 5});
        expect<int>(reduceat(m.reshape(-1), ints{0, 3}, 0), {6, 4});
    }

    TEST_CASE_FIXTURE(on_the_host, "each distribution has the mean that its parameters give it") {
        constexpr int n = 20000;
        lazy::random::generator random(1);
        // Within five standard errors.
        const auto has_mean = [](const any_array& sample, double expected) {
            const doubles x = sample.astype<double>();
            return x.size() == n && std::abs(mean(x).item() - expected) < 5 * stddev(x).item() / std::sqrt(n);
        };
        CHECK(has_mean(random.standard_exponential<float>(n), 1));
        CHECK(has_mean(random.beta(2, 6, n), 0.25));
        CHECK(has_mean(random.binomial(10, 0.3, n), 3));
        CHECK(has_mean(random.chisquare(3, n), 3));
        CHECK(has_mean(random.f(5, 10, n), 1.25));
        CHECK(has_mean(square(random.gamma(2, 3, n)), 54));
        CHECK(has_mean(random.geometric(0.25, n), 4));
        CHECK(has_mean(random.gumbel(1, 2, n), 1 + 2 * std::numbers::egamma));
        CHECK(has_mean(random.hypergeometric(5, 15, 8, n), 2));
        CHECK(has_mean(random.laplace(1, 2, n), 1));
        CHECK(has_mean(random.logistic(1, 2, n), 1));
        CHECK(has_mean(random.lognormal(1, 0.5, n), std::exp(1.125)));
        CHECK(has_mean(random.logseries(0.5, n), 1 / std::numbers::ln2));
        CHECK(has_mean(random.negative_binomial(3, 0.25, n), 9));
        CHECK(has_mean(square(random.noncentral_chisquare(3, 1, n)), 26));
        CHECK(has_mean(random.noncentral_f(5, 10, 1, n), 1.5));
        CHECK(has_mean(random.pareto(5, n), 0.25));
        CHECK(has_mean(random.poisson(4, n), 4));
        CHECK(has_mean(random.power(3, n), 0.75));
        CHECK(has_mean(random.rayleigh(2, n), std::sqrt(2 * pi)));
        CHECK(has_mean(abs(random.standard_cauchy(n)) < 1, 0.5));
        CHECK(has_mean(random.standard_gamma(2, n), 2));
        CHECK(has_mean(square(random.standard_t(10, n)), 1.25));
        CHECK(has_mean(random.triangular(0, 1, 5, n), 2));
        CHECK(has_mean(random.vonmises(0.5, 20, n), 0.5));
        CHECK(has_mean(random.wald(2, 3, n), 2));
        CHECK(has_mean(random.weibull(2, n), std::sqrt(pi) / 2));
        CHECK(has_mean(random.zipf(2, n) == 1, 6 / (pi * pi)));
        CHECK(has_mean(random.dirichlet(doubles{1, 3}, n)(slice(), 0), 0.25));
        CHECK(has_mean(random.multinomial(8, doubles{0.25, 0.75}, n)(slice(), 0), 2));
        CHECK(has_mean(random.multivariate_hypergeometric(ints{5, 15}, 8, n)(slice(), 0), 2));
        CHECK(has_mean(random.multivariate_normal(doubles{1, 2}, lazy::eye(2), n)(slice(), 1), 2));
        expect<int>(sort(random.permuted(ints{{3, 1, 2}, {6, 5, 4}}, 1)), {1, 2, 3, 4, 5, 6});
        expect<int>(random.choice(ints{{1, 2}, {3, 4}}, 1, true, doubles{0, 1}, 1), {2, 4});
    }
}
