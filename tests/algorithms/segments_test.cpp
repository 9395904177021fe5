#include "tests/algorithms/inputs.hpp"

using namespace lazy;
using namespace lazy::test;
using ints = std::vector<std::int32_t>;

TEST_SUITE("segments") {
    TEST_CASE("uneven, empty and overlapping segments fold in order") {
        for (const std::int32_t size : {0, 31, 1024, 70'001}) {
            CAPTURE(size);
            const std::vector<matrix> values = random_matrices(size);
            ints starts = random_values<std::int32_t>(300, 0, size + 1);
            ints ends;
            for (const std::int32_t start : starts) ends.push_back(std::min(size, start + (1 << ends.size() % 18) - 1));
            starts[0] = 0;
            ends[0] = size;
            const matrix initial{2, 1, 1, 1};
            std::vector<matrix> expected;
            for (std::size_t i = 0; i < starts.size(); ++i) {
                expected.push_back(
                    std::accumulate(values.begin() + starts[i], values.begin() + ends[i], initial, std::multiplies()));
            }
            CHECK_SAME(segmented_reduce(from_host(values), from_host(starts), from_host(ends), initial, matrix_product),
                       expected);
        }
    }

    TEST_CASE("segments in any order are sorted, and the gaps stay") {
        std::vector<float> values = awkward_floats(40'000);
        const ints starts{30'000, 5, 9, 9, 20, 29'999, 100};
        const ints ends{40'000, 9, 9, 12, 25'000, 30'000, 100};
        const auto sorted = segmented_sort(from_host(values), from_host(starts), from_host(ends));
        for (std::size_t i = 0; i < starts.size(); ++i)
            std::stable_sort(values.begin() + starts[i], values.begin() + ends[i], nan_last);
        CHECK_SAME(sorted, values);
    }

    TEST_CASE("bad offsets are named") {
        const auto a = from_host(awkward_floats(10));
        CHECK_THROWS_WITH_AS(segmented_reduce(a, from_host(ints{0, 4}), from_host(ints{4, 11}), 0),
                             "segmented_reduce: segment 1, from 4 up to 11, is not a range within 10 elements",
                             index_error);
        CHECK_THROWS_AS(segmented_sort(a, from_host(ints{0, 5}), from_host(ints{2, 4})), index_error);
        CHECK_THROWS_WITH_AS(segmented_sort(a, from_host(ints{3, 0}), from_host(ints{6, 4})),
                             "segmented_sort: segments overlap at element 3", value_error);
        CHECK_THROWS_AS(segmented_reduce(a, from_host(ints{0}), from_host(ints{1, 2}), 0), shape_error);
        CHECK_THROWS_AS(segmented_reduce(a, a, a, 0), type_error);
        CHECK_THROWS_AS(reduce_by_key(a, zeros<float>(3)), shape_error);
    }

    TEST_CASE("runs of equal keys are folded, or give their first value") {
        for (const std::size_t size : {0, 100'001}) {
            const ints keys = random_values<std::int32_t>(size, 0, 2);
            const ints values = random_values<std::int32_t>(size, -50, 50, 2);
            ints run_keys;
            ints sums;
            ints firsts;
            for (std::size_t i = 0; i < size; ++i) {
                if (i == 0 || keys[i] != keys[i - 1])
                    run_keys.push_back(keys[i]), sums.push_back(0), firsts.push_back(values[i]);
                sums.back() += values[i];
            }
            const auto reduced = reduce_by_key(from_host(keys), from_host(values));
            CHECK_SAME(reduced.keys, run_keys);
            CHECK_SAME(reduced.values, sums);
            CHECK_SAME(unique_by_key(from_host(keys), from_host(values), ops::equal_to).values, firsts);
        }
    }
}
