#include <bit>
#include <climits>
#include <clocale>
#include <cmath>
#include <locale>
#include <random>

#include "tests/support/harness.hpp"
#include "tests/support/reference.hpp"

using namespace lazy;
using namespace lazy::placeholders;
using namespace lazy::test;

namespace {

constexpr double inf = INFINITY;
constexpr double not_a_number = NAN;

template <class T>
bool same_bits(const std::vector<T>& actual, const std::vector<T>& expected) {
    return std::equal(actual.begin(), actual.end(), expected.begin(), expected.end(),
                      [](T a, T b) { return a == b ? std::signbit(a) == std::signbit(b) : a != a && b != b; });
}

template <class A, class B>
concept can_subtract = requires(A a, B b) {
    a - b;
};
template <class A, class B>
concept can_add_into = requires(A a, B b) {
    a += b;
};

/// Every pair of some edge values, through every op that takes them, against C++ on the host.
template <class T, class... Formula>
void check_pairs(const std::vector<T>& edges, const Formula&... formula) {
    const auto x = from_host(edges).reshape({-1, 1});
    const auto y = from_host(edges);
    const std::tuple results{formula(x, y)...};
    std::apply([](const auto&... each) { eval(each...); }, results);
    int position = 0;
    const auto check = [&](const auto& result, const auto& on_host) {
        const auto values = result.to_vector();
        for (std::size_t i = 0; i < values.size(); ++i) {
            const T a = edges[i / edges.size()];
            const T b = edges[i % edges.size()];
            if (values[i] != on_host(a, b))
                FAIL_CHECK("op " << position << " of " << +a << " and " << +b << " gives " << +values[i]);
        }
        ++position;
    };
    std::apply([&](const auto&... each) { (check(each, formula), ...); }, results);
    CHECK(position == sizeof...(Formula));
}

template <class T>
void check_integers() {
    using limits = std::numeric_limits<T>;
    check_pairs<T>({limits::min(), T(limits::min() + 1), T(-7), T(-1), 0, 1, 2, 3, 7, 31, 63, 64, limits::max()},
                   _1 + _2, _1 - _2, _1 * _2, floor_divide(_1, _2), _1 % _2, fmod(_1, _2),
                   pow(_1, _2 & std::numeric_limits<T>::max()), _1 << _2, _1 >> _2, (_1 & _2) ^ ~_2, abs(_1) | sign(_2),
                   minimum(-_1, reciprocal(_2)), _1 <= _2);
}

}  // namespace

