#include <algorithm>
#include <complex>
#include <limits>
#include <numeric>

#include "tests/mpi/splits.hpp"

namespace lazy::test {
namespace {

constexpr int rows = 41;
constexpr int columns = 5;
constexpr double nan = std::numeric_limits<double>::quiet_NaN();
/// Empty shards and unequal ones, which run the same kernels.
constexpr split two_splits[] = {split::even, split::first_empty};

bool are_close(const any_array& actual, const any_array& expected, double tolerance = 1e-12) {
    return actual.dtype() == expected.dtype() && actual.shape() == expected.shape() &&
           std::ranges::equal(actual.to_vector<double>(), expected.to_vector<double>(), [&](double a, double b) {
               return std::isnan(b) ? std::isnan(a) : std::abs(a - b) <= tolerance * std::abs(b);
           });
}

}  // namespace

TEST_SUITE("mpi algorithms") {
    TEST_CASE("elementwise work is one kernel on each rank, and broadcasts whole arrays") {
        const auto x = scrambled<float>(rows * columns);
        const auto by_row = scrambled<float>(rows);
        const auto by_column = scrambled<float>(columns);
        std::vector<float> expected;
        for (int i = 0; i < rows * columns; ++i) {
            const float first = x[i] > 3 ? std::sqrt(x[i]) : -x[i] * by_row[i / columns];
            expected.push_back(first + by_column[i % columns] / 3);
        }
        for (const split how : all_splits) {
            const auto a = deal(x, {rows, columns}, how);
            auto b = where(a > 3, sqrt(a), -a * from_host(by_row, {rows, 1}));
            b += from_host(by_column) / 3;
            static_assert(std::is_same_v<decltype(b), mpi::sharded_array<float>>);
            const std::int64_t before = stats().kernels_launched;
            CHECK(values_of(b) == expected);
            CHECK(stats().kernels_launched - before == (a.local().size() > 0 ? 1 : 0));
        }
    }

    TEST_CASE("operands that do not fit are refused on every rank") {
        auto a = mpi::shard(ones({6, 6}));
        CHECK_THROWS_WITH_AS(a + ones({5, 6}), doctest::Contains("(6, 6)"), shape_error);
        CHECK_THROWS_WITH_AS(a + mpi::shard(ones(6)), doctest::Contains("allgather"), shape_error);
        CHECK_THROWS_AS(a + ones({2, 6, 6}), shape_error);
        CHECK_THROWS_AS(mpi::shard(ones({1, 6})) + ones({6, 6}), shape_error);
        if (mpi::world().size() > 1) {
            CHECK_THROWS_WITH_AS(a + deal(scrambled<double>(36), {6, 6}, split::last_only),
                                 doctest::Contains("rebalance"), shape_error);
        }
        CHECK_THROWS_AS(a.with_local(ones(7)), shape_error);
        a.local() = ones({7, 6});
        CHECK_THROWS_AS(sum(a), shape_error);
    }

    TEST_CASE("reductions match plain loops, without storing their operand") {
        const auto x = scrambled<int>(30000);
        const std::int64_t squares = std::inner_product(x.begin(), x.end(), x.begin(), std::int64_t{0});
        for (const split how : all_splits) {
            const auto a = deal(x, {300, 100}, how);
            reset_peak_bytes();
            CHECK(sum(a * a, {.initial = 7}).item() == squares + 7);
            CHECK(stats().peak_bytes - stats().bytes_in_use < 8000);
            CHECK(argmax(a).item() == std::ranges::max_element(x) - x.begin());
        }
    }

    TEST_CASE("reductions over the first axis match one device's, with NaNs and ties") {
        auto x = scrambled<double>(rows * columns);
        for (int row = 0; row < rows; ++row) {
            x[row * columns + 1] = nan;
            if (row < 30) x[row * columns + 2] = nan;
            x[row * columns + 3] = 1 + row % 2;
        }
        const auto whole = from_host(x, {rows, columns});
        const auto reductions = [](const auto& a) {
            const reduce_options spread{.axis = 0, .keepdims = true, .ddof = 1};
            return std::vector<any_array>{min(a, 0),  nanmax(a, 0),  nanprod(a, 0),     all(a, 0),
                                          mean(a, 0), nanmean(a, 0), stddev(a, spread), nanvar(a, 0)};
        };
        const std::vector<any_array> expected = reductions(whole);
        eval(expected);
        for (const split how : two_splits) {
            const std::vector<any_array> actual = reductions(deal(x, {rows, columns}, how));
            for (std::size_t i = 0; i < actual.size(); ++i) CHECK_MESSAGE(are_close(actual[i], expected[i]), i);
        }
        CHECK_THROWS_AS(nanargmin(deal(x, {rows, columns}, two_splits[0]), 0).to_vector(), value_error);
        x[1] = 7;
        for (const split how : two_splits)
            CHECK(are_close(nanargmin(deal(x, {rows, columns}, how), 0), nanargmin(from_host(x, {rows, columns}), 0)));
    }

    TEST_CASE("reductions take other axes, a mask, another type and no rows") {
        const auto x = scrambled<double>(rows * 6);
        const auto whole = from_host(x, {rows, 2, 3});
        const auto a = deal(x, {rows, 2, 3}, split::first_empty);
        const reduce_options some{.where = from_host(scrambled<int>(rows), {rows, 1, 1}) > 0};
        CHECK(are_close(sum(a, -1), sum(whole, -1)));
        CHECK(are_close(argmin(a, {.axis = {0, 2}}), argmin(whole, {.axis = {0, 2}})));
        CHECK(are_close(mean(a, some), mean(whole, some)));
        // In float16, each rank's sum would stop at 2048 or be rounded.
        CHECK(sum(mpi::shard(ones<float16>(6153))).item<float>() == 6152);

        const auto nothing = mpi::shard(zeros({0, 3}));
        CHECK(sum(nothing, 0).to_vector() == std::vector<double>(3));
        CHECK_THROWS_AS(max(nothing), shape_error);
    }

    TEST_CASE("the variance does not cancel, and takes complex numbers") {
        std::vector<float> x;
        for (int i = 0; i < 3000; ++i) x.push_back(i < 1500 ? 9999.0F : 10001.0F);
        CHECK(var(deal(x, 3000, split::even)).item() == doctest::Approx(1).epsilon(1e-3));
        const std::vector<std::complex<double>> z{{1, 1},  {1, 1},  {1, -1},  {1, -1},
                                                  {-1, 1}, {-1, 1}, {-1, -1}, {-1, -1}};
        CHECK(var(deal(z, 8, split::even)).item() == doctest::Approx(2));
    }

    TEST_CASE("scans carry on from the ranks before") {
        const auto x = scrambled<int>(rows * columns);
        std::vector<std::int64_t> flat(x.begin(), x.end());
        std::vector<std::int64_t> down = flat;
        std::partial_sum(flat.begin(), flat.end(), flat.begin());
        for (int i = columns; i < rows * columns; ++i) down[i] += down[i - columns];
        // The last multiple of 50 so far: an operator that does not commute.
        std::vector<int> latest = x;
        for (std::size_t i = 1; i < x.size(); ++i) latest[i] = x[i] % 50 == 0 ? x[i] : latest[i - 1];
        const auto keep_multiple = [](auto before, auto next) { return where(next % 50 == 0, next, before); };
        for (const split how : {split::even, split::first_empty, split::last_only}) {
            const auto a = deal(x, {rows, columns}, how);
            CHECK(values_of(cumsum(a)) == flat);
            CHECK(values_of(cumsum(a, 0)) == down);
            CHECK(values_of(inclusive_scan(a, keep_multiple)) == latest);
        }
        const auto twos = deal(std::vector<double>(12, 2), {6, 2}, split::even);
        CHECK(values_of(cumprod(twos, 0)) == std::vector<double>{2, 2, 4, 4, 8, 8, 16, 16, 32, 32, 64, 64});
        CHECK(values_of(cumprod(twos, 1)) == std::vector<double>{2, 4, 2, 4, 2, 4, 2, 4, 2, 4, 2, 4});
        CHECK(cumsum(mpi::shard(zeros({0, 3}))).shape() == shape{0});
    }

    TEST_CASE("a histogram has the whole array's range and counts") {
        auto x = scrambled<float>(1000);
        x.front() = -60;
        x.back() = 60;
        std::vector<std::int64_t> counts(6);
        std::vector<float> weights(2);
        for (const float value : x) {
            ++counts[std::min(static_cast<int>(value + 60) / 20, 5)];
            if (value >= 0 && value <= 40) weights[value < 20 ? 0 : 1] += value;
        }
        for (const split how : two_splits) {
            const auto a = deal(x, 1000, how);
            const auto found = histogram(a, 6);
            CHECK(found.counts.to_vector() == counts);
            CHECK(found.edges.to_vector() == std::vector<float>{-60, -40, -20, 0, 20, 40, 60});
            CHECK(histogram(a, 2, {0, 40}, a).counts.to_vector() == weights);
        }
    }
}

}  // namespace lazy::test
