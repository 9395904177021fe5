#include <cmath>
#include <complex>
#include <limits>
#include <numbers>
#include <random>
#include <vector>

#include <fmt/format.h>

#include "tests/support/harness.hpp"
#include "tests/support/reference.hpp"

namespace {

using lazy::lazy_array;
using wide = std::complex<long double>;
using cfloat = std::complex<float>;
using cdouble = std::complex<double>;
using namespace std::complex_literals;

constexpr double inf = std::numeric_limits<double>::infinity();
constexpr double nan_value = std::numeric_limits<double>::quiet_NaN();

/// Every pair of some special and extreme numbers, then ordinary ones, some of them near the unit circle.
template <class T>
std::vector<std::complex<T>> arguments() {
    using limits = std::numeric_limits<T>;
    const T overflows_exp = std::log(limits::max()) + T(0.25);
    std::vector<T> parts{limits::quiet_NaN()};
    for (const T size : {T(0), limits::denorm_min() * 4, limits::min(), T(1e-9), T(0.5), T(1), T(2), T(30),
                         overflows_exp, T(1e9), T(1e25), limits::max(), limits::infinity()}) {
        parts.insert(parts.end(), {size, -size});
    }
    std::vector<std::complex<T>> values;
    for (const T x : parts) {
        for (const T y : parts) values.emplace_back(x, y);
    }
    std::mt19937 engine(1);
    std::uniform_real_distribution<T> uniform(-4, 4);
    for (int i = 0; i < 500; ++i) {
        values.push_back({uniform(engine), uniform(engine)});
        values.push_back(std::polar(1 + uniform(engine) / 1000, uniform(engine)));
    }
    return values;
}

/// Each part is right to some epsilons of itself, or with `scale`, of that. Zeros have the right sign, unless the
/// argument is not finite, where C leaves many signs open.
template <class T>
bool agrees(T actual, long double exact, long double scale, bool signs_count) {
    using limits = std::numeric_limits<T>;
    const auto expected = static_cast<T>(exact);
    if (std::isnan(expected)) return std::isnan(actual);
    if (!signs_count && (expected == 0 || std::isinf(expected))) return std::abs(actual) == std::abs(expected);
    if (exact == 0 && scale == 0) return actual == 0 && std::signbit(actual) == std::signbit(expected);
    return actual == expected || std::abs(actual - exact) <=
                                     8 * (std::max(std::abs(exact), scale) * limits::epsilon() + limits::denorm_min());
}

template <class T>
struct function_case {
    const char* name;
    lazy_array<std::complex<T>> result;
    wide (*reference)(wide);
};

template <class T>
void check_functions() {
    const std::vector<std::complex<T>> values = arguments<T>();
    const auto z = lazy::from_host(values);
#define CASE(name)                                          \
    function_case<T> {                                      \
#name, name(z), [](wide x) { return std::name(x); } \
    }
    const std::vector cases{CASE(sqrt), CASE(exp),  CASE(log),   CASE(sin),   CASE(cos),
                            CASE(tan),  CASE(sinh), CASE(cosh),  CASE(tanh),  CASE(asin),
                            CASE(acos), CASE(atan), CASE(asinh), CASE(acosh), CASE(atanh)};
#undef CASE
    std::vector<lazy_array<std::complex<T>>> results;
    results.reserve(cases.size());
    for (const auto& each : cases) results.push_back(each.result);
    lazy::eval(results);
    for (const auto& [name, result, reference] : cases) {
        const std::vector<std::complex<T>> actual = result.to_vector();
        int wrong = 0;
        for (std::size_t i = 0; i < values.size() && wrong < 5; ++i) {
            const wide expected = reference(values[i]);
            const bool is_finite = std::isfinite(values[i].real()) && std::isfinite(values[i].imag());
            const bool has_nan = std::isnan(values[i].real()) || std::isnan(values[i].imag());
            const bool signs_count = is_finite || (!has_nan && name[0] == 'a');
            if (agrees(actual[i].real(), expected.real(), 0, signs_count) &&
                agrees(actual[i].imag(), expected.imag(), 0, signs_count)) {
                continue;
            }
            ++wrong;
            FAIL_CHECK(fmt::format("{}({}, {}) is ({}, {}), not ({}, {})", name, values[i].real(), values[i].imag(),
                                   actual[i].real(), actual[i].imag(), expected.real(), expected.imag()));
        }
        CHECK(wrong == 0);
    }
}

template <class T>
bool is_near(std::complex<T> actual, wide expected) {
    return agrees(actual.real(), expected.real(), std::abs(expected), true) &&
           agrees(actual.imag(), expected.imag(), std::abs(expected), true);
}

}  // namespace

