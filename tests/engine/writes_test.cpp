#include <cmath>
#include <numeric>
#include <optional>

#include "tests/support/harness.hpp"
#include "tests/support/reference.hpp"

using namespace lazy;
using namespace lazy::test;

namespace {

using ints = std::vector<int>;

lazy_array<int> counting(const shape& extents) {
    ints values(extents.elements());
    std::iota(values.begin(), values.end(), 0);
    return from_host(values, extents);
}

}  // namespace

TEST_SUITE("indexing and writes") {
    TEST_CASE("indices have NumPy's shapes and values") {
        const auto a = counting({2, 3, 4});
        CHECK(a(-1, ellipsis, newaxis).shape() == shape{3, 4, 1});
        CHECK(a(slice(5, 9), slice(none, none, -2)).shape() == shape{0, 2, 4});
        CHECK(a(1, -1, slice(-100, 100, 3)).to_vector() == ints{20, 23});
        CHECK(a(slice(), ints{2, 0}, ints{1, -1}).to_vector() == ints{9, 3, 21, 15});
        CHECK(a(ints{1, 0}, slice(), 1).to_vector() == ints{13, 17, 21, 1, 5, 9});
        CHECK(a(0, slice(), ints{3, 0}).shape() == shape{2, 3});
        CHECK(a(lazy_array<bool>{false, true}).shape() == shape{1, 3, 4});
        CHECK(a(slice(), a(0) % 5 == 0).to_vector() == ints{0, 5, 10, 12, 17, 22});
        CHECK((a.item(-2) == 22 && a.item(1, 0, 2) == 14));
        CHECK(a.transpose().strides() == shape{4, 16, 48});
        CHECK(from_host(ints{1, 2, 3, 4, 5, 6}, {2, 3}, order::column_major).to_vector() == ints{1, 3, 5, 2, 4, 6});
        CHECK(a(0, slice(2)).to_vector(order::column_major) == ints{0, 4, 1, 5, 2, 6, 3, 7});
    }

    TEST_CASE("bad indices are errors, on the device at the latest when a dependant is read") {
        const auto a = counting({2, 3});
        CHECK_THROWS_WITH_AS(a(0, 3), "index 3 is out of range for axis 1 of extent 3", index_error);
        CHECK_THROWS_AS(a(0, 0, 0), index_error);
        CHECK_THROWS_AS(a(slice(0, 1, 0)), value_error);
        CHECK_THROWS_AS(a(lazy_array<float>{0}), index_error);
        CHECK_THROWS_AS(a(lazy_array<bool>{true}), index_error);
        const auto picked = a(ints{0, -3});
        eval(picked);
        CHECK_THROWS_WITH_AS(sum(picked).item(), doctest::Contains("index -3"), index_error);
        CHECK_THROWS_AS(picked.to_vector(), index_error);
        CHECK(a(ints{0, -2}).to_vector() == ints{0, 1, 2, 0, 1, 2});
    }

    TEST_CASE("no way of writing changes an earlier expression or copy") {
        const std::vector<std::pair<std::function<void(lazy_array<int>&)>, ints>> writes{
            {[](auto& x) { x(1) = 9; }, {0, 9, 2, 3}},
            {[](auto& x) { x(slice(2)) += 5; }, {5, 6, 2, 3}},
            {[](auto& x) { x(x > 1) = 7; }, {0, 1, 7, 7}},
            {[](auto& x) {
                 x(ints{3, 0, 3}) = lazy_array<int>{4, 5, 6};
             },
             {5, 1, 2, 6}},
            {[](auto& x) {
                 x(x < 2) = lazy_array<int>{8, 9};
             },
             {8, 9, 2, 3}},
            {[](auto& x) { x *= 3; }, {0, 3, 6, 9}},
            {[](auto& x) { x.fill(4); }, {4, 4, 4, 4}},
            {[](auto& x) { x.flat(-1) = 0; }, {0, 1, 2, 0}},
            {[](auto& x) { x.view(slice(2, none)) = 1; }, {0, 1, 1, 1}},
            {[](auto& x) { x(slice(1, none))(0) = 5; }, {0, 5, 2, 3}},
            {[](auto& x) { copyto(x, x + 1); }, {1, 2, 3, 4}},
            {[](auto& x) { host_view(x).back() = 8; }, {0, 1, 2, 8}},
        };
        for (const auto& [write, expected] : writes) {
            auto x = counting(4);
            const auto doubled = x * 2;
            const lazy_array<int> part = x(slice(1, none));
            write(x);
            CHECK(x.to_vector() == expected);
            CHECK(doubled.to_vector() == ints{0, 2, 4, 6});
            CHECK(part.to_vector() == ints{1, 2, 3});
        }
    }

    TEST_CASE("a write that overlaps its operands acts as if they were copied first") {
        auto m = counting({300, 300});
        m += m.transpose();
        CHECK(difference(m, tabulate(type_id::int32, {300, 300},
                                     [](const coordinates& at) { return 301 * (at[0] + at[1]); })) == "");
        for (const int count : {1000, 300000}) {
            auto v = counting(count);
            v(slice(1, none)) += v(slice(-1));
            CHECK(difference(v, tabulate(type_id::int32, {count}, [](const coordinates& at) {
                                 return std::max<exact>(2 * at[0] - 1, 0);
                             })) == "");
        }
    }

    TEST_CASE("writes go in place when nothing else can see them") {
        auto u = counting({512, 512});
        const stats_change change;
        u *= 3;
        eval(u);
        u(0, slice()) = 1;
        u(slice(), -1) = u(slice(), -2);
        u(slice(1, -1), slice(1, -1)) += 1;
        u(u > 700000) = 0;
        u(5, 5) = max(u(0));
        CHECK(change.peak_bytes() < 4096);
        CHECK((u.item(0, 9) == 1 && u.item(2, 511) == 3 * (1024 + 510) && u.item(2, 2) == 3 * 1026 + 1 &&
               u.item(500, 9) == 0 && u.item(5, 5) == 1));
    }

    TEST_CASE("work under one mask is one where") {
        auto z = counting(1000);
        const auto c = counting(1000);
        const auto m = copy(c < 3);
        const stats_change change;
        z(m) = z(m) * z(m) + c(m);
        CHECK(z(slice(5)).to_vector() == ints{0, 2, 6, 3, 4});
        CHECK(change.launches() == 1);
    }

    TEST_CASE("a named selection is a value, and an alias stays tied") {
        auto a = counting({2, 2});
        auto row = a(0);
        auto tied = a.view(1);
        row += 10;
        tied += 10;
        a(1, 0) = -1;
        CHECK(a.to_vector() == ints{0, 1, -1, 13});
        CHECK(row.to_vector() == ints{10, 11});
        a = a * 2;
        const lazy_array<int> moment = tied;
        tied(1) = 0;
        CHECK(moment.to_vector() == ints{-2, 26});
        a.release();
        CHECK(tied.to_vector() == ints{-2, 0});

        auto orphan = [] {
            auto local = counting(3);
            return local(0);
        }();
        CHECK_THROWS_AS(std::move(orphan) = 1, value_error);
    }

    TEST_CASE("code that moves aliases about by assigning them does not compile") {
        struct labelled {
            int label;
            alias<int> row;
        };
        // What `std::swap`, `erase`, `insert`, `sort`, `rotate` and `remove_if` need.
        static_assert(!std::is_move_assignable_v<alias<int>> && !std::is_copy_assignable_v<alias<int>>);
        static_assert(!std::is_move_assignable_v<labelled> && !std::is_move_assignable_v<std::pair<int, alias<int>>>);
        static_assert(!std::is_assignable_v<std::optional<alias<int>>&, alias<int>>);

        auto u = counting({3, 2});
        std::vector<alias<int>> rows;
        for (int row = 0; row < 3; ++row) rows.push_back(u.view(row));
        rows[0] = rows[2];
        u.view(2) = u.view(1);
        rows[1].fill(u.view(0));
        CHECK(u.to_vector() == ints{4, 5, 4, 5, 2, 3});
        CHECK_THROWS_AS(std::exchange(rows[0], 7), value_error);
        CHECK(u.to_vector() == ints{4, 5, 4, 5, 2, 3});
    }

    TEST_CASE("swapping aliases exchanges their values") {
        auto u = counting({3, 2});
        auto first = u.view(0);
        auto second = u.view(1);
        swap(first, second);
        CHECK(u.to_vector() == ints{2, 3, 0, 1, 4, 5});
        swap(u.view(2), first);
        CHECK(u.to_vector() == ints{4, 5, 0, 1, 2, 3});
        std::swap<lazy_array<int>>(first, second);
        CHECK(u.to_vector() == ints{0, 1, 4, 5, 2, 3});
        CHECK_THROWS_AS(swap(first, u.view(1, slice(1))), shape_error);
        CHECK(u.to_vector() == ints{0, 1, 4, 5, 2, 3});
    }

    TEST_CASE("assignment through a reference to an array writes through an alias") {
        auto u = counting({2, 2});
        auto row = u.view(1);
        lazy_array<int>& v = row;
        v = v * 2;
        CHECK(u.to_vector() == ints{0, 1, 4, 6});
        auto longer = counting(3);
        CHECK_THROWS_AS(v = std::move(longer), shape_error);
        CHECK(longer.size() == 3);  // NOLINT(bugprone-use-after-move)
        const auto other = counting(2);
        v = other;
        CHECK(u.to_vector() == ints{0, 1, 0, 1});
        v.release();
        CHECK((row.size() == 0 && u.to_vector() == ints{0, 1, 0, 1}));
    }

    TEST_CASE("aliases follow an array that is moved, also into one that has aliases") {
        std::vector<lazy_array<int>> arrays{counting(2), counting(2), counting(3)};
        auto of_first = arrays[0].view(0);
        auto of_second = arrays[1].view(1);
        auto of_third = arrays[2].view(2);
        arrays.erase(arrays.begin());
        arrays.reserve(100);
        of_second = 7;
        of_third = 8;
        CHECK((arrays[0].to_vector() == ints{0, 7} && arrays[1].to_vector() == ints{0, 1, 8}));
        std::swap(arrays[0], arrays[1]);
        of_second = 9;
        CHECK(arrays[1].to_vector() == ints{0, 9});
        for (int round = 0; round < 20000; ++round) {
            auto next = arrays[1];
            const auto part = next.view(0);
            next = std::move(arrays[1]);
            arrays[1] = std::move(next);
        }
        of_first = 5;
        CHECK(arrays[1].to_vector() == ints{5, 9});
    }

    TEST_CASE("a bad write is refused and loses nothing") {
        any_array a = counting({2, 3});
        CHECK_THROWS_AS(a(0) = counting(2), shape_error);
        CHECK_THROWS_AS(a += counting({2, 2, 3}), shape_error);
        CHECK_THROWS_AS(a += 0.5, type_error);
        CHECK_THROWS_AS(a(0) = 1LL << 40, type_error);
        CHECK(a.to_vector<int>() == ints{0, 1, 2, 3, 4, 5});
        auto spread = broadcast_to(counting(2), {2, 2});
        spread(0, 0) = 7;
        CHECK(spread.to_vector() == ints{7, 1, 0, 1});
    }

    TEST_CASE("a thousand Jacobi steps take four kernels, a rolled one, and two grids") {
        constexpr int n = 2048;
        const stats_change change;
        auto u = zeros<float>({n, n});
        u(n / 2, slice()) = 1;
        const slice inner(1, -1);
        for (int step = 0; step < 1000; ++step) {
            u(inner, inner) = 0.25F * (u(slice(-2), inner) + u(slice(2, none), inner) + u(inner, slice(-2)) +
                                       u(inner, slice(2, none)));
            u(0, slice()) = u(1, slice());
            u(-1, slice()) = u(-2, slice());
            u(slice(), 0) = u(slice(), 1);
            u(slice(), -1) = u(slice(), -2);
        }
        CHECK(change.kernels() <= 5);
        CHECK(change.launches() <= 2100);
        CHECK(change.peak_bytes() <= 2 * u.nbytes());
        std::vector<float> line(n);
        line[n / 2] = 1;
        for (int step = 0; step < 1000; ++step) {
            const std::vector<float> old = line;
            for (int i = 1; i + 1 < n; ++i) line[i] = 0.25F * (old[i - 1] + old[i + 1] + old[i] + old[i]);
        }
        CHECK(u(slice(), 0).to_vector() == line);
    }

    TEST_CASE("assigning a part to itself runs nothing") {
        auto a = from_host(std::vector<float>{1, 2, 3});
        const stats_change change;
        a(slice(1, none)) = a(slice(1, none));
        CHECK(change.launches() == 0);
        CHECK(a.to_vector() == std::vector<float>{1, 2, 3});
    }

    TEST_CASE("a float that no integer stands for is not written") {
        auto a = counting(3);
        CHECK_THROWS_AS(a(a > 1) = NAN, value_error);
        CHECK_THROWS_AS(a(0) = 0x1p31, type_error);
        a(1) = -0x1p31 - 0.5;
        CHECK(a.to_vector() == ints{0, INT32_MIN, 2});
    }

    TEST_CASE("accumulating blocks holds only a few of them") {
        const std::vector<float> block(12 << 20, 1);
        const stats_change change;
        auto total = zeros<float>(block.size());
        for (int round = 0; round < 16; ++round) total = total + from_host(block);
        CHECK(total.item(-1) == 16);
        CHECK(change.peak_bytes() <= 4 * total.nbytes());
    }
}
