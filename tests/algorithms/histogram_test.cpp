#include "tests/algorithms/inputs.hpp"

using namespace lazy;
using namespace lazy::test;
using longs = std::vector<std::int64_t>;

TEST_SUITE("histogram") {
    TEST_CASE("even bins match a search of the edges at every size") {
        for (const std::size_t size : edge_sizes()) {
            CAPTURE(size);
            const std::vector<float> values = awkward_floats(size);
            const auto [counts, edges] = histogram(from_host(values), 70, {-3000, 4000});
            CHECK_SAME(counts, count_by_search(values, edges.to_vector()));
        }
    }

    TEST_CASE("every edge and its neighbours fall in NumPy's bin, with few kernels for many ranges") {
        const stats_change change;
        for (const int bins : {1, 3, 10, 255, 1000, 5000, 70'001}) {
            for (const double low : {-0.7, 0.1, 0.3}) {
                CAPTURE(bins);
                const double high = low + 1.1;
                std::vector<float> edges;
                std::vector<float> values;
                for (int i = 0; i <= bins; ++i) {
                    edges.push_back(static_cast<float>(i == bins ? high : i * ((high - low) / bins) + low));
                    values.insert(values.end(),
                                  {std::nextafter(edges[i], -9.0F), edges[i], std::nextafter(edges[i], 9.0F)});
                }
                const auto made = histogram(from_host(values), bins, {low, high});
                longs expected = count_by_search(values, edges);
                CHECK_SAME(made.edges, edges);
                CHECK_SAME(made.counts, expected);
                --expected.back();
                CHECK_SAME(histogram_even(from_host(values), bins, low, high), expected);
            }
        }
        CHECK(change.kernels() <= 8);
    }

    TEST_CASE_TEMPLATE("values near the edges of random ranges fall as in a search", T, float, double) {
        std::mt19937_64 random(5);  // NOLINT(cert-msc32-c, cert-msc51-cpp): seeded
        const auto scaled = [&](int least, int powers) {
            return std::ldexp(1 + static_cast<double>(random() % 1000) / 1000, least + int(random() % powers));
        };
        for (int round = 0; round < 200; ++round) {
            const double span = scaled(-30, 60);
            const T low = static_cast<T>(span * scaled(-4, 11) * (round % 2 == 0 ? 1 : -1));
            const T high = static_cast<T>(low + span);
            const auto bins = static_cast<std::int64_t>(scaled(0, 12));
            CAPTURE(round);
            // The edges of a range that comes from the data are computed in the data's own type.
            const auto edges = histogram(lazy_array<T>{low, high}, bins).edges.to_vector();
            std::vector<T> values;
            for (const T edge : edges) {
                for (const T towards : {low, high}) {
                    T x = edge;
                    for (int step = 0; step < 12; ++step, x = std::nextafter(x, towards)) values.push_back(x);
                }
                // Whole vectors far from any edge are decided without the table.
                values.insert(values.end(), 31, std::min(static_cast<T>(edge + span / double(bins) * 0.9), high));
            }
            CHECK_SAME(histogram(from_host(values), bins).counts, count_by_search(values, edges));
        }
    }

    TEST_CASE("a histogram of an expression never stores it") {
        const auto values = random_values<float>(4'000'000, -3, 3);
        const auto a = from_host(values);
        const stats_change change;
        const longs counts = histogram(exp(a), 4, {0, 8}).counts.to_vector();
        CHECK(std::accumulate(counts.begin(), counts.end(), std::int64_t{0}) == a.size());
        CHECK(counts[2] == 0);
        CHECK(change.launches() <= 3);
        CHECK(histogram_even(a(a != 0), 2, 0, 2).to_vector() ==
              longs{0, std::count(values.begin(), values.end(), 1.0F)});
        CHECK(change.peak_bytes() < 200'000);
    }

    TEST_CASE("the range comes from the data, or the edges from a list") {
        const lazy_array<std::int32_t> a{1, 2, 1, 7, 4, 4};
        const auto [counts, edges] = histogram(a, 3);
        CHECK(counts.to_vector() == longs{3, 2, 1});
        CHECK(edges.to_vector() == std::vector<double>{1, 3, 5, 7});
        CHECK(histogram(a, {0, 1, 1, 4, 6}).counts.to_vector() == longs{0, 0, 3, 2});
        CHECK(histogram(a(slice(4, 6)), 2).edges.to_vector() == std::vector<double>{3.5, 4, 4.5});
    }

    TEST_CASE("bincount counts and weighs") {
        const auto values = random_values<std::int32_t>(100'003, 0, 300);
        const auto weights = random_values<double>(values.size(), -50, 50, 2);
        longs counts(310);
        std::vector<double> sums(300);
        for (std::size_t i = 0; i < values.size(); ++i) ++counts[values[i]], sums[values[i]] += weights[i];
        CHECK_SAME(bincount(from_host(values), none, 310), counts);
        CHECK(bincount(from_host(values), from_host(weights)).to_vector() == sums);
        CHECK(histogram(from_host(values), 300, {0, 300}, from_host(weights)).counts.to_vector() == sums);
        const auto inexact = from_host(awkward_floats<double>(values.size()));
        const auto finite = where(isfinite(inexact), inexact, 0.1);
        eval(finite);
        CHECK_SAME(bincount(from_host(values), finite), bincount(from_host(values), finite).to_vector());
    }

    TEST_CASE("bad bins are refused") {
        const lazy_array<float> a{1, NAN};
        CHECK_THROWS_AS(histogram(a, 0, {0, 1}), value_error);
        CHECK_THROWS_AS(histogram(a, 4, {1, 0}), value_error);
        CHECK_THROWS_AS(histogram(a, 4, {0, INFINITY}), value_error);
        CHECK_THROWS_AS(histogram(a, 100, {1, 1.000001}), value_error);
        CHECK_THROWS_AS(histogram(a), value_error);
        CHECK_THROWS_AS(histogram(a, {2, 1}), value_error);
        CHECK_THROWS_AS(histogram(a, 4, {0, 1}, ones<float>(3)), shape_error);
        CHECK_THROWS_AS(histogram_even(a, 4, 1, 1), value_error);
        CHECK_THROWS_AS(bincount(a), type_error);
        CHECK_THROWS_AS(bincount(lazy_array<std::int32_t>{1, -1}), value_error);
    }
}
