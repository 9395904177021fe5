// An array as an mdspan. tests/ops/host_memory_test.cpp has the other direction.
#include <array>

#include <lazy_array/lazy_array.hpp>

#include "tests/support/known_values.hpp"
#include "tests/support/tiers.hpp"

namespace {

using lazy::shape, lazy::test::expect;

/// The members of a `std::mdspan` of two axes, which C++20 lacks.
template <class T, lazy::order Layout = lazy::order::row_major>
class matrix_span {
public:
    using index_type = int;
    using reference = T&;

    matrix_span(T* first, int rows, int columns) : first_(first), extents_{rows, columns} {}
    static constexpr std::size_t rank() { return 2; }
    T* data_handle() const { return first_; }
    int extent(std::size_t axis) const { return extents_[axis]; }
    int stride(std::size_t axis) const { return axis == (Layout == lazy::order::row_major) ? 1 : extents_[1 - axis]; }
    T& operator()(int row, int column) const { return first_[row * stride(0) + column * stride(1)]; }

private:
    T* first_;
    std::array<int, 2> extents_;
};

}  // namespace

TEST_SUITE("mdspan") {
    TEST_CASE("a span goes in and comes out at the same address, and writes through it reach the array") {
        const lazy::test::tier_scope tier(lazy::host_use::automatic);
        std::vector<float> values{1, 2, 3, 4, 5, 6};
        const matrix_span<float> given(values.data(), 2, 3);
        auto a = lazy::borrow(given);
        {
            const lazy::host_view elements(a);
            CHECK(elements.shape() == shape{2, 3});
            const auto span = elements.as<matrix_span<float>>();
            CHECK((span.data_handle() == values.data() || lazy::current_device().is_gpu()));
            CHECK(span(1, 0) == 4);
            span(0, 2) = 9;
        }
        expect<float>(sum(a, 1), {12, 15});
    }

    TEST_CASE("a span of another rank or order is refused") {
        const lazy::test::tier_scope tier(lazy::host_use::automatic);
        using by_columns = matrix_span<const float, lazy::order::column_major>;
        const lazy::host_view matrix(lazy::ones<float>({2, 3}));
        const lazy::host_view vector(lazy::ones<float>(3));
        CHECK_THROWS_WITH_AS(matrix.as<by_columns>(), doctest::Contains("row-major"), lazy::shape_error);
        CHECK_THROWS_WITH_AS(vector.as<by_columns>(), "host_view: takes 2 axes, not shape (3,)", lazy::shape_error);
    }
}
