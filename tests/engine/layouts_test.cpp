// Arrays large enough for streaming stores and for the kernels of many short rows, element by element against loops.
#include <doctest/doctest.h>

#include <algorithm>
#include <cstdint>
#include <vector>

#include <lazy_array/lazy_array.hpp>

namespace {

using lazy::lazy_array, lazy::none, lazy::slice;

/// Small whole numbers, whose sums are exact, in a matrix whose elements take a little over 16 MiB.
template <class T>
struct matrix {
    explicit matrix(std::int64_t width)
        : columns(width), rows(((std::int64_t{17} << 20) / std::int64_t{sizeof(T)} / width) | 1), host(rows * columns) {
        std::uint32_t state = 1;
        for (T& x : host) x = static_cast<T>((state = state * 1664525 + 1013904223) >> 30);
        device = lazy::from_host(host, {rows, columns});
    }

    T at(std::int64_t row, std::int64_t column) const { return host[row * columns + column]; }

    std::int64_t columns, rows;
    std::vector<T> host;
    lazy_array<T> device;
};

template <class T, class Expected>
void check_matrix(const lazy_array<T>& actual, const Expected& expected) {
    const std::vector<T> values = actual.to_vector();
    const std::int64_t columns = actual.shape().back();
    const auto size = static_cast<std::int64_t>(values.size());
    std::int64_t wrong = 0;
    for (std::int64_t row = 0; row * columns < size; ++row) {
        for (std::int64_t i = 0; i < columns; ++i)
            wrong += values[row * columns + i] != static_cast<T>(expected(row, i));
    }
    CHECK(wrong == 0);
}

}  // namespace

TEST_SUITE("layouts") {
    TEST_CASE("broadcasts and sums are right at every class of row length") {
        for (const std::int64_t width : {2, 3, 5, 8, 13, 16, 33, 512, 513, 40001}) {
            CAPTURE(width);
            const matrix<float> m(width);
            std::vector<float> across(m.rows);
            std::vector<float> down(width);
            for (std::int64_t row = 0; row < m.rows; ++row) {
                for (std::int64_t i = 0; i < width; ++i) across[row] += m.at(row, i), down[i] += m.at(row, i);
            }
            const auto added = m.device + m.device(1);
            const auto doubled = m.device * 2 - m.device(2);
            lazy::eval(added, doubled);
            check_matrix(added, [&](auto row, auto i) { return m.at(row, i) + m.at(1, i); });
            check_matrix(doubled, [&](auto row, auto i) { return m.at(row, i) * 2 - m.at(2, i); });
            check_matrix(m.device - sum(m.device, {.axis = 1, .keepdims = true}),
                         [&](auto row, auto i) { return m.at(row, i) - across[row]; });
            CHECK(sum(m.device, 0).to_vector() == down);
            CHECK(sum(m.device, 1).to_vector() == across);
        }
    }

    TEST_CASE_TEMPLATE("transposes are right across tile edges and unaligned rows", T, float, std::int16_t, double) {
        for (const std::int64_t width : {7, 128, 520, 1001, 4100, 70001}) {
            CAPTURE(width);
            const matrix<T> m(width);
            check_matrix<T>(m.device.transpose() + 1, [&](auto row, auto i) { return m.at(i, row) + 1; });
        }
    }

    TEST_CASE("several transposes, of parts and of reversed rows, share a kernel's tiles") {
        const matrix<float> m(3001);
        const auto left = m.device(slice(), slice(2990)).transpose();
        const auto right = m.device(slice(none, none, -1), slice(11, none)).transpose();
        check_matrix<float>(left * 4 + right,
                            [&](auto row, auto i) { return m.at(i, row) * 4 + m.at(m.rows - 1 - i, row + 11); });
    }

    TEST_CASE("long reductions that read from several places at once take each element once") {
        const matrix<float> m(1);
        for (const std::int64_t size : {m.rows, m.rows - 130, m.rows - 385}) {
            const auto a = m.device(slice(size), 0);
            std::int64_t total = 0;
            std::int64_t weighted = 0;
            for (std::int64_t i = 0; i < size; ++i)
                total += std::int64_t(m.host[i]), weighted += std::int64_t(m.host[i]) * i;
            CHECK(sum(a).item() == total);
            CHECK(sum(a.astype<std::int64_t>() * lazy::arange<std::int64_t>(size)).item() == weighted);
            CHECK(argmax(where(lazy::arange<std::int64_t>(size) >= size / 3, a, 0)).item() ==
                  std::max_element(m.host.begin() + size / 3, m.host.begin() + size) - m.host.begin());
        }
    }

    TEST_CASE("the spare lanes of a transposed tile make no bad index") {
        const matrix<std::int32_t> m(1001);
        const lazy_array<std::int32_t> opposite = copy(-m.device.transpose());
        lazy::eval(opposite);
        const lazy_array<std::int32_t> only{7};
        check_matrix<std::int32_t>(take(only, m.device.transpose() + opposite), [](auto, auto) { return 7; });
    }

    TEST_CASE("short strides read no element but their own") {
        const matrix<float> m(1001);
        for (const std::int64_t step : {-1, 2, 3, 4}) {
            CAPTURE(step);
            check_matrix<float>(m.device(slice(), slice(none, none, step)) + 1,
                                [&](auto row, auto i) { return m.at(row, step < 0 ? 1000 - i : i * step) + 1; });
        }
    }

    TEST_CASE("a large write to part of each row leaves the rest") {
        const matrix<float> m(1001);
        auto target = lazy::zeros<float>({m.rows, 1010});
        lazy::eval(target);
        target(slice(), slice(3, 1004)) = m.device + 1;
        check_matrix(target, [&](auto row, auto i) { return i >= 3 && i < 1004 ? m.at(row, i - 3) + 1 : 0; });
    }
}
