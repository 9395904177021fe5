// Host objects are read by their own strides, or not at all.
#include <deque>
#include <numeric>

#if __has_include(<Eigen/Core>)
#include <Eigen/Core>
#define HAS_EIGEN
#endif

#include "tests/support/harness.hpp"
#include "tests/support/reference.hpp"

using namespace lazy;
using floats = std::vector<float>;

namespace {

/// What `std::mdspan` offers.
template <class T, std::size_t Rank>
struct span_of_axes {
    using reference = T&;
    T* data_handle() const { return first; }
    static constexpr std::size_t rank() { return Rank; }
    int extent(std::size_t axis) const { return extents[axis]; }
    int stride(std::size_t axis) const { return strides[axis]; }

    T* first;
    std::array<int, Rank> extents, strides;
};

struct pitched_image {
    const float* data() const;
    std::size_t size() const;
    std::size_t pitch() const;
};

template <class R>
concept can_be_copied = requires(const R& object) {
    from_host(object);
};
template <class R>
concept can_be_borrowed = requires(R&& object) {
    borrow(std::forward<R>(object));
};

static_assert(can_be_copied<floats> && can_be_copied<float[3]> && can_be_copied<std::span<const int>>);
static_assert(!can_be_copied<pitched_image> && !can_be_borrowed<pitched_image&> && !can_be_copied<std::deque<float>>);
static_assert(can_be_borrowed<std::span<float>> && !can_be_borrowed<floats>);

#ifdef HAS_EIGEN
static_assert(!can_be_borrowed<Eigen::MatrixXf>);

template <class Matrix>
floats by_rows(const Matrix& matrix) {
    floats values;
    for (Eigen::Index i = 0; i < matrix.size(); ++i) values.push_back(matrix(i / matrix.cols(), i % matrix.cols()));
    return values;
}

template <class Matrix>
Matrix numbered() {
    return Matrix::NullaryExpr(4, 5, [](Eigen::Index i, Eigen::Index j) { return static_cast<float>(10 * i + j); });
}

using row_major_matrix = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
#endif

}  // namespace

TEST_SUITE("host memory") {
#ifdef HAS_EIGEN
    TEST_CASE_TEMPLATE("Eigen's matrices, blocks and maps give their own elements", Matrix, Eigen::MatrixXf,
                       row_major_matrix) {
        const auto m = numbered<Matrix>();
        const auto check = [](const auto& part, const shape& extents) {
            CHECK(from_host(part).shape() == extents);
            CHECK(from_host(part).to_vector() == by_rows(part));
            CHECK(borrow(part).to_vector() == by_rows(part));
            for (const order layout : {order::row_major, order::column_major})
                CHECK(from_host(part, {part.rows(), part.cols()}, layout).to_vector() == by_rows(part));
        };
        check(m, {4, 5});
        check(m.transpose(), {5, 4});
        check(m.row(1), 5);
        check(m.col(2), 4);
        check(m.diagonal(), 4);
        check(m.block(1, 2, 3, 2), {3, 2});
        check(m.block(1, 2, 0, 2), {0, 2});
        check(m.topRows(1), {1, 5});
        check(Eigen::Map<const Matrix, 0, Eigen::Stride<7, 2>>(m.data(), 2, 3), {2, 3});
        CHECK(from_host(m, -1).to_vector() == floats(m.data(), m.data() + 20));
        CHECK_THROWS_WITH_AS(from_host(m, {5, 4}), doctest::Contains("has shape (4, 5)"), shape_error);
    }

    TEST_CASE("a write to a borrowed block reaches its elements and no others") {
        auto m = numbered<Eigen::MatrixXf>();
        Eigen::MatrixXf expected = m;
        auto row = m.row(0);
        auto block = m.block(1, 1, 2, 3);
        if (current_device().is_gpu()) {
            CHECK_THROWS_WITH_AS(borrow(row), doctest::Contains("gaps"), value_error);
            return;
        }
        auto first = borrow(row);
        first(slice(1, none)) = -1;
        auto shared = borrow(block);
        shared *= 2;
        shared(1, 2) = 7;
        synchronize();
        expected.row(0).tail(4).setConstant(-1);
        expected.block(1, 1, 2, 3) *= 2;
        expected(2, 3) = 7;
        CHECK(by_rows(m) == by_rows(expected));
    }
#else
    TEST_CASE("Eigen's objects") { test::skip("Eigen is not installed"); }
#endif

    TEST_CASE("an mdspan is read by its strides, in any order and direction") {
        floats values(60);
        std::iota(values.begin(), values.end(), 0.0F);
        const span_of_axes<const float, 3> mixed{values.data() + 9, {2, 3, 2}, {1, -4, 30}};
        floats expected;
        for (int i = 0; i < 12; ++i) expected.push_back(values[9 + i / 6 - i / 2 % 3 * 4 + i % 2 * 30]);
        CHECK(from_host(mixed).to_vector() == expected);
        CHECK(borrow(mixed).to_vector() == expected);
        const span_of_axes<float, 2> pitched{values.data(), {2, 3}, {8, 1}};
        CHECK(from_host(pitched).to_vector() == floats{0, 1, 2, 8, 9, 10});
        const span_of_axes<float, 2> repeated{values.data(), {2, 2}, {0, 1}};
        CHECK(from_host(repeated).to_vector() == floats{0, 1, 0, 1});
        CHECK_THROWS_AS(borrow(repeated), value_error);
    }
}
