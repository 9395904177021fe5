// The typed forms of lib/numeric. The values are those of the examples in NumPy's manual, or follow from a formula.
// tests/python compares the same implementations with NumPy on many more inputs.
#include <algorithm>
#include <complex>
#include <limits>
#include <numbers>
#include <vector>

#include <lazy_array/lazy_array.hpp>

#include "tests/support/harness.hpp"

namespace {

using lazy::any_array, lazy::lazy_array, lazy::none, lazy::shape, lazy::slice;
using std::int64_t;

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

lazy_array<int> counting(const shape& extents) { return lazy::arange<int>(extents.elements()).reshape(extents); }

/// Compiles only for an array of `T`, and tells whether the array has that type at run time too, and this shape.
template <class T>
bool is(const lazy_array<std::type_identity_t<T>>& array, const shape& extents) {
    return array.dtype() == lazy::dtype::of<T>() && array.shape() == extents;
}

/// The arrays are read as one, so that they share a kernel.
void check_values(const std::vector<std::pair<any_array, std::vector<double>>>& cases) {
    std::vector<any_array> parts;
    for (const auto& each : cases) parts.push_back(each.first.astype(lazy::type_id::float64));
    const std::vector<double> found = lazy::concatenate(parts, none).to_vector<double>();
    auto next = found.begin();
    for (const auto& [array, expected] : cases) {
        INFO("the case that starts with ", expected[0]);
        REQUIRE(array.size() == std::ssize(expected));
        for (const double each : expected) CHECK(*next++ == doctest::Approx(each).epsilon(1e-6));
    }
}

}  // namespace

