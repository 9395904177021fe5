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

    TEST_CASE("segments that lie end to end fold in order, whatever their length") {
        const std::vector<matrix> values = random_matrices(20'000);
        const matrix initial{2, 1, 1, 1};
        for (const std::int32_t length : {1, 7, 8, 64, 65, 1030, 9000}) {
            CAPTURE(length);
            ints offsets{0};
            std::vector<matrix> expected;
            for (std::int32_t end = length; end <= 20'000; end += length - 1 + static_cast<int>(offsets.size() % 3)) {
                expected.push_back(
                    std::accumulate(values.begin() + offsets.back(), values.begin() + end, initial, std::multiplies()));
                offsets.push_back(end);
            }
            const auto bounds = from_host(offsets);
            CHECK_SAME(
                segmented_reduce(from_host(values), bounds(slice(-1)), bounds(slice(1, none)), initial, matrix_product),
                expected);
        }
    }

    TEST_CASE("an operator that does not commute folds at positions in order") {
        for (const std::int32_t size : {33, 1100}) {
            const std::vector<matrix> values = random_matrices(size);
            const ints positions = random_values<std::int32_t>(size, 0, 5);
            std::vector<matrix> expected(5, {2, 1, 1, 1});
            auto folds = from_host(expected);
            for (std::int32_t i = 0; i < size; ++i) expected[positions[i]] = expected[positions[i]] * values[i];
            fold_at(folds, from_host(positions), from_host(values), matrix_product);
            CHECK_SAME(folds, expected);
        }
    }

    TEST_CASE("offsets that can be written unseen are checked each time") {
        const auto a = from_host(ints{1, 2, 3, 4});
        ints lent{0, 2};
        const auto borrowed = borrow(lent);
        auto own = from_host(ints{2, 4});
        const host_view ends(own);
        CHECK(segmented_reduce(a, borrowed, borrowed, 0).to_vector() == ints{0, 0});
        CHECK(segmented_reduce(a, own, own, 0).to_vector() == ints{0, 0});
        lent[1] = 5;
        ends[1] = 5;
        CHECK_THROWS_AS(segmented_reduce(a, borrowed, borrowed, 0), index_error);
        if (!current_device().is_gpu()) CHECK_THROWS_AS(segmented_reduce(a, own, own, 0), index_error);
    }

    TEST_CASE("values move with the keys of their segments") {
        const auto keys = from_host(ints{1, 5, 5, 9, 0, 2, 3});
        const auto sorted = segmented_sort_by_key(keys, arange<std::int32_t>(7), from_host(ints{5, 0}),
                                                  from_host(ints{7, 4}), {.descending = true});
        CHECK(sorted.keys.to_vector() == ints{9, 5, 5, 1, 0, 3, 2});
        CHECK(sorted.values.to_vector() == ints{3, 1, 2, 0, 4, 6, 5});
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

    TEST_CASE("an operator says which neighbouring keys are equal") {
        const auto is_near = [](auto a, auto b) { return abs(a - b) < 2; };
        const auto keys = from_host(ints{1, 2, 3, 7, 8, 1});
        CHECK(reduce_by_key(keys, keys, ops::plus, is_near).values.to_vector() == ints{6, 15, 1});
        CHECK(unique_by_key(keys, keys, is_near).values.to_vector() == ints{1, 7, 1});
    }
}
