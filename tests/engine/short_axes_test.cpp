// Many rows of two to four elements, which a CPU kernel writes out, element by element against loops.
#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <complex>
#include <random>

#include "tests/support/reference.hpp"

using namespace lazy;
using namespace lazy::test;

namespace {

/// Enough for the specialised kernels, and no multiple of any vector.
constexpr std::int64_t rows = 16384 + 13;

reference small_numbers(type_id type, const coordinates& extents) {
    std::mt19937 random(extents.back());
    return tabulate(type, extents, [&](const coordinates& /*unused*/) { return exact(random() % 7); });
}

exact row_sum(const reference& m, std::int64_t row) {
    exact total = 0;
    for (std::int64_t i = 0; i < m.extents[1]; ++i) total += m({row, i});
    return total;
}

}  // namespace

TEST_SUITE("short axes") {
    TEST_CASE("broadcasts, transposes and reversed rows are right for every width and size of element") {
        for (const auto& [kind, columns] : std::vector<std::pair<type_id, std::int64_t>>{{type_id::uint8, 3},
                                                                                         {type_id::float16, 4},
                                                                                         {type_id::float32, 2},
                                                                                         {type_id::float32, 3},
                                                                                         {type_id::float32, 4},
                                                                                         {type_id::float64, 3}}) {
            const type_id type = kind;
            const std::int64_t width = columns;
            CAPTURE(width);
            const reference m = small_numbers(type, {rows, width});
            const reference planes = small_numbers(type, {width, rows});
            const any_array a = copy(upload(m).astype(type));
            const any_array mixed = a(slice(), slice(none, none, -1)) * a(5) + upload(planes).astype(type).transpose();
            const any_array flags = a > a(7);
            const stats_change change;
            eval(mixed, flags);
            CHECK(change.launches() == 1);
            CHECK(difference(mixed, tabulate(type, m.extents, [&](const coordinates& at) {
                                 return m({at[0], width - 1 - at[1]}) * m({5, at[1]}) + planes({at[1], at[0]});
                             })) == "");
            CHECK(difference(flags, tabulate(type_id::bool_, m.extents, [&](const coordinates& at) {
                                 return m(at) > m({7, at[1]});
                             })) == "");
        }
    }

    TEST_CASE("reductions along and across short rows are right, with work before and after them") {
        for (const std::int64_t width : {2, 3, 4}) {
            CAPTURE(width);
            const reference m = small_numbers(type_id::float32, {rows, width});
            const any_array a = upload(m);
            const any_array shifted = a - max(a, {.axis = 1, .keepdims = true});
            const any_array centred = shifted * width - sum(shifted, {.axis = 1, .keepdims = true});
            CHECK(difference(centred, tabulate(m.type, m.extents, [&](const coordinates& at) {
                                 return m(at) * width - row_sum(m, at[0]);
                             })) == "");
            const any_array totals = sum(a * a(3), 0) + 1;
            const any_array last_best = argmax(a + arange<float>(rows)(slice(), newaxis), 0);
            eval(totals, last_best);
            std::vector<float> sums(width, 1);
            std::vector<std::int64_t> best(width);
            for (std::int64_t row = 0; row < rows; ++row) {
                for (std::int64_t i = 0; i < width; ++i) {
                    sums[i] += static_cast<float>(m({row, i}) * m({3, i}));
                    if (m({row, i}) + row > m({best[i], i}) + best[i]) best[i] = row;
                }
            }
            CHECK(totals.to_vector<float>() == sums);
            CHECK(last_best.to_vector<std::int64_t>() == best);
        }
    }

    TEST_CASE("reductions with a state keep their ties, NaNs and order") {
        reference m = small_numbers(type_id::float32, {rows, 3});
        for (std::size_t i = 0; i < m.values.size(); i += 11) m.values[i] = NAN;
        const lazy_array<float> a = upload(m).astype<float>();
        const auto least = argmin(a, 1);
        const auto spread = var(a, 1);
        const auto first_large = reduce(
            a, -1.0F, [](auto earlier, auto later) { return where(earlier > 4, earlier, later); }, 1);
        eval(least, spread);
        CHECK(difference(least, tabulate(type_id::int64, {rows}, [&](const coordinates& at) {
                             const exact* row = &m.values[3 * at[0]];
                             const exact* nan = std::find_if(row, row + 3, [](exact x) { return std::isnan(x); });
                             return (nan < row + 3 ? nan : std::min_element(row, row + 3)) - row;
                         })) == "");
        CHECK(difference(first_large, tabulate(m.type, {rows}, [&](const coordinates& at) {
                             const exact* row = &m.values[3 * at[0]];
                             return *std::find_if(row, row + 2, [](exact x) { return x > 4; });
                         })) == "");
        const std::vector<float> variances = spread.to_vector();
        std::int64_t wrong = 0;
        for (std::int64_t row = 0; row < rows; ++row) {
            exact expected = 0;
            for (const std::int64_t i : {0, 1, 2}) expected += std::pow(m({row, i}) - row_sum(m, row) / 3, 2) / 3;
            wrong += std::isnan(expected) ? !std::isnan(variances[row]) : !(std::abs(variances[row] - expected) < 1e-5);
        }
        CHECK(wrong == 0);
    }

    TEST_CASE("writes to some channels of an image leave the others, and the pixels around") {
        const reference image = small_numbers(type_id::float32, {131, 150, 4});
        for (const std::int64_t channels : {3, 4}) {
            CAPTURE(channels);
            lazy_array<float> a = upload(image).astype<float>();
            a(slice(1, none), slice(2, -1), slice(channels)) *= arange<float>(channels) + 2;
            CHECK(difference(a, tabulate(image.type, image.extents, [&](const coordinates& at) {
                                 const bool is_inside = at[0] >= 1 && at[1] >= 2 && at[1] < 149 && at[2] < channels;
                                 return image(at) * (is_inside ? at[2] + 2 : 1);
                             })) == "");
        }
    }

    TEST_CASE("a lookup for each channel reads its own table, and reports a bad index") {
        const reference m = small_numbers(type_id::int32, {rows, 3});
        const any_array table = copy(arange<float>(21).reshape({7, 3}));
        CHECK(difference(take_along_axis(table, upload(m), 0),
                         tabulate(type_id::float32, m.extents,
                                  [&](const coordinates& at) { return 3 * m(at) + at[1]; })) == "");
        CHECK_THROWS_AS(take_along_axis(table, upload(m) + 1, 0).to_vector<float>(), index_error);
    }

    TEST_CASE("the components of a sum over pairs share its costly work") {
        const lazy_array<double> x = copy(sin(arange<double>(3 * 150)).reshape({150, 3}));
        const auto apart = x(newaxis) - x(slice(), newaxis);
        const auto pulls = sum(apart * pow(sum(apart * apart, 2) + 0.5, -1.5)(ellipsis, newaxis), 1);
        const std::string plan = explain(pulls);
        CHECK(plan.find("over (150, 150),") != std::string::npos);
        CHECK(plan.find(" 1 pow,") != std::string::npos);
        const std::vector<double> points = x.to_vector();
        const std::vector<double> found = pulls.to_vector();
        for (std::size_t i = 0; i < points.size(); ++i) {
            const double* const own = &points[i - i % 3];
            double expected = 0;
            for (const double* other = points.data(); other != points.data() + points.size(); other += 3) {
                const double distance = std::hypot(other[0] - own[0], other[1] - own[1], other[2] - own[2]);
                expected += (other[i % 3] - points[i]) * std::pow(distance * distance + 0.5, -1.5);
            }
            CHECK(found[i] == doctest::Approx(expected).epsilon(1e-11));
        }
    }

    TEST_CASE("complex numbers are stored whole at every tail") {
        for (const std::int64_t size : {std::int64_t{15}, std::int64_t{16}, std::int64_t{33}, (1 << 21) + rows}) {
            std::vector<std::complex<float>> values(size);
            for (std::int64_t i = 0; i < size; ++i) values[i] = {float(i % 100), float(i % 7)};
            const auto a = from_host(values);
            for (auto& x : values) x *= x;
            CHECK((a * a).to_vector() == values);
        }
    }
}