TEST_SUITE("complex") {
    TEST_CASE("complex64 functions agree with the C library, part by part") { check_functions<float>(); }
    TEST_CASE("complex128 functions agree with the C library, part by part") { check_functions<double>(); }

    TEST_CASE("arithmetic and the functions that C lacks") {
        const std::vector<cfloat> a{{1, 2}, {-3, 0.5}, {0.25, -0.125}, {-0.5, -2}, {2.5, 1.5}};
        const std::vector<cfloat> b{{2, -1}, {0.5, 1}, {-1, 0}, {0, 1.5}, {1, 1}};
        const auto z = lazy::from_host(a);
        const auto w = lazy::from_host(b);
        const std::vector results{z + w,
                                  z - w,
                                  z * w,
                                  z / w,
                                  pow(z, w),
                                  -z,
                                  square(z),
                                  reciprocal(z),
                                  sign(z),
                                  exp2(z),
                                  expm1(z),
                                  log1p(z),
                                  log2(z),
                                  log10(z),
                                  conj(z),
                                  round(z),
                                  pow(z, 3),
                                  z * 2.0 + 1i,
                                  where(real(z) > 0, z, w)};
        lazy::eval(results);
        for (std::size_t i = 0; i < a.size(); ++i) {
            const wide x = a[i];
            const wide y = b[i];
            const long double ln2 = std::numbers::ln2_v<long double>;
            const std::vector<wide> expected{x + y,
                                             x - y,
                                             x * y,
                                             x / y,
                                             std::pow(x, y),
                                             -x,
                                             x * x,
                                             1.0L / x,
                                             x / std::abs(x),
                                             std::exp(x * ln2),
                                             std::exp(x) - 1.0L,
                                             std::log(x + 1.0L),
                                             std::log(x) / ln2,
                                             std::log10(x),
                                             std::conj(x),
                                             {std::rint(x.real()), std::rint(x.imag())},
                                             x * x * x,
                                             x * 2.0L + 1il,
                                             x.real() > 0 ? x : y};
            for (std::size_t k = 0; k < results.size(); ++k) {
                CAPTURE(i);
                CAPTURE(k);
                CHECK(is_near(results[k].to_vector()[i], expected[k]));
            }
        }
    }

    TEST_CASE("nothing overflows, underflows or cancels needlessly") {
        const lazy_array<cdouble> z{cdouble(1.5e308, 1.5e308), cdouble(3e-320, 4e-320), cdouble(1e-20, 1e-20),
                                    cdouble(-0.0, 0)};
        const std::vector results{z / z, sign(z), expm1(z), log1p(z), 1 / z, pow(z, z)};
        lazy::eval(results);
        CHECK(results[0].to_vector()[0] == 1.0);
        CHECK(results[0].to_vector()[1] == 1.0);
        CHECK(is_near(results[1].to_vector()[0], wide(1, 1) / std::sqrt(2.0L)));
        CHECK(results[1].to_vector()[3] == 0.0);
        CHECK(is_near(results[2].to_vector()[2], wide(1e-20, 1e-20)));
        CHECK(!std::signbit(results[2].to_vector()[3].real()));
        CHECK(is_near(results[3].to_vector()[2], wide(1e-20, 1e-20)));
        CHECK(std::abs(results[4].to_vector()[3].real()) == inf);
        CHECK(results[5].to_vector()[3] == 1.0);
    }

    TEST_CASE("parts, tests and comparisons") {
        const lazy_array<double> x{3, inf, nan_value, -1};
        const lazy_array<double> y{4, nan_value, 1, -0.0};
        const lazy_array<cdouble> z = make_complex(x, y);
        const auto modulus = abs(z);
        const auto direction = angle(z);
        const std::vector tests{isnan(z), isinf(z), isfinite(z), z == cdouble(3, 4), z != z};
        lazy::eval(modulus, direction, tests[0], tests[1], tests[2], tests[3], tests[4]);
        CHECK(modulus.to_vector()[0] == 5);
        CHECK(modulus.to_vector()[1] == inf);
        CHECK(direction.to_vector()[3] == doctest::Approx(-std::numbers::pi));
        CHECK(tests[0].to_vector() == std::vector{false, true, true, false});
        CHECK(tests[1].to_vector() == std::vector{false, true, false, false});
        CHECK(tests[2].to_vector() == std::vector{true, false, false, true});
        CHECK(tests[3].to_vector() == std::vector{true, false, false, false});
        CHECK(tests[4].to_vector() == std::vector{false, true, true, false});
        static_assert(std::is_same_v<decltype(make_complex(x.astype<float>(), 0)), lazy_array<cfloat>>);
        CHECK(make_complex(x.astype<float>(), 0).dtype() == lazy::type_id::complex64);
        CHECK_THROWS_AS(make_complex(z, 1), lazy::type_error);
        CHECK_THROWS_AS(less(lazy::any_array(z), 1), lazy::type_error);
    }

    TEST_CASE("reductions") {
        std::vector<cdouble> values;
        wide total = 0;
        wide product = 1;
        for (int i = 0; i < 3000; ++i) {
            values.push_back(std::polar(1 + (i % 7 - 3) / 64.0, 0.01 * i));
            total += values.back();
            product *= values.back();
        }
        long double spread = 0;
        for (const cdouble each : values) spread += std::norm(wide(each) - total / 3000.0L) / 3000;
        const auto z = lazy::from_host(values);
        const std::vector results{sum(z), prod(z), mean(z)};
        const auto variance = var(z);
        lazy::eval(results[0], results[1], results[2], variance);
        CHECK(std::abs(wide(results[0].item()) - total) < 1e-11);
        CHECK(std::abs(wide(results[1].item()) / product - 1.0L) < 1e-12);
        CHECK(std::abs(wide(results[2].item()) - total / 3000.0L) < 1e-14);
        CHECK(std::abs(variance.item() - spread) < 1e-13);
        const lazy_array<cfloat> m{{1.0F + 1if, 2if}, {3.0F + 0if, 1.0F - 1if}};
        CHECK(prod(m, 0).to_vector() == std::vector<cfloat>{{3, 3}, {2, 2}});
        CHECK(prod(m(lazy::slice(0))).item() == 1.0F);
    }

    TEST_CASE("a part can be written") {
        lazy_array<cfloat> z{1.0F + 2if, 3.0F + 4if};
        z["imag"] = real(z);
        CHECK(z.to_vector() == std::vector<cfloat>{{1, 1}, {3, 3}});
    }
}
