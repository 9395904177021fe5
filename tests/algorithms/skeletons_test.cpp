// Every skeleton once, at sizes that a simulator can take: tests/scripts/oclgrind_test.py runs this under Oclgrind.
// Oclgrind takes what lies past the host's last write to a buffer for uninitialised, even after a kernel has written
// it. So the sizes here are such that no array takes over the pooled buffer of a slightly shorter upload.
#include <complex>

#include "lib/linalg/availability.hpp"
#include "lib/ops/conversion.hpp"
#include "lib/ops/primitives.hpp"
#include "tests/algorithms/inputs.hpp"

using namespace lazy;
using namespace lazy::test;
using namespace lazy::placeholders;
using ints = std::vector<std::int32_t>;

namespace {

/// What `matmul` would be if the matrices were larger than a simulator can take.
lazy_array<float> as_large_product(const lazy_array<float>& a, const lazy_array<float>& b) {
    const detail::primitive_job job{.name = "matmul",
                                    .attributes = detail::product_attributes{},
                                    .operands = {detail::node_of(a), detail::node_of(b)},
                                    .functions = detail::function_of(detail::op::multiply, a.dtype()),
                                    .results = {{a.dtype(), {a.shape()[0], b.shape()[1]}}}};
    return detail::array_of(detail::results_of(job)[0]).as<float>();
}

}  // namespace

