// Conjugate gradients for one implicit step of the heat equation, with the matrix as sparse rows and as a stencil.
// `size` is the side of the grid, `scalar` the time step, and `rounds` the most iterations.

#include <cmath>
#include <functional>
#include <numeric>
#include <vector>

#include <fmt/format.h>
#include <lazy_array/lazy_array.hpp>

#include "named_arguments.hpp"

namespace {

using lazy::none, lazy::slice;
using array = lazy::lazy_array<double>;
using list = std::vector<double>;

constexpr double converged = 1e-26;

/// Minus the Laplacian on a square grid, in compressed sparse rows.
struct sparse_matrix {
    explicit sparse_matrix(int side) {
        for (int cell = 0; cell < side * side; ++cell) {
            const auto put = [&](bool is_inside, int column, double value) {
                if (!is_inside) return;
                columns.push_back(column);
                values.push_back(value);
            };
            put(cell >= side, cell - side, -1);
            put(cell % side > 0, cell - 1, -1);
            put(true, cell, 4);
            put(cell % side < side - 1, cell + 1, -1);
            put(cell < side * (side - 1), cell + side, -1);
            offsets.push_back(static_cast<int>(columns.size()));
        }
    }

    std::vector<int> offsets{0}, columns;
    list values;
};

array solve(const std::function<array(const array&)>& multiply, const array& b, const arguments& given) {
    array x = zeros_like(b), r = b, p = b, residual = sum(r * r);
    for (int round = 0; round < given.rounds; ++round) {
        const array q = multiply(p) + p / given.scalar;
        const array step = residual / sum(p * q);
        x += step * p;
        r -= step * q;
        const array next = sum(r * r);
        if (given.eval != 0) lazy::eval(x, r, next);
        if (next.item() < converged) break;
        p = r + next / residual * p;
        residual = next;
    }
    return x;
}

list solve_with_loops(const sparse_matrix& matrix, const list& b, const arguments& given) {
    const auto dot = [](const list& u, const list& v) { return std::inner_product(u.begin(), u.end(), v.begin(), 0.); };
    list x(b.size()), r = b, p = b, q(b.size());
    for (int round = 0; round < given.rounds && dot(r, r) >= converged; ++round) {
        for (std::size_t i = 0; i < b.size(); ++i) {
            q[i] = p[i] / given.scalar;
            for (int k = matrix.offsets[i]; k < matrix.offsets[i + 1]; ++k)
                q[i] += matrix.values[k] * p[matrix.columns[k]];
        }
        const double residual = dot(r, r);
        const double step = residual / dot(p, q);
        for (std::size_t i = 0; i < b.size(); ++i) {
            x[i] += step * p[i];
            r[i] -= step * q[i];
        }
        const double ratio = dot(r, r) / residual;
        for (std::size_t i = 0; i < b.size(); ++i) p[i] = r[i] + ratio * p[i];
    }
    return x;
}

bool compare(const arguments& given) {
    const int side = given.size;
    const sparse_matrix matrix(side);
    list b(matrix.offsets.size() - 1);
    for (std::size_t cell = 0; cell < b.size(); ++cell) b[cell] = std::sin(0.37 * static_cast<double>(cell)) + 0.01;

    const auto offsets = lazy::from_host(matrix.offsets), columns = lazy::from_host(matrix.columns);
    const auto starts = offsets(slice(none, -1)), ends = offsets(slice(1, none));
    const array values = lazy::from_host(matrix.values);
    const auto by_segments = [&](const array& p) { return segmented_reduce(values * p(columns), starts, ends, 0.0); };
    const auto by_row_loops = [&](const array& p) {
        return transform(starts, ends, [&](auto start, auto end) {
            return lazy::for_loop(end - start, 0.0, [&](auto k, auto total) {
                return total + values(start + k) * p(columns(start + k));
            });
        });
    };
    const auto by_stencil = [](const array& p) {
        const array u = pad(p, 1);
        const slice inner(1, -1), before(none, -2), after(2, none);
        return 4 * p - u(before, inner) - u(inner, before) - u(inner, after) - u(after, inner);
    };

    const list expected = solve_with_loops(matrix, b, given);
    double error = 0;
    const auto check = [&](const array& x) { error = std::max(error, largest_difference(x.to_vector(), expected)); };
    check(solve(by_segments, lazy::from_host(b), given));
    check(solve(by_row_loops, lazy::from_host(b), given));
    const array plate = solve(by_stencil, lazy::from_host(b, {side, side}), given);
    check(plate);
    keep_result({{"plate", plate}});
    fmt::print("{0} x {0} cells, {1} iterations: within {2:.1e} of plain loops\n", side, given.rounds, error);
    return error < 1e-8;
}

}  // namespace

int main(int count, char** words) {
    return run_with_arguments(count, words, {.size = 512, .scalar = 10, .rounds = 60}, compare);
}