TEST_SUITE("numeric") {
    TEST_CASE("result types are settled at compile time, and are those of the values") {
        const auto small = lazy::ones<std::int8_t>({2, 3});
        const auto reals = lazy::ones<float>({2, 3});
        const auto row = lazy::ones<float>(3);
        const auto waves = lazy::ones<std::complex<float>>(3);
        CHECK(is<double>(gradient(small)[1], {2, 3}));
        CHECK(is<float>(gradient(reals, {.spacing = {lazy::arange(3)}, .axis = 1, .edge_order = 2})[0], {2, 3}));
        CHECK(is<float>(trapezoid(small, row), 2));
        CHECK(is<std::complex<double>>(interp(0.5, row, waves), {}));
        CHECK(is<float>(polyval(row, 2.0), {}));
        CHECK(is<float>(polyval(lazy::ones<float>(0), small), {2, 3}));
        CHECK(is<std::complex<float>>(convolve(row, waves, lazy::convolve_mode::same), 3));
        CHECK(is<std::int8_t>(ptp(small, {.axis = 0, .keepdims = true}), {1, 3}));
        CHECK(is<double>(average(small, 1), 2));
        CHECK(is<float>(percentile(reals, {25, 75}, 1), {2, 2}));
        CHECK(is<float>(percentile(reals, 50), {}));
        CHECK(is<double>(quantile(reals, lazy_array<double>{{0.5}, {1}}, 0), {2, 1, 3}));
        CHECK(is<std::int8_t>(quantile(small, lazy_array<int>{0, 1}), 2));
        CHECK(is<std::complex<double>>(cov(reals, waves), {3, 3}));
        CHECK(is<double>(corrcoef(reals, {.rowvar = false}), {3, 3}));
        CHECK(is<int64_t>(cumulative_prod(small, {.axis = 1, .include_initial = true}), {2, 4}));
        CHECK(is<float>(lazy::cumulative_sum<float>(small, 0), {2, 3}));
        CHECK(is<float>(einsum("ij,j,ij->", small, lazy::ones<std::uint16_t>(3), reals), {}));
        CHECK(is<int>(lazy::einsum<int>("...j,kj", small, small), {2, 2}));
        CHECK(is<float>(inner(small, reals), {2, 2}));
        CHECK(is<float>(linspace(row, 2, 5, true, -1), {3, 5}));
        CHECK(is<double>(lazy::logspace(0, 1, 4, true, row), {4, 3}));
        CHECK(is<float>(append(row, 1.5), 4));
        CHECK(is<float>(lazy::dstack({reals, reals}), {2, 3, 2}));
        CHECK(is<float>(lazy::column_stack(std::vector{row, row}), {3, 2}));
        CHECK(is<float>(atleast_2d(row), {1, 3}));
        CHECK(is<float>(hsplit(reals, 3)[2], {2, 1}));
        CHECK(is<float>(vsplit(reals, {1})[1], {1, 3}));
        CHECK(is<lazy::float16>(fabs(small), {2, 3}));
        CHECK(is<float>(degrees(row), 3));
        CHECK(is<double>(sinc(small), {2, 3}));
        CHECK(is<bool>(isclose(row, 1, row, 0), 3));
        CHECK(is<double>(lazy::select({small > 0}, {small}, 0.5), {2, 3}));
        CHECK(is<int64_t>(lexsort(std::vector{reals, reals}), {2, 3}));
        CHECK(is<int64_t>(argpartition(reals, {0, -1}, none), 6));
        CHECK(is<int64_t>(searchsorted(row, 1, lazy::side::left, {.sorter = argsort(row)}), {}));
        CHECK(is<std::int8_t>(std::get<1>(ix_(lazy::arange(2), small(0))), {1, 3}));
        CHECK(is<int>(lazy::indices<int>({2, 3}), {2, 2, 3}));
        CHECK(is<double>(histogram_density(histogram(row, 4, {0, 1})), 4));

        auto rng = lazy::random::default_rng(1);
        CHECK(is<float>(rng.exponential<float>(row, {2, 3}), {2, 3}));
        CHECK(is<float>(rng.choice(reals, 5), {5, 3}));
        CHECK(is<int64_t>(rng.choice(9, {2, 2}, false), {2, 2}));
        CHECK(is<float>(rng.permutation(reals, 1), {2, 3}));
    }

    TEST_CASE("an any_array has its type settled at run time") {
        const any_array small = lazy::ones<std::int8_t>({2, 3});
        CHECK(gradient(small)[0].dtype() == lazy::type_id::float64);
        CHECK(einsum("ij,kj", std::vector{small, small}, {.optimize = true}).dtype() == lazy::type_id::int8);
        CHECK(lazy::select({small > 0, small < 0}, {small, 1.5F}).dtype() == lazy::type_id::float64);
        CHECK(radians(small).dtype() == lazy::type_id::float16);
        CHECK(lazy::column_stack({small, lazy::ones<float>(2)}).dtype() == lazy::type_id::float32);
    }

    TEST_CASE("slopes, integrals and curves") {
        const lazy_array<double> f{1, 2, 4, 7, 11, 16};
        const lazy_array<double> x{0, 1, 1.5, 3.5, 4, 6};
        const lazy_array<double> rising{1, 2, 3};
        const lazy_array<double> taps{0, 1, 0.5};
        check_values({
            {gradient(f, {.spacing = {2}})[0], {0.5, 0.75, 1.25, 1.75, 2.25, 2.5}},
            {gradient(f, {.spacing = {x}})[0], {1, 3, 3.5, 6.7, 6.9, 2.5}},
            {trapezoid(rising, lazy_array<double>{4, 6, 8}), {8}},
            {trapezoid(rising, {.dx = 2}), {8}},
            {interp(lazy_array<double>{0, 1.5, 2.72, 3.14}, rising, lazy_array<int>{3, 2, 0}, {.right = -99}),
             {3, 2.5, 0.56, -99}},
            {polyval(lazy_array<int>{3, 0, 1}, 5), {76}},
            {convolve(rising, taps), {0, 1, 2.5, 4, 1.5}},
        });
    }

    TEST_CASE("statistics and sums of products") {
        const lazy_array<double> opposed{{0, 1, 2}, {2, 1, 0}};
        const auto square = counting({5, 5});
        const auto a = counting({2, 2});
        check_values({
            {cov(opposed), {1, -1, -1, 1}},
            {average(counting({3, 2}), 1, lazy_array<double>{0.25, 0.75}), {0.75, 2.75, 4.75}},
            {einsum("ii", square), {60}},
            {einsum("ij,j", square, counting(5)), {30, 80, 130, 180, 230}},
            {einsum({.optimize = true}, "ij,jk,kl->li", a, a, a), {6, 22, 11, 39}},
            {einsum({.path = {{1, 2}, {0, 1}}}, "ij,jk,kl", a, a, a), {6, 11, 22, 39}},
        });
    }

    TEST_CASE("elementwise functions") {
        const auto x = counting(6);
        const lazy_array<double> odd{not_a_number, infinity, -infinity, 1};
        const auto [quotient, rest] = divmod(x - 2, 3);
        check_values({
            {lazy::select({x<3, x> 3}, {-x, x * x}, 42), {0, -1, -2, 42, 16, 25}},
            {nan_to_num(odd, {.nan = -9, .posinf = 33, .neginf = -33}), {-9, 33, -33, 1}},
            {isposinf(odd) - 2 * isneginf(odd), {0, 1, -2, 0}},
            {round(lazy_array<double>{0.37, 1.64}, 1), {0.4, 1.6}},
            {round(x * 5, -1), {0, 0, 10, 20, 20, 20}},
            {10 * quotient + rest, {-9, -8, 0, 1, 2, 10}},
            {sinc(lazy_array<double>{0, 0.5}), {1, 2 / std::numbers::pi}},
            {deg2rad(lazy_array<int>{180}), {std::numbers::pi}},
        });
    }

    TEST_CASE("positions, ranges and rearrangements") {
        const lazy_array<int> m{{1, 2}, {3, 4}};
        const auto coordinates = unravel_index(lazy_array<int>{22, 41, 37}, {7, 6});
        check_values({
            {coordinates[0] * 10 + coordinates[1], {34, 65, 61}},
            {lazy::ravel_multi_index({lazy_array<int>{3, 6, 6}, lazy_array<int64_t>{4, 5, 1}}, {7, 6}), {22, 41, 37}},
            {lazy::tri<int>(2, 3, 1) + 2 * lazy::identity<int>(3)(slice(2)), {3, 1, 0, 1, 3, 1}},
            {lazy::fromfunction([](auto i, auto j) { return 10 * i + j; }, {2, 2}), {0, 1, 10, 11}},
            {lazy::logspace(2, 3, 4, true, 2), {4, 5.0396842, 6.34960421, 8}},
            {diag(lazy_array<int>{5, 6}, -1), {0, 0, 0, 5, 0, 0, 0, 6, 0}},
            {pad(m(0), {2, 1}, lazy::pad_mode::constant, {4, 6}), {4, 4, 1, 2, 6}},
            {rot90(m) * 100 + flipud(m) * 10 + fliplr(m), {232, 441, 114, 323}},
        });
    }

    TEST_CASE("sorts, selections and writes") {
        const lazy_array<int64_t> first{1, 5, 1, 4, 3, 4, 4};
        const lazy_array<int64_t> second{9, 4, 0, 4, 0, 2, 1};
        CHECK(lazy::lexsort({second, first}).to_vector() == std::vector<int64_t>{2, 0, 4, 6, 5, 3, 1});
        CHECK(delete_(first, slice(none, none, 2)).to_vector() == std::vector<int64_t>{5, 4, 4});

        auto table = lazy::zeros<int64_t>({2, 3});
        fill_diagonal(table, 5);
        CHECK(table.to_vector() == std::vector<int64_t>{5, 0, 0, 0, 5, 0});

        auto deck = lazy::arange(7);
        lazy::random::default_rng(1).shuffle(deck);
        CHECK(deck.to_vector() != std::vector<int64_t>{0, 1, 2, 3, 4, 5, 6});
        CHECK(std::ranges::is_permutation(deck.to_vector(), std::vector<int64_t>{0, 1, 2, 3, 4, 5, 6}));
    }

    TEST_CASE("bad arguments throw at the call") {
        const auto m = counting({2, 3});
        for (const char* subscripts : {"ij,jk", "i", "i.j", "ij->ii", "ij->k", "...->", "i1", "......", "ij->i->j"})
            CHECK_THROWS_AS(einsum(subscripts, m), lazy::value_error);
        CHECK_THROWS_AS(einsum("ii", m), lazy::shape_error);
        CHECK_THROWS_AS(einsum("ij,ji", m, m), lazy::shape_error);
        CHECK_THROWS_AS(einsum({.path = {{0, 2}}}, "ij,ij", m, m), lazy::value_error);
        CHECK_THROWS_AS(gradient(m, {.edge_order = 2}), lazy::shape_error);
        CHECK_THROWS_AS(percentile(m, 101), lazy::value_error);
        CHECK_THROWS_AS(partition(m, 3), lazy::value_error);
        CHECK_THROWS_AS(isnat(m), lazy::type_error);
        CHECK_THROWS_AS(unravel_index(m, {INT64_MAX, 2}), lazy::shape_error);
        CHECK_THROWS_AS(lazy::random::default_rng(1).integers(m * 0.5, 9), lazy::type_error);
    }
}