TEST_SUITE("skeletons") {
    TEST_CASE("maps and reductions") {
        const std::int32_t rows = 37;
        const std::int32_t columns = 301;
        const ints values = random_values<std::int32_t>(std::size_t{rows} * columns, -99, 100);
        const auto m = from_host(values, {rows, columns});
        ints row_sums(rows);
        ints column_sums(columns);
        ints transposed(values.size());
        for (std::int32_t i = 0; i < rows * columns; ++i) {
            row_sums[i / columns] += values[i];
            column_sums[i % columns] += values[i];
            transposed[i % columns * rows + i / columns] = values[i] + 1;
        }
        ints centred = values;
        for (std::int32_t i = 0; i < rows * columns; ++i) centred[i] -= row_sums[i / columns];
        CHECK_SAME(m.transpose() + 1, transposed);
        CHECK_SAME(sum<std::int32_t>(m, 1), row_sums);
        CHECK_SAME(sum<std::int32_t>(m, 0), column_sums);
        CHECK_SAME(m - sum<std::int32_t>(m, {.axis = 1, .keepdims = true}), centred);
        CHECK(sum(arange<std::int32_t>(70'000)).item() == 70'000LL * 69'999 / 2);
    }

    TEST_CASE("woven loads and stores stay within their arrays") {
        // A power of two bytes, so that the buffer ends with the last element.
        const auto values = random_values<float>(256, 0, 9);
        const auto a = from_host(values);
        std::vector<std::complex<float>> expected(64);
        for (std::size_t i = 0; i < expected.size(); ++i) expected[i] = {values[66 + 3 * i], values[3 + 4 * i]};
        CHECK((a(slice(66, none, 3)) + a(slice(3, none, 4)) * std::complex<float>(0, 1)).to_vector() == expected);
    }

    TEST_CASE("scans") {
        ints values = random_values<std::int32_t>(4501, -99, 100);
        const auto a = from_host(values);
        ints down(values.begin(), values.begin() + 4200);
        for (std::size_t i = 2100; i < down.size(); ++i) down[i] += down[i - 2100];
        CHECK_SAME(cumsum<std::int32_t>(a(slice(4200)).reshape({2, 2100}), 0), down);
        std::partial_sum(values.begin(), values.end(), values.begin());
        CHECK_SAME(cumsum<std::int32_t>(a), values);
        CHECK(reduce(a, 5, _2 + _1).item() == values.back() + 5);
    }

    TEST_CASE("compaction, counting and scatters") {
        const ints values = random_values<std::int32_t>(4501, 0, 50);
        const auto a = from_host(values);
        ints kept;
        std::vector<std::int64_t> counts(63);
        ints sums(50);
        ints last(9000);
        for (std::size_t i = 0; i < values.size(); ++i) {
            if (values[i] > 20) kept.push_back(values[i]);
            ++counts[values[i]];
            if (i < 1200) sums[values[i]] += values[i];
            if (i < 600) last[std::size_t{170} * values[i]] = static_cast<std::int32_t>(i);
        }
        CHECK_SAME(filter(a, _1 > 20), kept);
        CHECK_SAME(histogram_even(a, 63, 0, 63), counts);
        auto added = zeros<std::int32_t>(50);
        add_at(added, a(slice(1200)), a(slice(1200)));
        CHECK_SAME(added, sums);
        auto written = zeros<std::int32_t>(9000);
        put(written, a(slice(600)) * 170, arange<std::int32_t>(600));
        CHECK_SAME(written, last);
    }

    TEST_CASE("an interior and its edges") {
        constexpr int side = 37;
        const std::vector<std::int32_t> old = random_values<std::int32_t>(side * side, -99, 100);
        auto u = from_host(old, {side, side});
        auto v = from_host(old, {side, side});
        const slice middle(1, -1);
        v(middle, middle) += roll(u, {1, -1}, {0, 1})(middle, middle);
        u = roll(u, {-1, 2}, {0, 1}) - u;
        std::vector<std::int32_t> added = old;
        std::vector<std::int32_t> differences = old;
        for (int row = 0; row < side; ++row) {
            for (int column = 0; column < side; ++column) {
                const int own = row * side + column;
                if (row % (side - 1) != 0 && column % (side - 1) != 0) added[own] += old[own - side + 1];
                differences[own] = old[(row + 1) % side * side + (column + side - 2) % side] - old[own];
            }
        }
        CHECK_SAME(u, differences);
        CHECK_SAME(v, added);
    }

    TEST_CASE("products, with a fold and with a softmax") {
        // Row i of the product is 19 times i % 3.
        const std::int64_t rows = 9;
        const auto a = copy(broadcast_to((arange<float>(rows) % 3).reshape({rows, 1}), {rows, 19}));
        const auto b = copy(ones<float>({19, 16}));
        eval(a, b);
        std::vector<float> greatest(rows);
        for (std::int64_t i = 0; i < rows; ++i) greatest[i] = 19.0F * static_cast<float>(i % 3);
        CHECK_SAME(as_large_product(a, b)(slice(), -1), greatest);
        const auto folded = max(as_large_product(a, b), 1);
        CHECK_SAME(folded, greatest);
        const auto scores = as_large_product(a, b);
        const auto weights = exp(scores - max(scores, {.axis = 1, .keepdims = true}));
        const auto mixed = as_large_product(weights / sum(weights, {.axis = 1, .keepdims = true}), b(slice(16)));
        CHECK_SAME(mixed, std::vector<float>(rows * 16, 1));
    }

    TEST_CASE("sorts and segments") {
        std::vector<std::int16_t> values = random_values<std::int16_t>(1101, -999, 1000);
        const auto a = from_host(values);
        const std::int64_t total = std::accumulate(values.begin() + 3, values.end(), 0);
        CHECK(
            segmented_reduce(a, from_host(ints{3, 9}), from_host(ints{1101, 9}), zeros<std::int64_t>({})).to_vector() ==
            std::vector<std::int64_t>{total, 0});
        std::vector<std::int16_t> by_rows(values.begin(), values.begin() + 1089);
        for (auto row = by_rows.begin(); row != by_rows.end(); row += 11) std::sort(row, row + 11);
        CHECK_SAME(sort(a(slice(1089)).reshape({99, 11})), by_rows);
        std::sort(values.begin(), values.end());
        CHECK_SAME(sort(a), values);
        CHECK(median(a).item() == values[550]);
        CHECK_SAME(top_k(a, 200).values, std::vector(values.rbegin(), values.rbegin() + 200));
        CHECK_SAME(sort(a, ops::less), values);
        std::vector<std::int16_t> shuffled = sort(a, (_1 * 31 ^ _2 * 17) % 5 < 2).to_vector();
        std::sort(shuffled.begin(), shuffled.end());
        CHECK((shuffled == values));
    }

    TEST_CASE("solvers of small matrices") {
        if (!detail::is_available(detail::library::lapack)) return test::skip("built without lapacke");
        const int count = 257;
        const int n = 3;
        // With min(i, j) + 1 at (i, j), the factor is a triangle of ones, and every step is exact.
        std::vector<double> values;
        std::vector<double> factor;
        std::vector<double> sides;
        for (int at = 0; at < count * n * n; ++at) {
            const int i = at / n % n;
            const int j = at % n;
            values.push_back(std::min(i, j) + 1);
            factor.push_back(j <= i ? 1 : 0);
            if (j == 0) sides.push_back((i + 1) * (2 * n - i) / 2.0);
        }
        const auto a = from_host(values, {count, n, n});
        CHECK_SAME(linalg::cholesky(a), factor);
        CHECK_SAME(linalg::solve(a, from_host(sides, {count, n, 1})), std::vector<double>(sides.size(), 1));
    }

    TEST_CASE("rows at positions and in segments") {
        constexpr std::int32_t rows = 2200, width = 9;
        const auto values = random_values<std::int32_t>(rows * width, 0, 100);
        const auto labels = random_values<std::int32_t>(rows, 0, 3);
        std::vector<std::int32_t> by_label(3 * width), by_segment(2 * width);
        for (std::int32_t i = 0; i < rows * width; ++i) {
            by_label[labels[i / width] * width + i % width] += values[i];
            by_segment[(i < 2 * width ? 0 : width) + i % width] += values[i];
        }
        const auto table = from_host(values, {rows, width});
        auto totals = zeros<std::int32_t>({3, width});
        add_at(totals, from_host(labels), table);
        CHECK(totals.to_vector() == by_label);
        CHECK(reduceat(table, from_host(std::vector<std::int64_t>{0, 2}), 0).to_vector() == by_segment);
    }
}
