// The C++ forms of the shape functions, their errors and their costs. A script compares many more cases with NumPy.
#include <array>
#include <vector>

#include "tests/support/harness.hpp"
#include "tests/support/reference.hpp"

namespace {

using lazy::any_array, lazy::lazy_array, lazy::newaxis, lazy::none, lazy::pad_mode, lazy::shape, lazy::slice;
using lazy::test::coordinates, lazy::test::kernels_in, lazy::test::stats_change;
using ints = std::vector<int>;

lazy_array<int> counting(const shape& extents) {
    ints values(extents.elements());
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = static_cast<int>(i);
    return lazy::from_host(values, extents);
}

template <class Element>
std::string difference(const any_array& actual, const coordinates& extents, Element element) {
    return lazy::test::difference(actual, lazy::test::tabulate(lazy::type_id::int32, extents, element));
}

}  // namespace

TEST_SUITE("shape") {
    TEST_CASE("views of a stored array share its memory") {
        const auto a = counting({2, 3, 4});
        const stats_change change;
        CHECK(flip(a, 1).strides() == shape{48, -16, 4});
        CHECK(moveaxis(a, 0, -1).strides() == shape{16, 4, 48});
        CHECK(swapaxes(a, 0, 1).strides() == shape{16, 48, 4});
        CHECK(matrix_transpose(a).shape() == shape{2, 4, 3});
        CHECK(permute_dims(a, {1, 2, 0}).shape() == shape{3, 4, 2});
        CHECK(diagonal(a, 0, 1, 2).strides() == shape{48, 20});
        CHECK(broadcast_to(a, {5, 2, 3, 4}).strides()[0] == 0);
        CHECK(sliding_window_view(ravel(a), 5).strides() == shape{4, 4});
        CHECK(squeeze(expand_dims(a, {0, 2})).is_evaluated());
        CHECK(split(a, 2, -1)[1].is_evaluated());
        CHECK(split(a, {2}, 1)[1].shape() == shape{2, 1, 4});
        CHECK(array_split(a, 2, 1)[0].shape() == shape{2, 2, 4});
        CHECK(unstack(a)[1].to_vector()[0] == 12);
        CHECK(take(a, 1, 1).shape() == shape{2, 4});
        CHECK(take(a, {1}, 1).shape() == shape{2, 1, 4});
        const auto [x, y] = meshgrid(counting(3), counting(2).astype<float>());
        CHECK(y.shape() == shape{2, 3});
        CHECK(std::get<1>(broadcast_arrays(a, counting(4))).strides() == shape{0, 0, 4});
        CHECK(change.launches() == 0);
    }

    TEST_CASE("arrays join from a list, a container or mixed types") {
        lazy_array<int> a{1, 2};
        const std::vector<lazy_array<int>> both{a, a + 2};
        CHECK(lazy::concatenate({a, a(slice(1, none))}).to_vector() == ints{1, 2, 2});
        CHECK(lazy::concat(both).to_vector() == ints{1, 2, 3, 4});
        CHECK(lazy::stack(both, 1).to_vector() == ints{1, 3, 2, 4});
        CHECK(lazy::vstack(std::array{a, a}).shape() == shape{2, 2});
        CHECK(lazy::hstack({a, a.astype<float>()}).dtype() == lazy::type_id::float64);
        CHECK(lazy::concatenate({any_array(a), any_array(a)}, none).shape() == shape{4});
        CHECK(a.to_vector() == ints{1, 2});
    }

    TEST_CASE("many pieces are written with few kernels") {
        const auto a = counting({300, 7});
        const stats_change change;
        const auto columns = lazy::stack(unstack(a), 1);
        CHECK(difference(columns, {7, 300}, [](const coordinates& at) { return at[1] * 7 + at[0]; }) == "");
        CHECK(change.kernels() <= 3);
    }

    TEST_CASE("pad takes each form of width") {
        const auto a = counting({2, 3});
        CHECK(pad(a, 1).shape() == shape{4, 5});
        CHECK(pad(a, {1, 2}, pad_mode::edge).shape() == shape{5, 6});
        CHECK(pad(a, {{1, 2}}, pad_mode::wrap).shape() == shape{5, 6});
        CHECK(pad(a, {{0, 0}, {1, 0}}, pad_mode::constant, 9).to_vector() == ints{9, 0, 1, 2, 9, 3, 4, 5});
    }

    TEST_CASE("shifts and widths are arguments of one fused kernel") {
        constexpr int rows = 150;
        constexpr int columns = 203;
        const auto a = counting({rows, columns});
        const stats_change change;
        for (const int shift : {2, 3, 17, 32, 40}) {
            const auto mixed = roll(a * 2, {shift, shift}, {0, 1}) +
                               pad(a(slice(shift, none), slice(shift, none)), {shift, 0}, pad_mode::edge) +
                               tril(a, shift);
            CHECK(kernels_in(explain(mixed)) == 1);
            CHECK(difference(mixed, {rows, columns}, [&](const coordinates& at) {
                      const auto [i, j] = std::array{static_cast<int>(at[0]), static_cast<int>(at[1])};
                      return 2 * ((i - shift + rows) % rows * columns + (j - shift + columns) % columns) +
                             std::max(i, shift) * columns + std::max(j, shift) + (j - i <= shift ? i * columns + j : 0);
                  }) == "");
        }
        CHECK(change.kernels() <= 2);
    }

    TEST_CASE("layouts mix freely") {
        const ints values = counting(12).to_vector();
        const auto by_rows = lazy::from_host(values, {3, 4});
        const auto by_columns = lazy::from_host(values, {3, 4}, lazy::order::column_major);
        CHECK(difference(by_rows + by_columns, {3, 4}, [](const coordinates& at) { return 5 * at[0] + 4 * at[1]; }) ==
              "");

        const auto v = counting(30);
        CHECK(reshape(v(slice(3, 27)), {4, 6})(slice(1, none, 2), slice(none, none, -3)).to_vector() ==
              ints{14, 11, 26, 23});
        CHECK(difference(pow(v(newaxis, slice()), 2) + pow(v(slice(), newaxis), 2), {30, 30},
                         [](const coordinates& at) { return at[0] * at[0] + at[1] * at[1]; }) == "");
    }

    TEST_CASE("offset, strided, reversed and pending inputs give what contiguous ones do") {
        const auto v = counting(40);
        const std::vector<lazy_array<int>> inputs{v(slice(5, 11)), v(slice(1, 37, 6)), v(slice(20, 14, -1)),
                                                  v(slice(6)) * 3 + 1};
        for (const lazy_array<int>& input : inputs) {
            const auto result = lazy::concatenate({take(input, {5, 0}), pad(diff(input), {0, 1}, pad_mode::reflect),
                                                   repeat(roll(input, 2), 2)(slice(3)), tile(dot(input, input), 1)});
            const ints actual = result.to_vector();
            const ints x = input.to_vector();
            const int step = x[1] - x[0];
            int squares = 0;
            for (const int each : x) squares += each * each;
            CHECK(actual == ints{x[5], x[0], step, step, step, step, step, step, x[4], x[4], x[5], squares});
        }
    }

    TEST_CASE("writing to a window or a broadcast leaves its source alone") {
        const auto v = counting(4);
        auto windows = sliding_window_view(v, 2);
        windows(0, 1) = 9;
        CHECK(windows.to_vector() == ints{0, 9, 1, 2, 2, 3});
        CHECK(v.to_vector() == ints{0, 1, 2, 3});
    }

    TEST_CASE("as_strided stays inside its array") {
        const auto v = counting(10)(slice(2, 8));
        CHECK(as_strided(v, {2, 2}, {16, 4}).to_vector() == ints{2, 3, 6, 7});
        CHECK_THROWS_AS(as_strided(v, {2, 3}, {16, 4}), lazy::index_error);
        CHECK_THROWS_AS(as_strided(v, 2, -4), lazy::index_error);
        CHECK_THROWS_AS(as_strided(v, {5, 5}, {INT64_MAX, INT64_MIN}), lazy::index_error);
        CHECK_THROWS_AS(as_strided(flip(v), 2, 4), lazy::index_error);
        CHECK_THROWS_AS(as_strided(v(slice(0)), {}, {}), lazy::index_error);
        CHECK_THROWS_AS(as_strided(v, 2, 3), lazy::value_error);
        CHECK_THROWS_AS(as_strided(v, {2, 2}, 4), lazy::shape_error);
    }

    TEST_CASE("bad arguments are refused by name") {
        const auto a = counting({2, 3});
        CHECK_THROWS_WITH_AS(lazy::concatenate({a, transpose(a)}),
                             "concatenate: shapes (2, 3) and (3, 2) do not join along axis 0", lazy::shape_error);
        CHECK_THROWS_AS(lazy::concatenate(std::vector<any_array>{}), lazy::value_error);
        CHECK_THROWS_AS(lazy::stack({a, a(0)}), lazy::shape_error);
        CHECK_THROWS_AS(split(a, 2, 1), lazy::shape_error);
        CHECK_THROWS_AS(array_split(a, 0), lazy::value_error);
        CHECK_THROWS_AS(squeeze(a, 0), lazy::shape_error);
        CHECK_THROWS_AS(expand_dims(a, 3), lazy::shape_error);
        CHECK_THROWS_AS(moveaxis(a, {0, 1}, 0), lazy::shape_error);
        CHECK_THROWS_AS(broadcast_to(a, 3), lazy::shape_error);
        CHECK_THROWS_AS(diagonal(a, 0, 1, 1), lazy::shape_error);
        CHECK_THROWS_AS(sliding_window_view(a, {3, 1}), lazy::shape_error);
        CHECK_THROWS_AS(roll(a, {1, 2, 3}, {0, 1}), lazy::shape_error);
        CHECK_THROWS_AS(repeat(a, -1), lazy::value_error);
        CHECK_THROWS_AS(repeat(a, lazy_array<int>{2, -1}, 0), lazy::value_error);
        CHECK_THROWS_AS(repeat(a, counting(3), 0), lazy::shape_error);
        CHECK_THROWS_AS(tile(a, INT64_MAX), lazy::shape_error);
        CHECK_THROWS_AS(pad(a, -1), lazy::value_error);
        CHECK_THROWS_AS(pad(a(slice(0)), 1, pad_mode::wrap), lazy::shape_error);
        CHECK_THROWS_AS(diff(a, -1), lazy::value_error);
        CHECK_THROWS_AS(take(a, {6}), lazy::index_error);
        CHECK_THROWS_AS(take(a, a.astype<float>()), lazy::index_error);
        CHECK_THROWS_AS(take_along_axis(a, a(0)), lazy::shape_error);
        CHECK_THROWS_AS(take_along_axis(a, a).to_vector(), lazy::index_error);
        CHECK_THROWS_AS(dot(a, a), lazy::shape_error);
        CHECK_THROWS_AS(vecdot(a, counting(1)), lazy::shape_error);
        CHECK_THROWS_AS(norm(a, 3), lazy::value_error);
        CHECK_THROWS_AS(norm(a(newaxis), 1), lazy::shape_error);
    }

    TEST_CASE("a mask without elements selects nothing, whatever the extents beside its empty axes") {
        auto a = counting({2, 3, 4});
        CHECK(a(lazy::zeros<bool>({0, 3})).shape() == lazy::shape{0, 4});
        CHECK_THROWS_AS(a(lazy::zeros<bool>({0, 2})), lazy::index_error);
        a(lazy::zeros<bool>({0, 0})) = 7;
        CHECK(a.to_vector() == counting({2, 3, 4}).to_vector());
    }

    TEST_CASE("diff joins values to the ends first") {
        const lazy_array<int> a{{1, 4, 9}, {2, 3, 7}};
        const lazy_array<int> from_zero = diff(a, 1, -1, 0, lazy::none);
        const lazy_array<double> framed = diff(a, 1, 0, lazy_array<int>{{1, 1, 1}}, 0.5);
        lazy::eval(from_zero, framed);
        CHECK(from_zero.to_vector() == std::vector{1, 3, 5, 2, 1, 4});
        CHECK(framed.to_vector() == std::vector{0.0, 3.0, 8.0, 1.0, -1.0, -2.0, -1.5, -2.5, -6.5});
        CHECK_THROWS_AS(diff(a, 1, 0, lazy_array<int>{{1, 1}}, lazy::none), lazy::shape_error);
    }

    TEST_CASE("a matrix product stores no three-dimensional array") {
        const auto a = lazy::from_host(std::vector<float>(200 * 300, 0.5F), {200, 300});
        const stats_change change;
        const auto product = dot(a, transpose(a));
        CHECK(product.to_vector() == std::vector<float>(200 * 200, 75));
        // A GPU stores the parts of a split sum.
        CHECK(change.peak_bytes() < 8 * product.nbytes());
    }

    TEST_CASE("norms and comparisons take NumPy's keywords") {
        const lazy_array<float> a{{3, -4}, {6, 8}};
        CHECK(norm(a, {.axis = 1}).to_vector() == std::vector<float>{5, 10});
        CHECK(norm(a, 1, 0).to_vector() == std::vector<float>{9, 12});
        CHECK(allclose(a, a + 0.1, {.atol = 0.2}));
        CHECK_FALSE(allclose(a, a + 0.1, {.rtol = 0.02}));
        CHECK(isclose(a, 8).to_vector() == std::vector{false, false, false, true});
        CHECK_FALSE(array_equal(a, a(0)));
    }
}
