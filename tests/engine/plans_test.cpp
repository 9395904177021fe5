// How many plans a program makes, and what the planner's rewrites leave of a graph.
#include <algorithm>
#include <numeric>

#include "tests/support/harness.hpp"
#include "tests/support/reference.hpp"

using namespace lazy;
using namespace lazy::test;

namespace {

constexpr int moves = 1000;
constexpr int few_plans = 50;

std::vector<int> whole_numbers(int size) {
    std::vector<int> values(size);
    std::iota(values.begin(), values.end(), 0);
    return values;
}

/// The list of operations that `explain` gives for a plan of one kernel.
std::string operations_in(const any_array& array) {
    const std::string text = explain(array);
    REQUIRE(kernels_in(text) == 1);
    const std::string_view heading = "operations: ";
    const std::size_t start = text.find(heading) + heading.size();
    return text.substr(start, text.find('\n', start) - start);
}

}  // namespace

TEST_SUITE("plans") {
    TEST_CASE("writes to moving rows share a few plans") {
        constexpr int width = 37;
        std::vector<int> expected = whole_numbers((moves + 1) * width);
        auto table = from_host(expected, {moves + 1, width});
        const stats_change change;
        for (int row = 1; row <= moves; ++row) {
            table(row) = table(row - 1) + row;
            eval(table);
            for (int i = row * width; i < (row + 1) * width; ++i) expected[i] = expected[i - width] + row;
        }
        CHECK(table.to_vector() == expected);
        CHECK(change.plans() < few_plans);
    }

    TEST_CASE("swaps of moving elements share a few plans, also at indices that the device holds") {
        std::vector<int> expected = whole_numbers(moves);
        auto line = from_host(expected);
        const auto places = from_host(expected);
        const stats_change change;
        for (int i = 0; i < moves; ++i) {
            const int other = i * 7 % moves;
            const lazy_array<int> kept = line(i);
            line(i) = line(other);
            line(places(other)) = kept + 1;
            std::swap(expected[i], expected[other]);
            ++expected[other];
        }
        CHECK(line.to_vector() == expected);
        CHECK(change.plans() < few_plans);
    }

    TEST_CASE("moving reads of a stored and of a pending array share a few plans") {
        const auto stored = from_host(whole_numbers(3 * moves));
        const stats_change change;
        int wrong = 0;
        for (int i = 0; i < moves; ++i) {
            const auto pending = stored * 2;
            const int total = sum(stored(slice(i, i + 20)) + pending(slice(2 * i, 2 * i + 20))).astype<int>().item();
            wrong += total != 100 * i + 570 ? 1 : 0;
        }
        CHECK(wrong == 0);
        CHECK(change.plans() < few_plans);
    }

    TEST_CASE("windows that pass through each other share a few plans") {
        constexpr int length = 100;
        std::vector<int> expected = whole_numbers(moves + length);
        auto line = from_host(expected);
        const stats_change change;
        for (int to = 0; to < moves; ++to) {
            const int from = moves - to;
            line(slice(to, to + length)) = line(slice(from, from + length)) + 1;
            eval(line);
            const std::vector<int> source(expected.begin() + from, expected.begin() + from + length);
            std::ranges::transform(source, expected.begin() + to, [](int value) { return value + 1; });
        }
        CHECK(line.to_vector() == expected);
        CHECK(change.plans() < few_plans);
    }

    TEST_CASE("a plan that is in use outlives thousands of others, and one that is not does not") {
        constexpr int steps = 2500;
        const auto source = from_host(whole_numbers(100 + steps));
        const auto plans_at = [&](int step) {
            const stats_change change;
            eval(source(slice(0, step + 1, step)) * 3 - 5);
            return change.plans();
        };
        REQUIRE(plans_at(98) == 1);
        REQUIRE(plans_at(99) == 1);
        std::int64_t remade = 0;
        for (int step = 100; step < 100 + steps; ++step) {
            plans_at(step);
            remade += step % 100 == 0 ? plans_at(99) : 0;
        }
        CHECK(remade == 0);
        CHECK(plans_at(100 + steps - 1000) == 0);
        CHECK(plans_at(98) == 1);
    }

    TEST_CASE("rewrites drop work that cancels") {
        const lazy_array<int> x{3, 0, -7};
        const auto zero = copy(x == 0);
        CHECK(operations_in(-(-x) * x) == "1 load, 1 multiply");
        CHECK(operations_in(~~x * x) == "1 load, 1 multiply");
        CHECK(operations_in(x.astype<double>().astype<int>() * x) == "1 load, 1 multiply");
        CHECK(operations_in(where(!!zero, x, 5)) == "2 load, 1 where");
        const auto chosen = where(!zero, x, 5);
        CHECK(operations_in(chosen) == "2 load, 1 where");
        CHECK(chosen.to_vector() == std::vector{3, 5, -7});
    }

    TEST_CASE("rewrites keep a cast that changes a value") {
        const lazy_array<int> x{300, -1, (1 << 24) + 1};
        CHECK(x.astype<std::int8_t>().astype<int>().to_vector() == std::vector{44, -1, 1});
        CHECK(x.astype<float>().astype<int>().to_vector() == std::vector{300, -1, 1 << 24});
        CHECK(x.astype<double>().astype<std::uint8_t>().to_vector() == std::vector<std::uint8_t>{255, 0, 255});
        CHECK(x.astype<std::uint32_t>().astype<std::int64_t>().to_vector() ==
              std::vector<std::int64_t>{300, 0xffffffff, (1 << 24) + 1});
    }
}
