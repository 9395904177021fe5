#include "tests/algorithms/inputs.hpp"

using namespace lazy;
using namespace lazy::test;
using namespace lazy::placeholders;
using longs = std::vector<std::int64_t>;

TEST_SUITE("sorting") {
    TEST_CASE("sort matches stable_sort, bit for bit, at every size") {
        for (const std::size_t size : edge_sizes()) {
            CAPTURE(size);
            std::vector<float> values = awkward_floats(size);
            const auto sorted = sort(from_host(values));
            std::stable_sort(values.begin(), values.end(), nan_last);
            CHECK_SAME(sorted, values);
        }
    }

    TEST_CASE("a descending argsort of a view is stable, with NaNs last") {
        std::vector<double> values = awkward_floats<double>(100'001);
        const auto order = argsort(flip(from_host(values)), {.descending = true});
        std::reverse(values.begin(), values.end());
        CHECK_SAME(order, stable_order(values, [](double a, double b) { return nan_last(-a, -b); }));
    }

    TEST_CASE("signed keys sort by all their bits or by some") {
        std::vector<std::int16_t> values = random_values<std::int16_t>(9001, -32768, 32768);
        const auto a = from_host(values);
        std::stable_sort(values.begin(), values.end(), [](int x, int y) { return (x & 0x1ff8) < (y & 0x1ff8); });
        CHECK_SAME(sort(a, {.begin_bit = 3, .end_bit = 13}), values);
        std::sort(values.begin(), values.end());
        CHECK_SAME(sort(a), values);
        CHECK_THROWS_AS(sort(a, {.end_bit = 17}), value_error);
    }

    TEST_CASE("integers take passes only for the bits that differ") {
        const auto launches_to_sort = [](std::vector<std::int64_t> values) {
            const auto a = from_host(values);
            const stats_change change;
            std::sort(values.begin(), values.end());
            CHECK_SAME(sort(a), values);
            return change.launches();
        };
        CHECK(2 * launches_to_sort(random_values<std::int64_t>(70'000, 1L << 40, (1L << 40) + 60'000)) <
              launches_to_sort(random_values<std::int64_t>(70'000, -5, 5)));
        launches_to_sort(longs(70'000, -3));
    }

    TEST_CASE("long and short lines sort along either axis") {
        const std::int64_t rows = 5003;
        const std::int64_t columns = 37;
        const std::vector<float> values = awkward_floats(rows * columns);
        for (const int axis : {0, 1}) {
            const auto [lines, length, line_step, step] =
                axis == 0 ? std::array{columns, rows, 1L, columns} : std::array{rows, columns, columns, 1L};
            std::vector<float> expected = values;
            for (std::int64_t line = 0; line < lines; ++line) {
                std::vector<float> part;
                for (std::int64_t i = 0; i < length; ++i) part.push_back(values[line * line_step + i * step]);
                std::stable_sort(part.begin(), part.end(), nan_last);
                for (std::int64_t i = 0; i < length; ++i) expected[line * line_step + i * step] = part[i];
            }
            CHECK_SAME(sort(from_host(values, {rows, columns}), axis), expected);
        }
    }

    TEST_CASE_TEMPLATE("many rows of any length sort stably, in both directions", T, float, double) {
        for (const std::int64_t length : {2, 3, 5, 8, 31, 33, 100, 256, 1023, 4096, 4097}) {
            CAPTURE(length);
            const std::int64_t rows = 11;
            std::vector<T> values = awkward_floats<T>(rows * length);
            for (std::size_t i = 0; i < values.size(); i += 3) values[i] = values[i / 7];
            const auto a = from_host(values, {rows, length});
            for (const bool descending : {false, true}) {
                longs expected(values.size());
                for (std::int64_t row = 0; row < rows; ++row) {
                    const auto first = expected.begin() + row * length;
                    const T* const line = &values[row * length];
                    std::iota(first, first + length, 0);
                    std::stable_sort(first, first + length, [&](std::int64_t i, std::int64_t j) {
                        return !std::isnan(line[i]) &&
                               (std::isnan(line[j]) || (descending ? line[i] > line[j] : line[i] < line[j]));
                    });
                }
                CHECK_SAME(argsort(a, {.descending = descending}), expected);
            }
        }
    }

    TEST_CASE_TEMPLATE("rows keep every element's bits, whether or not some are NaNs or zeros", T, float,
                       std::int16_t) {
        for (const std::int64_t length : {2, 16, 17, 18, 35, 255, 1024, 4352, 4353}) {
            CAPTURE(length);
            const std::int64_t rows = 19;
            std::vector<T> values = random_values<T>(rows * length, -1000, 1000);
            // Only the second eight rows have them.
            if constexpr (std::is_same_v<T, float>) std::ranges::copy(awkward_floats(length), &values[9 * length]);
            const auto a = from_host(values, {rows, length});
            for (auto first = values.begin(); first != values.end(); first += length)
                std::stable_sort(first, first + length, [](T x, T y) { return x == x && !(x <= y); });
            CHECK_SAME(sort(a, {.descending = true}), values);
        }
    }

    TEST_CASE("rows of any length sort stably by a lambda") {
        for (const std::int64_t length : {2, 17, 18, 100, 2048, 4096, 4353, 8192, 8193, 17'000}) {
            CAPTURE(length);
            const std::int64_t rows = 9;
            std::vector<float> values = random_values<float>(rows * length, -50, 50);
            const auto a = from_host(values, {rows, length});
            for (auto first = values.begin(); first != values.end(); first += length)
                std::stable_sort(first, first + length, [](float x, float y) { return std::floor(x) < std::floor(y); });
            CHECK_SAME(sort(a, [](auto x, auto y) { return floor(x) < floor(y); }), values);
        }
    }

    TEST_CASE("a row that a comparison cannot order keeps its elements, and leaves its neighbours sorted") {
        const std::int64_t length = 300;
        std::vector<float> values = random_values<float>(9 * length, -50, 50);
        for (std::int64_t i = length; i < 2 * length; i += 3) values[i] = NAN;
        std::vector<float> found =
            sort(from_host(values, {9, length}), [](auto x, auto y) { return x < y; }).to_vector();
        std::sort(&found[length], &found[2 * length], nan_last);
        for (auto first = values.begin(); first != values.end(); first += length)
            std::sort(first, first + length, nan_last);
        CHECK_SAME(from_host(found), values);
    }

    TEST_CASE("structs sort by a lambda, in both directions") {
        const auto by_corner = [](auto x, auto y) { return x[&matrix::b] < y[&matrix::b]; };
        for (const std::size_t size : {2, 9, 4097, 200'001}) {
            CAPTURE(size);
            std::vector<matrix> values = random_matrices(size);
            const auto a = from_host(values);
            std::stable_sort(values.begin(), values.end(), [](const matrix& x, const matrix& y) { return x.b < y.b; });
            CHECK_SAME(sort(a, by_corner), values);
            std::stable_sort(values.begin(), values.end(), [](const matrix& x, const matrix& y) { return x.b > y.b; });
            if (size == 4097) CHECK_SAME(sort(a, by_corner, {.descending = true}), values);
        }
    }

    TEST_CASE("a comparison that is no ordering still gives every element") {
        std::vector<std::int32_t> values(50'001);
        std::iota(values.begin(), values.end(), 0);
        std::vector<std::int32_t> shuffled = sort(from_host(values), (_1 * 7919 ^ _2 * 104729) % 5 < 2).to_vector();
        std::sort(shuffled.begin(), shuffled.end());
        CHECK((shuffled == values));
    }

    TEST_CASE("one row orders the columns of a matrix") {
        const lazy_array<float> m{{3, 1, 2, 1}, {10, 20, 30, 40}};
        const auto [keys, columns] = sort_by_key(m(0), m);
        CHECK(keys.to_vector() == std::vector<float>{1, 1, 2, 3});
        CHECK(columns.to_vector() == std::vector<float>{1, 1, 2, 3, 20, 40, 30, 10});
        CHECK_THROWS_AS(sort_by_key(m(0), m, 0), shape_error);
        CHECK_THROWS_AS(sort_by_key(m(0), zeros<float>(3)), shape_error);
    }

    TEST_CASE("order statistics are NumPy's") {
        const lazy_array<float> m{{7, 1, 4, 9}, {2, NAN, 5, 3}};
        const auto middles = median(m, 1).to_vector();
        CHECK((middles[0] == 5.5 && std::isnan(middles[1])));
        CHECK(quantile(m(0), {0, 0.25, 0.75, 1}).to_vector() == std::vector<float>{1, 3.25, 7.5, 9});
        CHECK(quantile(m(0), {0, 0.25, 0.5, 0.75, 1}).to_vector() == std::vector<float>{1, 3.25, 5.5, 7.5, 9});
        CHECK(quantile(m, 0.5, {.axis = 0, .keepdims = true}).shape() == shape{1, 4});
        CHECK(median(zeros<float>({2, 0}), 1).shape() == shape{2});
        CHECK_THROWS_AS(quantile(m, 1.5), value_error);
        const auto [largest, at] = top_k(m(1), 2);
        CHECK(largest.to_vector() == std::vector<float>{5, 3});
        CHECK(at.to_vector() == longs{2, 3});
        CHECK_THROWS_AS(top_k(m, 5), value_error);
    }

    TEST_CASE("each of many lines has its own median and its own first elements") {
        const std::int64_t lines = 7;
        const std::int64_t length = 5004;
        std::vector<double> values = random_values<double>(lines * length, -300, 300);
        values[3] = NAN;
        std::vector<double> middles;
        longs firsts(20 * lines);
        for (std::int64_t line = 0; line < lines; ++line) {
            std::vector<double> part;
            for (std::int64_t i = 0; i < length; ++i) part.push_back(values[i * lines + line]);
            const longs order = stable_order(part, nan_last);
            middles.push_back(line == 3 ? NAN : (part[order[length / 2 - 1]] + part[order[length / 2]]) / 2);
            for (std::int64_t i = 0; i < 20; ++i) firsts[i * lines + line] = order[i];
        }
        const auto m = from_host(values, {length, lines});
        CHECK_EQUAL(median(m, 0), middles);
        CHECK_SAME(top_k(m, 20, {.axis = 0, .largest = false}).indices, firsts);
    }

    TEST_CASE("a search takes a comparison, and one axis") {
        CHECK(lower_bound(lazy_array<std::int32_t>{9, 7, 7, 2}, 6.5, ops::greater).item() == 3);
        CHECK_THROWS_AS(searchsorted(zeros<float>({2, 2}), 1), shape_error);
    }

    TEST_CASE("unique and isin are NumPy's") {
        const lazy_array<float> a{{3, 1, 3}, {NAN, 1, 3}, {NAN, 0, 1}};
        CHECK_SAME(unique(a), std::vector<float>{0, 1, 3, NAN});
        const auto [values, indices, inverse, counts] = unique_all(a);
        CHECK_SAME(values, std::vector<float>{0, 1, 3, NAN, NAN});
        CHECK(indices.to_vector() == longs{7, 1, 0, 3, 6});
        CHECK(inverse.shape() == a.shape());
        CHECK(inverse.to_vector() == longs{2, 1, 2, 3, 1, 2, 4, 0, 1});
        CHECK(counts.to_vector() == longs{1, 3, 3, 1, 1});
        CHECK(unique_counts(zeros<float>(0)).counts.size() == 0);
        CHECK(isin(a, lazy_array<float>{NAN, 3, -0.0F}).to_vector() ==
              std::vector<bool>{true, false, true, false, false, true, false, true, false});
    }
}
