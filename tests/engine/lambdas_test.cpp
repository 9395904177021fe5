// Inside a user's operator, an element is one element.
#include <cmath>

#include "tests/support/harness.hpp"
#include "tests/support/reference.hpp"

using namespace lazy;
using namespace lazy::placeholders;
using namespace lazy::test;
using floats = std::vector<float>;
using longs = std::vector<std::int64_t>;

TEST_SUITE("lambdas") {
    TEST_CASE("a reduction runs over the captured array, not over the operator's elements") {
        const lazy_array<float> a{{1, 2, 3}, {4, 5, 6}};
        const lazy_array<float> x{1, 2, 4};
        CHECK(generate(2, [&](auto i) { return sum(a(i)); }).to_vector() == floats{6, 15});
        CHECK(generate(2, [&](auto i) { return max(a(i)); }).to_vector() == floats{3, 6});
        CHECK(generate(2, [&](auto i) { return dot(a(i), x); }).to_vector() == floats{17, 38});
        CHECK(generate(2, [&](auto i) { return sum(x(arange(2) + i)); }).to_vector() == floats{3, 6});
        CHECK(transform(x, [&](auto xi) { return sum(abs(xi - x)); }).to_vector() == floats{4, 3, 5});
        CHECK(transform(x, [&](auto xi) { return argmin(abs(xi - x)); }).to_vector() == longs{0, 1, 2});
        CHECK(transform(x, [&](auto xi) { return sum(x(x > xi)); }).to_vector() == floats{6, 4, 0});
        CHECK(filter(x, [&](auto xi) { return sum(x < xi) == 1; }).to_vector() == floats{2});
        const auto last = [](auto /*unused*/, auto later) { return later; };
        CHECK(generate(2, [&](auto i) { return reduce(a(i), 0.0F, last); }).to_vector() == floats{3, 6});
    }

    TEST_CASE("all pairs are one kernel that stores no matrix") {
        const auto x = copy(arange<float>(3000));
        const stats_change change;
        const auto distances = transform(x, [&](auto xi) { return sum(abs(xi - x)); });
        CHECK(kernels_in(explain(distances)) == 1);
        CHECK(distances.to_vector()[1] == 1 + 2998 * 2999 / 2);
        CHECK(change.peak_bytes() < 3000 * 3000 * 4 / 10);
    }

    TEST_CASE("a second index indexes what the first gave") {
        lazy_array<float> s{{1, 2}, {3, 4}};
        CHECK(generate(2, [&](auto i) { return s(i)(0); }).to_vector() == floats{1, 3});
        const auto same = generate({2, 2}, [&](auto i, auto j) { return s(i)(j); });
        CHECK(same.shape() == shape{2, 2});
        CHECK(same.to_vector() == floats{1, 2, 3, 4});
    }

    TEST_CASE("an operator inside another keeps its own elements") {
        const auto weighted = generate(3, [](auto i) { return sum(generate(4, [&](auto j) { return 10 * i + j; })); });
        CHECK(weighted.to_vector() == longs{6, 46, 86});
    }

    TEST_CASE("a tuple or a pair gives a tuple of arrays") {
        const auto [half, is_odd, seven] = generate(3, [](auto i) { return std::tuple{i / 2, i % 2 == 1, 7}; });
        CHECK(half.to_vector() == std::vector{0.0, 0.5, 1.0});
        CHECK(is_odd.to_vector() == std::vector{false, true, false});
        CHECK(seven.to_vector() == std::vector{7, 7, 7});
        const auto [low, high] = transform(arange(2), [](auto v) { return std::pair{v - 1, v + 1}; });
        CHECK((low.to_vector() == longs{-1, 0} && high.to_vector() == longs{1, 2}));
    }

    TEST_CASE("a read is out of range only on the side that is taken") {
        const lazy_array<float> x{1, 2, 4};
        CHECK(generate(3, [&](auto i) { return where(i < 2, x(i + 1), 0.0F); }).to_vector() == floats{2, 4, 0});
        CHECK(generate(3, [&](auto i) { return where(i == 2, 0.0F, x(i + 1)); }).to_vector() == floats{2, 4, 0});
        CHECK(generate(3, [&](auto i) { return i < 2 && x(i + 1) > 2; }).to_vector() ==
              std::vector{false, true, false});
        CHECK(generate(3, [&](auto i) { return i > 1 || x(i + 1) > 2; }).to_vector() == std::vector{false, true, true});
        const auto named = generate(4, [&](auto i) {
            const auto next = x(i + 1);
            return where(i == 0, next, 0.0F) + where(i == 1, -next, 9.0F);
        });
        CHECK(named.to_vector() == floats{11, -4, 9, 9});
        const auto window = generate(3, [&](auto i) { return sum(where(arange(2) + i < 3, x(arange(2) + i), 0.0F)); });
        CHECK(window.to_vector() == floats{3, 6, 4});
        CHECK(for_loop(9, 0.0F, [&](auto k, auto t) { return t + where(k < 3, x(k), 0.0F); }).item() == 7);
        CHECK_THROWS_AS(generate(3, [&](auto i) { return where(i > 0, x(i + 1), 0.0F); }).to_vector(), index_error);
        CHECK_THROWS_AS(generate(3, [&](auto i) { return where(i < 2, x(i + 1), x(i + 1)); }).to_vector(), index_error);
    }

    TEST_CASE("an empty array may be indexed by a read that never happens") {
        const lazy_array<float> empty;
        CHECK(generate(0, [&](auto i) { return empty(i); }).size() == 0);
        CHECK(generate(2, [&](auto i) { return where(i < 0, empty(i), 5.0F); }).to_vector() == floats{5, 5});
        CHECK_THROWS_WITH_AS(generate(2, [&](auto i) { return empty(i); }).to_vector(), doctest::Contains("extent 0"),
                             index_error);
    }

    TEST_CASE("a loop on the side that is not taken does not run") {
        const auto halvings = generate(3, [](auto n) {
            const auto is_even = [](auto v, auto /*unused*/) { return v % 2 == 0; };
            const auto halve = [](auto v, auto count) { return std::tuple{v >> 1, count + 1}; };
            return where(n > 0, std::get<1>(while_loop(std::tuple{n, 0}, is_even, halve)), -1);
        });
        CHECK(halvings.to_vector() == std::vector{-1, 0, 1});
    }

    TEST_CASE("loops and comparisons reduce too") {
        const lazy_array<float> a{{9, 2, 3}, {4, 5, 1}, {0, 0, 11}};
        CHECK(for_loop(3, 0.0F, [&](auto k, auto t) { return 2 * t + max(a(k)); }).item() == 57);
        CHECK(for_loop(2, 0.0F, [&](auto k, auto t) { return t + var(a(k)); }).item() == doctest::Approx(112.0 / 9));
        const auto by_sum = sort(arange(3), [&](auto i, auto j) { return sum(a(i)) < sum(a(j)); });
        CHECK(by_sum.to_vector() == longs{1, 2, 0});
        const auto tenths = full<float>({2, 3'000'000}, 0.1F);
        const auto add_row = [&](auto k, auto t) { return t + sum(tenths(k)); };
        CHECK(for_loop(2, 0.0F, add_row).item() == doctest::Approx(600'000).epsilon(1e-6));
        const lazy_array<float> endless{{1, INFINITY, 2}};
        CHECK(std::isinf(for_loop(1, 0.0F, [&](auto k, auto t) { return t + sum(endless(k)); }).item()));
    }

    TEST_CASE("a loop may index the pending result of another") {
        const auto powers = for_loop(arange<int>(4), 1, [](auto /*unused*/, auto t) { return 2 * t; });
        CHECK(for_loop(4, 0, [&](auto k, auto t) { return t + powers(k); }).item() == 15);
    }

    TEST_CASE("a pending selection stays pending, and what it leaves out indexes nothing") {
        const lazy_array<int> indices{0, 7, 1};
        const lazy_array<float> table{10, 20};
        const stats_change change;
        CHECK(sum(transform(indices(indices < 2), [](auto v) { return v + 1; })).item() == 3);
        CHECK(change.launches() == 1);
        CHECK(transform(indices(indices < 2), [&](auto v) { return table(v); }).to_vector() == floats{10, 20});
    }

    TEST_CASE("a function with side effects runs once for each element of the operator that calls it") {
        lazy_array<int> calls{0};
        const auto count = cl_function<int(int)>("int f(int x, global int* n) { atomic_inc(n); return 2 * x; }", "f")
                               .with(writable(calls));
        const auto totals = generate(3, [&](auto i) { return sum(count(arange(4) + i)) + count(5); });
        CHECK(totals.to_vector() == longs{22, 30, 38});
        CHECK(calls.item() == 15);
        CHECK_THROWS_AS(for_loop(3, 0, [&](auto /*unused*/, auto t) { return t + count(1); }), value_error);
    }

    TEST_CASE("what cannot be done for each element is refused by name") {
        const lazy_array<float> a{{1, 2, 3}, {4, 5, 6}};
        const lazy_array<float> x{1, 2, 4};
        CHECK_THROWS_WITH_AS(transform(x, [&](auto v) { return v + x; }), doctest::Contains("one element"),
                             shape_error);
        CHECK(transform(x, _1 + x).to_vector() == floats{2, 4, 8});
        CHECK_THROWS_WITH_AS(generate(2, [&](auto i) { return sort(a(i))(0); }), doctest::Contains("sort"), type_error);
        CHECK_THROWS_AS(generate(2, [&](auto i) { return cumsum(a(i))(1); }), type_error);
        CHECK_THROWS_AS(generate(2, [&](auto i) { return median(a(i)); }), type_error);
        CHECK_THROWS_AS(generate(2, [&](auto i) { return a(i).item(0); }), type_error);
        CHECK_THROWS_AS(for_loop(2, x, [](auto /*unused*/, auto v) { return v / sum(v); }), type_error);
        const auto captures = [&](auto v) { return reduce(x, 0.0F, [&](auto p, auto q) { return p + q * v; }); };
        CHECK_THROWS_WITH_AS(transform(x, captures), doctest::Contains("cannot capture"), value_error);
        random::generator numbers(1);
        CHECK_THROWS_WITH_AS(transform(x, [&](auto v) { return v + numbers.random<float>({}); }),
                             doctest::Contains("same numbers"), value_error);
        CHECK(numbers.random<float>(2).size() == 2);
    }
}
