// Graphs whose kernels lose a value, or have more arguments than can be passed.
#include <cmath>

#include "tests/support/harness.hpp"
#include "tests/support/reference.hpp"

using namespace lazy;
using namespace lazy::test;

TEST_SUITE("generated code") {
    TEST_CASE("an index is checked even where the array does not vary with it") {
        const lazy_array<int> bad{0, 7};
        const lazy_array<float> row{1, 2};
        CHECK_THROWS_AS(zeros<float>(3)(bad).to_vector(), index_error);
        CHECK_THROWS_AS(broadcast_to(row, {3, 2})(bad).to_vector(), index_error);
        CHECK_THROWS_AS((row + zeros<float>({3, 1}))(bad).to_vector(), index_error);
        CHECK_THROWS_AS(sum(take(ones<bool>(3), bad)).item(), index_error);
        CHECK(ones<float>(8)(bad).to_vector() == std::vector<float>{1, 1});
    }

    TEST_CASE("a constant can be indexed by a reduction") {
        const auto scores = copy(arange<double>(18).reshape({3, 6}));
        CHECK(full(6, 2.5)(argmax(scores, 1)).to_vector() == std::vector{2.5, 2.5, 2.5});
        CHECK(full(6, 2.5)(argmax(scores(0))).item() == 2.5);
        CHECK_THROWS_AS(full(5, 2.5)(argmax(scores, 1)).to_vector(), index_error);
    }

    TEST_CASE("a kernel whose constants come in a buffer can call every math function") {
        // Broadcast, it is too large to store, so the series is not cut.
        const lazy_array<double> x{0.01, 0.05};
        const auto wide = broadcast_to(x, {4'500'000, 2});
        auto series = zeros<double>({});
        double expected[2] = {};
        for (int k = 0; k < 150; ++k) {
            series = series * wide + 1.0 / (k + 2);
            expected[0] = expected[0] * 0.01 + 1.0 / (k + 2);
            expected[1] = expected[1] * 0.05 + 1.0 / (k + 2);
        }
        const auto total = sum(exp(series) + log(series) + sin(series) + erf(series) + atan(series));
        REQUIRE(explain(total, {.source = true}).find("spilled") != std::string::npos);
        double pair = 0;
        for (const double v : expected) pair += std::exp(v) + std::log(v) + std::sin(v) + std::erf(v) + std::atan(v);
        CHECK(total.item() == doctest::Approx(4'500'000 * pair).epsilon(1e-12));
    }

    TEST_CASE("a running count of many tests can be read") {
        auto accepted = zeros<std::int64_t>({});
        std::int64_t expected = 0;
        for (int round = 0; round < 30; ++round) {
            std::vector<double> u(64);
            std::vector<double> level(64);
            for (int i = 0; i < 64; ++i) {
                u[i] = (i * 37 + round * 11) % 64 / 64.0 + 0.001;
                level[i] = i / 64.0;
                expected += std::log(u[i]) < level[i] / 3 - level[i] ? 1 : 0;
            }
            accepted = accepted + sum(log(from_host(u)) < from_host(level) / 3 - from_host(level));
        }
        CHECK(accepted.item() == expected);
    }
}
