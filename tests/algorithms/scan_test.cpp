#include "tests/algorithms/inputs.hpp"

using namespace lazy;
using namespace lazy::test;

TEST_SUITE("scan") {
    TEST_CASE("cumsum matches partial_sum at every size") {
        for (const std::size_t size : edge_sizes()) {
            CAPTURE(size);
            const auto values = random_values<std::int32_t>(size, -2'000'000'000, 2'000'000'000);
            std::vector<std::int64_t> expected(values.begin(), values.end());
            std::partial_sum(expected.begin(), expected.end(), expected.begin());
            CHECK_SAME(cumsum(from_host(values)), expected);
        }
    }

    TEST_CASE("a scan of matrix products keeps their order") {
        for (const std::size_t size : {2, 17, 1025, 33 * 1024 + 1, 1'100'001}) {
            CAPTURE(size);
            const std::vector<matrix> values = random_matrices(size);
            std::vector<matrix> expected(size);
            std::partial_sum(values.begin(), values.end(), expected.begin(), std::multiplies());
            CHECK_SAME(inclusive_scan(from_host(values), matrix_product), expected);
        }
    }

    TEST_CASE("initial values and heads apply to a reversed, strided view") {
        const std::size_t size = 300'001;
        const auto stored = random_values<std::int32_t>(2 * size, -100, 100);
        const auto view = from_host(stored)(slice(none, none, -2));
        std::vector<std::int32_t> before(size);
        std::vector<std::int32_t> greatest(size);
        for (std::size_t i = 0; i < size; ++i) {
            const std::int32_t x = stored[2 * size - 1 - 2 * i];
            const bool starts = i == 0 || x == 0;
            before[i] = starts ? 7 : before[i - 1] + stored[2 * size + 1 - 2 * i];
            greatest[i] = std::max(starts ? 50 : greatest[i - 1], x);
        }
        CHECK_SAME(exclusive_scan(view, 7, ops::plus, {.heads = view == 0}), before);
        CHECK_SAME(inclusive_scan(view, 50, ops::maximum, {.heads = view == 0}), greatest);
    }

    TEST_CASE("a scan runs along any axis") {
        for (const shape& extents : {shape{3, 700, 5}, shape{70, 300, 41}, shape{2, 1, 400'003}}) {
            const auto values = random_values<float>(extents.elements(), -9, 10);
            std::int64_t stride = extents.elements();
            for (int axis = 0; axis < 3; ++axis) {
                CAPTURE(axis);
                stride /= extents[axis];
                std::vector<float> expected = values;
                for (std::int64_t i = 0; i < extents.elements(); ++i) {
                    if (i / stride % extents[axis] > 0) expected[i] += expected[i - stride];
                }
                const auto sums = cumsum(from_host(values, extents), axis);
                CHECK(sums.shape() == extents);
                CHECK_SAME(sums, expected);
            }
        }
    }

    TEST_CASE("complex products, float16 sums and NaNs are as in NumPy") {
        using complex = std::complex<double>;
        CHECK(cumprod(lazy_array<complex>{complex(1, 1), complex(1, 1), complex(0, 2)}).to_vector() ==
              std::vector<complex>{{1, 1}, {0, 2}, {-4, 0}});
        CHECK(cumsum(ones<float16>(4096)).item<float>(-1) == 4096);
        const auto greatest = inclusive_scan(lazy_array<float>{1, 3, NAN, 5}, ops::maximum).to_vector();
        CHECK((greatest[1] == 3 && std::isnan(greatest[2]) && std::isnan(greatest[3])));
    }

    TEST_CASE("a fused sum is accurate, repeatable, and stores only its result") {
        const std::size_t size = 10'000'019;
        const auto a = from_host(std::vector<float>(size, 0.1F));
        const auto b = from_host(random_values<float>(size, 1, 3));
        const stats_change change;
        const auto sums = cumsum(a * b);
        CHECK(change.launches() == 0);
        eval(sums);
        CHECK(change.launches() <= 5);
        CHECK(change.peak_bytes() < 4.5 * size);
        const std::vector<float> first = sums.to_vector();
        const std::vector<float> factors = b.to_vector();
        double exact = 0;
        double worst = 0;
        for (std::size_t i = 0; i < size; ++i)
            worst = std::max(worst, std::abs(first[i] / (exact += 0.1F * factors[i]) - 1));
        CHECK(worst < 2e-6);
        for (int round = 0; round < 5; ++round) CHECK_SAME(cumsum(a * b), first);
        CHECK_SAME(cumsum(streaming(a) * streaming(b)), first);
    }

    TEST_CASE("elementwise work after a scan goes into its store, unless the scan is read elsewhere") {
        const std::int64_t rows = 200'001;
        const auto values = random_values<std::int32_t>(3 * rows, -9, 10);
        const auto m = from_host(values, {rows, 3});
        const lazy_array<std::int32_t> limits{-50, 0, 50};
        std::vector<std::int32_t> sums = values;
        std::vector<std::int8_t> signs;
        for (std::size_t i = 0; i < sums.size(); ++i) {
            sums[i] += i < 3 ? 0 : sums[i - 3];
            signs.push_back(sums[i] > static_cast<int>(i % 3) * 50 - 50 ? 1 : 0);
        }
        const auto above = (cumsum<std::int32_t>(streaming(m), 0) > limits).astype<std::int8_t>();
        const stats_change change;
        eval(above);
        CHECK(change.peak_bytes() < 7 * rows);
        CHECK(above.strides() == shape{3, 1});
        CHECK_SAME(above, signs);

        const auto held = cumsum<std::int32_t>(m, 0);
        CHECK_SAME((held > limits).astype<std::int8_t>(), signs);
        CHECK(held.is_evaluated());
        CHECK_SAME(held, sums);
    }

    TEST_CASE("bad operands are refused where they are written") {
        const auto m = zeros<float>({2, 3});
        CHECK_THROWS_AS(cumsum(m, 2), shape_error);
        CHECK_THROWS_AS(segmented_scan(m, zeros<bool>(6)), shape_error);
        CHECK_THROWS_AS(exclusive_scan(m, m), shape_error);
        CHECK_THROWS_AS(cumsum(any_array(from_host(random_matrices(2)))), type_error);
        CHECK(cumsum(zeros<float>({0, 3}), {.axis = 0}).shape() == shape{0, 3});
    }
}