TEST_SUITE("arithmetic") {
    TEST_CASE("arrays promote as in NumPy") {
        // numpy.promote_types for each pair, in the order of type_id, as hexadecimal digits.
        constexpr const char* table[] = {"0123456789abcd", "11234234b9abcd", "22234234baabcd", "33334334bbbbdd",
                                         "44444444bbbbdd", "5223456789abcd", "633346678aabcd", "744447778bbbdd",
                                         "8bbbb8888bbbdd", "99abb9abb9abcd", "aaabbaabbaabcd", "bbbbbbbbbbbbdd",
                                         "cccddccddccdcd", "dddddddddddddd"};
        for (int a = 0; a < 14; ++a) {
            for (int b = 0; b < 14; ++b) {
                const any_array total = zeros(1, static_cast<type_id>(a)) + zeros(1, static_cast<type_id>(b));
                CHECK(static_cast<int>(total.dtype().id()) == std::stoi(std::string(1, table[a][b]), nullptr, 16));
            }
        }
    }

    TEST_CASE("scalars are weak, and the templates settle the same types") {
        const lazy_array<std::int8_t> bytes{1};
        const lazy_array<float> floats{1};
        static_assert(std::is_same_v<decltype(floats * 2.0), lazy_array<float>>);
        static_assert(std::is_same_v<decltype(bytes + 1L), lazy_array<std::int8_t>>);
        static_assert(std::is_same_v<decltype(bytes * 0.5F), lazy_array<double>>);
        static_assert(std::is_same_v<decltype(bytes / bytes), lazy_array<double>>);
        static_assert(std::is_same_v<decltype(sqrt(bytes)), lazy_array<float16>>);
        static_assert(std::is_same_v<decltype(sum(bytes)), lazy_array<std::int64_t>>);
        static_assert(std::is_same_v<decltype((floats > 0) + 1), lazy_array<std::int64_t>>);
        static_assert(!can_subtract<lazy_array<bool>, lazy_array<bool>>);
        static_assert(!can_add_into<lazy_array<int>, double> && can_add_into<lazy_array<float>, lazy_array<double>>);
        static_assert(!std::is_assignable_v<lazy_array<float>, lazy_array<float>>);
        CHECK((any_array(floats) * 2.0).dtype() == type_id::float32);
        CHECK_THROWS_WITH_AS(bytes + 300, "add: the scalar 300 does not fit int8; convert the array with astype first",
                             type_error);
        CHECK_THROWS_AS(any_array(floats) << 1, type_error);
        CHECK_THROWS_WITH_AS(zeros({3, 4}) + zeros(5), "add: shapes (3, 4) and (5,) do not broadcast", shape_error);
    }

    TEST_CASE("integer division and shifts have NumPy's results") {
        const lazy_array<int> a{-7, 7, 5, INT_MIN, 1};
        const lazy_array<int> b{3, -3, 0, -1, 40};
        const auto [halves, rest, whole, shifted] = std::tuple{a / 2, a % b, floor_divide(a, b), a << b};
        eval(halves, rest, whole, shifted);
        CHECK(halves.to_vector() == std::vector<double>{-3.5, 3.5, 2.5, INT_MIN / 2.0, 0.5});
        CHECK(rest.to_vector() == std::vector{2, -2, 0, 0, 1});
        CHECK(whole.to_vector() == std::vector{-3, -3, 0, INT_MIN, 0});
        CHECK(shifted.to_vector() == std::vector{-56, 0, 5, 0, 0});
        CHECK_THROWS_AS(pow(a, -1), value_error);
    }

    TEST_CASE("integer ops agree with 128-bit host arithmetic at the edges of their types") {
        check_integers<std::int8_t>();
        check_integers<std::uint16_t>();
        check_integers<std::int32_t>();
        check_integers<std::int64_t>();
        check_integers<std::uint64_t>();
    }

    TEST_CASE_TEMPLATE("quotients are exact at and beside multiples of divisors of every magnitude", T, std::int16_t,
                       std::uint16_t, std::int32_t, std::uint32_t) {
        std::mt19937_64 random(3);  // NOLINT(cert-msc32-c, cert-msc51-cpp): seeded
        std::vector<T> dividends;
        std::vector<T> divisors;
        std::vector<T> quotients;
        std::vector<T> remainders;
        while (divisors.size() < 300'000) {
            const std::int64_t b = static_cast<T>(random()) >> random() % (8 * sizeof(T));
            if (b == 0) continue;
            const std::int64_t a = static_cast<T>(static_cast<T>(random()) / b * b + std::int64_t(random() % 3) - 1);
            const std::int64_t rest = (a % b + b) % b;
            dividends.push_back(static_cast<T>(a));
            divisors.push_back(static_cast<T>(b));
            quotients.push_back(static_cast<T>((a - rest) / b));
            remainders.push_back(static_cast<T>(rest));
        }
        const auto whole = floor_divide(from_host(dividends), from_host(divisors));
        const auto left = from_host(dividends) % from_host(divisors);
        eval(whole, left);
        CHECK(whole.to_vector() == quotients);
        CHECK(left.to_vector() == remainders);
    }

    TEST_CASE("integers compare exactly across types and with scalars out of range") {
        const lazy_array<std::int64_t> a{-1, INT64_MAX, 5};
        const lazy_array<std::uint64_t> b{UINT64_MAX, std::uint64_t{INT64_MAX} + 1, 5};
        const auto [less, equal, small, negative] = std::tuple{a<b, a == b, a.astype<std::int8_t>() < 1000, b> - 1};
        eval(less, equal, small, negative);
        CHECK(less.to_vector() == std::vector{true, true, false});
        CHECK(equal.to_vector() == std::vector{false, false, true});
        CHECK(small.to_vector() == std::vector(3, true));
        CHECK(negative.to_vector() == std::vector(3, true));
    }

    TEST_CASE("float remainders, extremes and casts have NumPy's special values") {
        const lazy_array<double> a{1, -1, 6, 0, inf, not_a_number, 1e30, -0.5};
        const lazy_array<double> b{0.1, inf, -3, 0, inf, 2, not_a_number, 2};
        const std::vector<lazy_array<double>> results{
            floor_divide(a, b), a % b, maximum(a, b), fmin(a, b), sign(a), round(a), clip(a, 0, 2)};
        const auto [narrow, wide] = std::tuple{a.astype<std::int8_t>(), (a * -1e30).astype<std::uint64_t>()};
        const auto softened = logaddexp(a, b);
        eval(results[0], results[1], results[2], results[3], results[4], results[5], results[6], narrow, wide,
             softened);
        const double n = not_a_number;
        CHECK(same_bits(results[0].to_vector(), {9, -1, -2, n, n, n, n, -1}));
        CHECK(same_bits(results[1].to_vector(), {0.09999999999999995, inf, -0.0, n, n, n, n, 1.5}));
        CHECK(same_bits(results[2].to_vector(), {1, inf, 6, 0, inf, n, n, 2}));
        CHECK(same_bits(results[3].to_vector(), {0.1, -1, -3, 0, inf, 2, 1e30, -0.5}));
        CHECK(same_bits(results[4].to_vector(), {1, -1, 1, 0, 1, n, 1, -1}));
        CHECK(same_bits(results[5].to_vector(), {1, -1, 6, 0, inf, n, 1e30, -0.0}));
        CHECK(same_bits(results[6].to_vector(), {1, 0, 2, 0, 2, n, 2, 0}));
        CHECK(narrow.to_vector() == std::vector<std::int8_t>{1, -1, 6, 0, 127, 0, 127, 0});
        CHECK(wide.to_vector() == std::vector<std::uint64_t>{0, UINT64_MAX, 0, 0, 0, 0, 0, UINT64_MAX});
        CHECK((softened.item(3) == doctest::Approx(std::log(2)) && softened.item(4) == inf &&
               std::isnan(softened.item(5))));
    }

    TEST_CASE("fused float arithmetic has the host's bits, and a function the same bits in every kernel") {
        std::mt19937 random(1);
        std::vector<float> host(5003);
        for (float& x : host) x = std::uniform_real_distribution<float>(0.01F, 9)(random);
        const auto a = from_host(host);
        const auto b = a(slice(none, none, -1));
        const std::vector<float> fused = (sqrt(a * b + a) / b - a).to_vector();
        for (std::size_t i = 0; i < host.size(); ++i)
            REQUIRE(fused[i] == std::sqrt(host[i] * host.rbegin()[i] + host[i]) / host.rbegin()[i] - host[i]);
        const auto formula = exp(_1) * tanh(_1) + log(_1) * sin(_1);
        const std::vector<float> whole = formula(a).to_vector();
        for (int i = 0; i < 200; ++i) REQUIRE(formula(a(i)).item() == whole[i]);
        CHECK(explain(formula(a) * 2.5, {.source = true}).find("double") == std::string::npos);
    }

    TEST_CASE("fast math is captured when a node is built") {
        const lazy_array<float> a{1 + 0x1p-12F};
        const auto quick = [&] {
            const fast_math scope;
            return a * a + -1;
        }();
        CHECK(quick.item() == 0x1p-11F + 0x1p-24F);
        CHECK((a * a + -1).item() == 0x1p-11F);
    }

    TEST_CASE("constants are exact, and a locale with decimal commas changes no source") {
        struct commas : std::numpunct<char> {
            char do_decimal_point() const override { return ','; }
            std::string do_grouping() const override { return "\3"; }
        };
        const auto source = [] {
            return explain(var(linspace<float>(0, 1, 5000)) + max(arange<float>(5000)), {.source = true});
        };
        const std::string plain = source();
        const std::locale outer = std::locale::global(std::locale(std::locale::classic(), new commas));
        CHECK(source() == plain);
        std::locale::global(outer);
        for (const double value : {1.0 / 7, -0.0, 5e-324, inf, not_a_number})
            CHECK(same_bits((ones(1) * value).to_vector(), {value}));
        CHECK((ones<float>(1) * 1e-45F).item() == 1e-45F);
        CHECK((zeros<std::int64_t>(1) + 9007199254740993).item() == 9007199254740993);
    }

    TEST_CASE("ranges have NumPy's lengths and values") {
        const auto [down, steps, spaced, whole] =
            std::tuple{arange(10, 0, -3), arange(1, 2, 0.3), linspace<float>(-1, 2, 4), linspace<int>(-1, 0, 4)};
        eval(down, steps, spaced, whole);
        CHECK(down.to_vector() == std::vector<std::int64_t>{10, 7, 4, 1});
        CHECK(steps.to_vector() == std::vector{1.0, 1.3, 1.6, 1.9000000000000001});
        CHECK(spaced.to_vector() == std::vector<float>{-1, 0, 1, 2});
        CHECK(whole.to_vector() == std::vector{-1, -1, -1, 0});
        CHECK(eye<int>(2, 3, 1).to_vector() == std::vector{0, 1, 0, 0, 0, 1});
        CHECK(arange(3, 3).shape() == shape{0});
        CHECK_THROWS_AS(arange(0, 5, 0), value_error);
        CHECK_THROWS_AS((lazy_array<int>{{1, 2}, {3}}), shape_error);
    }
}
