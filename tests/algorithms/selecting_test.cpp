#include "tests/algorithms/inputs.hpp"

using namespace lazy;
using namespace lazy::test;
using namespace lazy::placeholders;
using longs = std::vector<std::int64_t>;

TEST_SUITE("selecting") {
    TEST_CASE("filter matches copy_if at every size, and never stores its input") {
        for (const std::size_t size : edge_sizes()) {
            const std::vector<float> values = awkward_floats(size);
            const auto a = from_host(values);
            for (const float least : {-1.0F, 2e7F, INFINITY}) {
                CAPTURE(size);
                CAPTURE(least);
                std::vector<float> expected;
                for (const float x : values) {
                    if (x * x > least) expected.push_back(x * x);
                }
                const stats_change change;
                CHECK_SAME(filter(a * a, _1 > least), expected);
                CHECK(change.peak_bytes() <
                      4.6 * static_cast<double>(expected.size()) + static_cast<double>(size) / 16 + 8192);
            }
        }
    }

    TEST_CASE("elements that cluster where a sample does not look are all kept") {
        const auto positions = arange<std::int32_t>(8192 * 3 * 256);
        const auto kept = filter(positions, floor_divide(_1, 8192) % 3 == 1);
        CHECK(kept.size() == 8192 * 256);
        CHECK(kept.item(-1) == 8192 * (3 * 256 - 1) - 1);
    }

    TEST_CASE("a sum over two filters stores nothing") {
        const auto values = random_values<std::int32_t>(1'000'000, 0, 100);
        const auto a = from_host(values);
        const stats_change change;
        CHECK(sum(filter(filter(a, _1 > 10), _1 < 20)).item() ==
              std::accumulate(values.begin(), values.end(), 0,
                              [](int sum, int x) { return x > 10 && x < 20 ? sum + x : sum; }));
        CHECK(change.launches() <= 2);
        CHECK(change.peak_bytes() < 100'000);
    }

    TEST_CASE("structs are selected from a view") {
        const std::vector<matrix> values = random_matrices(20'001);
        std::vector<matrix> expected;
        std::copy_if(values.rbegin(), values.rend(), std::back_inserter(expected),
                     [](const matrix& m) { return m.b > 500; });
        CHECK_SAME(filter(flip(from_host(values)), [](auto m) { return m[&matrix::b] > 500; }), expected);
    }

    TEST_CASE("nonzero gives coordinates") {
        const auto at = nonzero(lazy_array<float>{{0, 2, 0}, {NAN, 0, -1}});
        eval(at);
        CHECK(at[0].to_vector() == longs{0, 1, 1});
        CHECK(at[1].to_vector() == longs{1, 0, 2});
        CHECK(nonzero(zeros<float>({0, 3}))[1].size() == 0);
        CHECK_THROWS_AS(filter(zeros<float>(3), zeros<bool>(4)), shape_error);
    }

    TEST_CASE("put lets the last duplicate win, and add_at adds them all") {
        for (const auto& [count, extent] : {std::pair(2, 5), {4097, 50}, {3000, 2'000'000}, {300'001, 100'000}}) {
            CAPTURE(count);
            auto indices = random_values<std::int32_t>(count, -extent, extent);
            std::copy_n(indices.begin(), count / 3, indices.end() - count / 3);
            const auto values = random_values<float>(count, 1, 100);
            std::vector<float> last(extent);
            std::vector<float> sums(extent);
            for (int i = 0; i < count; ++i)
                sums[(indices[i] + extent) % extent] += last[(indices[i] + extent) % extent] = values[i];
            auto written = zeros<float>(extent);
            auto added = written;
            eval(written);
            put(written, from_host(indices), from_host(values));
            add_at(added, from_host(indices), from_host(values));
            CHECK_SAME(written, last);
            CHECK_SAME(added, sums);
        }
    }

    TEST_CASE("a write through a few indices costs no copy of the target") {
        auto a = from_host(std::vector<float>(4'000'000));
        const auto indices = lazy_array<std::int32_t>{5, 9, 5};
        const auto values = lazy_array<float>{1, 2, 3};
        const stats_change change;
        put(a, indices, values);
        add_at(a, indices, values);
        CHECK(change.peak_bytes() < 100'000);
        CHECK(a.item(5) == 7);
    }

    TEST_CASE("several arrays share one put, and read their old values") {
        lazy_array<float> a{1, 2, 3, 4};
        lazy_array<std::int32_t> b{5, 6, 7, 8};
        const auto old = a;
        put(std::tie(a, b), lazy_array<std::int32_t>{3, 0, 1}, std::tuple(a(slice(2)), 9));
        CHECK(a.to_vector() == std::vector<float>{2, 1, 3, 1});
        CHECK(b.to_vector() == std::vector{9, 9, 7, 9});
        CHECK(old.to_vector() == std::vector<float>{1, 2, 3, 4});
    }

    TEST_CASE("add_at takes rows, and works through an alias") {
        lazy_array<float> m{{1, 2}, {3, 4}, {5, 6}};
        auto lower = m.view(slice(1, none));
        add_at(lower, std::vector{1, 1, 0}, lazy_array<float>{10, 20});
        CHECK(m.to_vector() == std::vector<float>{1, 2, 13, 24, 25, 46});
    }

    TEST_CASE("a bad index marks the target") {
        lazy_array<float> a{1, 2, 3};
        auto b = a;
        const lazy_array<std::int32_t> indices{0, 3};
        put(a, indices, lazy_array<float>{1, 2});
        add_at(b, indices, lazy_array<float>{1, 2});
        CHECK_THROWS_AS(a.to_vector(), index_error);
        CHECK_THROWS_AS(b.to_vector(), index_error);
        auto counts = zeros<std::int32_t>(3);
        CHECK_THROWS_AS(add_at(counts, indices, std::complex(0.5, 1.0)), type_error);
        CHECK_THROWS_AS(add_at(counts, indices, counts), shape_error);
    }
}
