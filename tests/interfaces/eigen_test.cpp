// Arrays as Eigen's matrices. tests/ops/host_memory_test.cpp has the other direction.
#include "tests/support/harness.hpp"

#if __has_include(<Eigen/Core>)
#include <lazy_array/eigen.hpp>
#include <lazy_array/elementwise.hpp>
#include <lazy_array/reductions.hpp>

#include "tests/support/known_values.hpp"
#include "tests/support/tiers.hpp"

using lazy::eigen_view, lazy::lazy_array, lazy::test::expect;

TEST_SUITE("Eigen") {
    TEST_CASE("a matrix goes in and comes out at the same address") {
        const lazy::test::tier_scope tier(lazy::host_use::automatic);
        Eigen::Matrix<float, 2, 3, Eigen::RowMajor> matrix{{1, 2, 3}, {4, 5, 6}};
        auto a = lazy::borrow(matrix);
        a *= 2;
        const eigen_view view(std::as_const(a));
        CHECK((view.data() == matrix.data() || lazy::current_device().is_gpu()));
        CHECK(view.rows() == 2);
        CHECK(view(1, 0) == 8);
        CHECK(view.sum() == 42);
    }

    TEST_CASE("a view shows the array's own memory, or an expression's values") {
        const lazy::test::tier_scope tier(lazy::host_use::automatic);
        const lazy_array<float> a{{1, 2, 3}, {4, 5, 6}};
        CHECK((eigen_view(a).data() == lazy::host_view(a).data() || lazy::current_device().is_gpu()));
        CHECK(eigen_view(a.transpose())(2, 0) == 3);
        const eigen_view column(sum(a, 1));
        CHECK(column.cols() == 1);
        CHECK(column(1, 0) == 15);
        CHECK_THROWS_WITH_AS(eigen_view{a.reshape({1, 2, 3})}, "eigen_view: takes 1 to 2 axes, not shape (1, 2, 3)",
                             lazy::shape_error);
    }

    TEST_CASE("assigning to a view writes to its array, and to no copy of that") {
        const lazy::test::tier_scope tier(lazy::host_use::automatic);
        lazy_array<float> a{{1, 2}, {3, 4}};
        lazy_array<float> b = a;
        const lazy_array<float> before = a;
        {
            eigen_view first(a);
            eigen_view second(b);
            first = Eigen::Matrix2f{{5, 6}, {7, 8}};
            second = first;
            second(0, 0) = 0;
        }
        expect<float>(a, {5, 6, 7, 8});
        expect<float>(b, {0, 6, 7, 8});
        expect<float>(before, {1, 2, 3, 4});
    }
}
#else
TEST_CASE("Eigen's matrices") { lazy::test::skip("Eigen is not installed"); }
#endif
