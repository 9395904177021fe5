// The short spellings of C++: reductions as members, a number on the right of `=`, braced indices, loops from a start.
#include <lazy_array/lazy_array.hpp>

#include "tests/support/known_values.hpp"
#include "tests/support/tiers.hpp"

namespace {

using lazy::any_array, lazy::lazy_array, lazy::shape, lazy::slice, lazy::test::expect;
using std::int64_t;

struct small_matrix {
    lazy::test::tier_scope tier{lazy::host_use::always};
    lazy_array<float> a{{1, 2, 3}, {6, 5, 4}};
};

}  // namespace

TEST_SUITE("shorthands") {
    TEST_CASE_FIXTURE(small_matrix, "reductions are members, with an axis or with options") {
        expect<float>(a.sum(), {21});
        expect<float>(a.sum(1), {6, 15});
        expect<double>(a.sum<double>(0), {7, 7, 7});
        expect<float>(a.prod(-1), {6, 120});
        expect<float>(a.min(0), {1, 2, 3});
        CHECK(a.max({.axis = {0, 1}, .keepdims = true}).shape() == shape{1, 1});
        expect<float>(a.max({.axis = {0, 1}}), {6});
        expect<float>(a(1).mean(), {5});
        expect<float>(a.var({.axis = 1, .ddof = 1}), {1, 1});
        expect<float>(a.std(0), {2.5, 1.5, 0.5});
        expect<bool>((a > 5).any(1), {0, 1});
        expect<bool>((a > 1).all(1), {0, 1});
        expect<int64_t>(a.argmin(1), {0, 2});
        expect<int64_t>(a.argmax(), {3});
        expect<float>(any_array(a).sum(0).as<float>(), {7, 7, 7});
        expect<float>(lazy::generate(2, [&](auto i) { return a(i).sum(); }), {6, 15});
        CHECK_THROWS_WITH_AS(a.sum(2), doctest::Contains("axis 2"), lazy::shape_error);
    }

    TEST_CASE_FIXTURE(small_matrix, "assigning a number keeps the shape and the type, and changes no other array") {
        const auto before = a;
        auto named = a(0);
        named = 9;
        expect<float>(named, {9, 9, 9});
        auto tied = a.view(1);
        tied = 7;
        expect<float>(a, {1, 2, 3, 7, 7, 7});
        a = 0.5;
        CHECK(a.shape() == shape{2, 3});
        expect<float>(a, {0.5, 0.5, 0.5, 0.5, 0.5, 0.5});
        expect<float>(before, {1, 2, 3, 6, 5, 4});
        a = {4};
        CHECK(a.shape() == shape{1});
        lazy_array<std::uint8_t> narrow{1};
        CHECK_THROWS_WITH_AS(narrow = 300, doctest::Contains("300"), lazy::type_error);
    }

    TEST_CASE_FIXTURE(small_matrix, "a braced list is an index array, or a mask") {
        const int64_t last = -1;
        expect<float>(a(slice(), {0, 2}), {1, 3, 6, 4});
        expect<float>(std::as_const(a)({1, 0}, {0, last}), {6, 3});
        expect<float>((a * 2)({false, true}), {12, 10, 8});
        expect<float>(a(0)({2, 2}), {3, 3});
        CHECK(a({1}).shape() == shape{1, 3});
        CHECK(a({}).shape() == shape{0, 3});
        a(0, {0, 2}) = 0;
        a(1)({1}) += 10;
        expect<float>(a, {0, 2, 0, 6, 15, 4});
        CHECK_THROWS_AS(a({2}).to_vector(), lazy::index_error);
    }

    TEST_CASE_FIXTURE(small_matrix, "for_loop runs from a start to a stop, which may differ for each element") {
        const lazy_array<int> offsets{0, 2, 2, 6};
        const auto values = a.reshape(-1);
        const auto add = [&](auto k, auto total) { return total + values(k); };
        expect<float>(lazy::generate(3, [&](auto i) { return for_loop(offsets(i), offsets(i + 1), 0.0F, add); }),
                      {3, 0, 18});
        expect<float>(lazy::for_loop(1, 4, 0.0F, add), {11});
        expect<float>(lazy::for_loop(4, 1, 0.0F, add), {0});
    }
}
