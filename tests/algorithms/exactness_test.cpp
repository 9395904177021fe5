#include <cmath>

#include "tests/algorithms/inputs.hpp"

using namespace lazy;
using namespace lazy::test;
using longs = std::vector<std::int64_t>;

namespace {

constexpr std::int64_t large = std::int64_t{1} << 53;

}  // namespace

TEST_SUITE("exactness") {
    TEST_CASE("integers meet integer edges exactly, and an array of edges keeps its type") {
        const lazy_array<std::int64_t> a{large, large + 1, large + 2, large + 3};
        CHECK(histogram(a, {large, large + 1, large + 2}).counts.to_vector() == longs{1, 2});
        const auto [counts, edges] = histogram(a, lazy_array<std::int64_t>{-1, large + 1, large + 3});
        CHECK(counts.to_vector() == longs{1, 3});
        CHECK(edges.to_vector() == longs{-1, large + 1, large + 3});
    }

    TEST_CASE("a number that is searched for is not rounded to the array's type") {
        const lazy_array<float> edges{0.1F, 0.2F, 0.7F};
        CHECK(searchsorted(edges, 0.7).item() == (0.7F < 0.7 ? 3 : 2));
        CHECK(searchsorted(edges, 0.1, side::right).item() == (0.1F <= 0.1 ? 1 : 0));
        CHECK(searchsorted(edges, 0.7F).item() == 2);
        CHECK(isin(edges, 0.1).to_vector() == std::vector(3, false));
        CHECK(searchsorted(lazy_array<std::uint8_t>{1, 200}, 300).item() == 2);
        CHECK(isin(lazy_array<std::int64_t>{large, large + 1}, lazy_array<std::uint64_t>{large + 1}).to_vector() ==
              std::vector{false, true});
    }

    TEST_CASE("add_at converts each sum in turn") {
        std::vector<std::int32_t> expected{5, -5, 0}, positions;
        std::vector<double> values;
        auto sums = from_host(expected);
        for (int i = 0; i < 1000; ++i) {
            positions.push_back(i * i % 3);
            values.push_back(i % 7 * 1.25 - 3.5);
            expected[positions.back()] = static_cast<std::int32_t>(expected[positions.back()] + values.back());
        }
        add_at(sums, from_host(positions), from_host(values));
        CHECK(sums.to_vector() == expected);
        lazy_array<float> rest{1, 1};
        add_at(rest, lazy_array<std::int32_t>{1}, lazy_array<double>{0x1p-40 - 1});
        CHECK(rest.to_vector() == std::vector{1.0F, 0x1p-40F});
    }

    TEST_CASE("complex numbers with a NaN sort last, also in long rows") {
        std::vector<std::complex<float>> values(300, {1, NAN});
        for (int i = 0; i < 100; ++i) values[3 * i] = {static_cast<float>(99 - i), 0};
        const auto sorted = sort(from_host(values)).to_vector();
        for (int i = 0; i < 100; ++i) CHECK(sorted[i] == std::complex(static_cast<float>(i), 0.0F));
        CHECK(std::isnan(sorted[100].imag()));
    }

    TEST_CASE("errors in values on the device are thrown when a result is read") {
        const lazy_array<std::int32_t> exponents{2, -1, 0};
        const auto power = pow(3, exponents);
        CHECK_THROWS_AS(power.to_vector(), value_error);
        CHECK(pow(3, exponents(exponents >= 0)).to_vector() == std::vector{9, 1});
        const auto position = nanargmax(lazy_array<float>{NAN, NAN});
        CHECK_THROWS_AS(position.item(), value_error);
    }
}
