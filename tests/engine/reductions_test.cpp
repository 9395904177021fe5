#include <fmt/format.h>

#include <cmath>
#include <random>

#include "tests/support/harness.hpp"
#include "tests/support/process.hpp"
#include "tests/support/reference.hpp"

using namespace lazy;
using namespace lazy::test;

namespace {

constexpr float not_a_number = NAN;

std::vector<float> noise(std::size_t count, float centre) {
    std::mt19937 random(7);
    std::vector<float> values(count);
    for (float& x : values) x = std::normal_distribution<float>(centre, 1)(random);
    return values;
}

}  // namespace

/// Prints the compute units, and then a line for each way of dealing a reduction out, with a hash of its bits.
CHILD_PROGRAM(print_bits_of_sums) {
    set_schedule(schedule::cpu);
    fmt::print("{}\n", current_device().compute_units());
    const auto x = copy(sin(arange<float>(4'800'000)) * 1000);
    const auto print = [](std::string_view name, const lazy_array<float>& result) {
        const std::vector<float> values = result.to_vector();
        const std::string_view bytes(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(float));
        fmt::print("{} {}\n", name, std::hash<std::string_view>()(bytes));
    };
    for (const int size : {70'001, 1'000'003, 4'799'999}) print("whole", sum(x(slice(size))));
    for (const int rows : {3, 20, 300, 4000, 120'000, 400'000}) {
        print("rows", sum(x.reshape({rows, -1}), 1));
        print("columns", sum(x.reshape({rows, -1}), 0));
    }
    print("woven rows", sum(x.reshape({-1, 5}), 0));
    print("lines", sum(x.reshape({600, -1})(slice(), slice(7001))));
    print("two streams", sum(x(slice(1, none)) * x(slice(-1))));
    print("variance", var(x));
    for (const int size : {262'145, 1'000'003, 4'799'999}) print("scan", cumsum(x(slice(size))));
    for (const int axis : {0, 1}) print("scan of lines", cumsum(x.reshape({3, -1}), axis));
    print("scan of columns", cumsum(x.reshape({1200, -1}), 0));
    print("fold in order", reduce(x, 0.0F, [](auto a, auto b) { return a * 1.0F + b; }));
    const auto table = x.reshape({1200, -1});
    for (const int axis : {0, 1}) print("two passes", table - sum(table, {.axis = axis, .keepdims = true}));
    return 0;
}

TEST_SUITE("reductions") {
    TEST_CASE("sums along either axis agree with loops, for shapes from tall to wide") {
        for (const coordinates& extents :
             std::vector<coordinates>{{100003, 2}, {2, 100003}, {1000, 1000}, {3001, 37}, {9, 9}}) {
            const reference values = tabulate(
                type_id::int32, extents, [](const coordinates& at) { return (at[0] * 31 + at[1] * 7) % 101 - 50; });
            const any_array device = upload(values);
            for (const int axis : {0, 1}) {
                const reference expected = tabulate(type_id::int64, {extents[1 - axis]}, [&](const coordinates& at) {
                    exact total = 0;
                    for (std::int64_t i = 0; i < extents[axis]; ++i)
                        total += values.values[axis == 0 ? i * extents[1] + at[0] : at[0] * extents[1] + i];
                    return total;
                });
                CHECK(difference(sum(device, axis), expected) == "");
            }
        }
    }

    TEST_CASE("softmax is right for short, kept and long rows") {
        for (const int columns : {3, 100, 1001, 4096, 12000, 20001, 32000, 50001}) {
            const std::vector<float> host = noise(std::size_t{5} * columns, 0);
            const auto m = from_host(host, {5, columns});
            const auto e = exp(m - max(m, {.axis = 1, .keepdims = true}));
            const std::vector<float> actual = (e / sum(e, {.axis = 1, .keepdims = true})).to_vector();
            for (int row = 0; row < 5; ++row) {
                double total = 0;
                for (int i = 0; i < columns; ++i) total += std::exp(double{host[row * columns + i]});
                for (int i = row * columns; i < (row + 1) * columns; ++i)
                    REQUIRE(actual[i] * total / std::exp(double{host[i]}) == doctest::Approx(1).epsilon(2e-6));
            }
        }
    }

    TEST_CASE("a row that fills only part of what is kept takes in nothing twice, and nothing past its end") {
        const auto all = from_host(noise(std::size_t{3} * 3000, 0), {3, 3000});
        const std::vector<float> host = all.to_vector();
        for (const int columns : {1500, 1502, 2996}) {
            const auto whole = floor(all(slice(), slice(columns)) * 8);
            const std::vector<float> actual = (whole - sum(whole, {.axis = 1, .keepdims = true})).to_vector();
            std::vector<float> expected;
            for (int row = 0; row < 3; ++row) {
                float total = 0;
                for (int i = 0; i < columns; ++i) total += std::floor(host[row * 3000 + i] * 8);
                for (int i = 0; i < columns; ++i) expected.push_back(std::floor(host[row * 3000 + i] * 8) - total);
            }
            CHECK(actual == expected);
        }
    }

    TEST_CASE("long float sums stay accurate, and repeat bit for bit") {
        CHECK(sum(ones<float>(50'000'000)).item() == 5e7F);
        CHECK(sum(copy(full<float>({10'000'000, 2}, 0.1F)), 0).to_vector()[1] ==
              doctest::Approx(1e7 * double{0.1F}).epsilon(1e-6));
        CHECK(sum(copy(full<float>({400'000, 64}, 0.1F)), 0).to_vector()[63] ==
              doctest::Approx(4e5 * double{0.1F}).epsilon(1e-6));
        const auto x = from_host(noise(1'000'003, 0));
        const float first = sum(x).item();
        for (int run = 0; run < 20; ++run) REQUIRE(sum(x).item() == first);
    }

    TEST_CASE("a CPU's sums have the same bits with any number of cores") {
        std::string first;
        for (const std::string cores : {"1", "2", "8", "64"}) {
            const process_result result =
                run(child("print_bits_of_sums"), {{"LAZY_ARRAY_DEVICE", "cpu"}, {"POCL_MAX_PTHREAD_COUNT", cores}});
            REQUIRE_MESSAGE(result.status == 0, result.errors);
            REQUIRE(result.output.starts_with(cores + '\n'));
            const std::string bits = result.output.substr(cores.size());
            if (first.empty()) first = bits;
            CHECK(bits == first);
        }
    }

    TEST_CASE("a row that is read in several runs at once takes in each element once") {
        const auto positions = copy(arange<std::int32_t>(5'000'011));
        CHECK(sum(positions).item() == std::int64_t{5'000'011} * 5'000'010 / 2);
        CHECK(argmax(positions % 2'000'000).item() == 1'999'999);
    }

    TEST_CASE("the variance does not cancel") {
        const std::vector<float> host = noise(1'000'003, 10000);
        const double centre = std::accumulate(host.begin(), host.end(), 0.0) / 1'000'003;
        double squares = 0;
        for (const double x : host) squares += (x - centre) * (x - centre);
        const auto x = from_host(host);
        const auto [variance, deviation] = std::tuple{var(x), lazy::std(x, {.ddof = 1})};
        eval(variance, deviation);
        CHECK(variance.item() == doctest::Approx(squares / 1'000'003).epsilon(5e-5));
        CHECK(deviation.item() == doctest::Approx(std::sqrt(squares / 1'000'002)).epsilon(5e-5));
    }

    TEST_CASE("NaN wins extremes, ties go to the first, and the nan reductions pass over it") {
        const lazy_array<float> x{{2, not_a_number, -1, not_a_number, 5},
                                  {3, -4, 3, -4, 2},
                                  {not_a_number, not_a_number, not_a_number, not_a_number, not_a_number}};
        const std::vector<any_array> results{min(x, 1),     argmin(x, 1),    argmax(x, 1),
                                             nanmin(x, 1),  nanargmax(x, 0), nansum(x, 1),
                                             nanmean(x, 1), nanvar(x, 1),    count_nonzero(x > 2, 1),
                                             nanprod(x, 1)};
        eval(results);
        const exact n = not_a_number;
        const std::vector<std::vector<exact>> expected{{n, -4, n}, {1, 1, 0}, {1, 0, 0},    {-1, -4, n}, {1, 1, 1},
                                                       {6, 0, 0},  {2, 0, n}, {6, 10.8, n}, {1, 2, 0},   {-10, 288, 1}};
        for (std::size_t i = 0; i < results.size(); ++i) {
            const std::vector<double> actual = results[i].to_vector<double>();
            for (int row = 0; row < 3; ++row)
                CHECK((std::isnan(expected[i][row]) ? std::isnan(actual[row])
                                                    : actual[row] == doctest::Approx(expected[i][row])));
        }
    }

    TEST_CASE("empty reductions give their identity, or an error if they have none") {
        const auto none_at_all = zeros<float>(0);
        CHECK(sum(none_at_all).item() == 0);
        CHECK(prod(none_at_all).item() == 1);
        CHECK((all(none_at_all).item() && !lazy::any(none_at_all).item()));
        CHECK(std::isnan(mean(none_at_all).item()));
        CHECK(max(none_at_all, {.initial = -3}).item() == -3);
        CHECK_THROWS_WITH_AS(mean(none_at_all, {.initial = 1}), "mean: `initial` is not supported", lazy::value_error);
        CHECK(sum(zeros<float>({0, 3}), 0).to_vector() == std::vector<float>(3, 0));
        CHECK(max(zeros<float>({0, 3}), 1).shape() == shape{0});
        CHECK_THROWS_AS(max(none_at_all), shape_error);
        CHECK_THROWS_AS(argmin(none_at_all), shape_error);
        CHECK_THROWS_AS(sum(none_at_all, 1), shape_error);
        CHECK_THROWS_AS(sum(zeros({2, 2}), {0, -2}), shape_error);
    }

    TEST_CASE("a chosen accumulator keeps what the element type would lose") {
        const lazy_array<float> x{1e8, 1, 1, 1, 1, 1};
        CHECK(sum<double>(x).item() == 100000005);
    }

    TEST_CASE("a reduction over a mask selects nothing into memory") {
        const auto x = copy(arange<float>(100000));
        const auto odd = x % 2 == 1;
        const stats_change change;
        const auto [average, plain] = std::tuple{mean(x(odd) * 2), sum(x < 10, {.where = odd})};
        eval(average, plain);
        CHECK(average.item() == doctest::Approx(100000).epsilon(1e-6));
        CHECK(plain.item() == 5);
        CHECK(change.launches() <= 2);
        CHECK(change.peak_bytes() < 1 << 16);
        CHECK(min(x(x > 41.5)).item() == 42);
        CHECK_THROWS_AS(min(x(x < 0)), shape_error);
    }
}
