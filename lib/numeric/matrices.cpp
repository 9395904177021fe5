// Products and solvers that are composed of `matmul` and the factorisations.
#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include <lazy_array/components.hpp>
#include <lazy_array/elementwise.hpp>
#include <lazy_array/linalg.hpp>
#include <lazy_array/orientation.hpp>

#include "lib/core/numpy_class.hpp"
#include "lib/numeric/arguments.hpp"

namespace lazy::detail {
namespace {

[[noreturn]] void refuse_matrix(const std::string& message) { throw also<shape_error>(numpy_class::linalg, message); }

void require_matrix_and_vector(std::string_view name, const handle& matrices, const handle& vectors) {
    if (matrices.ndim() >= 2 && vectors.ndim() >= 1) return;
    throw shape_error(fmt::format("{}: shapes {} and {} are not those of matrices and vectors", name,
                                  to_string(matrices.shape()), to_string(vectors.shape())));
}

/// The cheapest way to bracket a chain of products, by dynamic programming over its ranges.
class product_chain {
public:
    explicit product_chain(std::vector<handle> matrices)
        : matrices_(std::move(matrices)), best_(matrices_.size(), std::vector<choice>(matrices_.size())) {
        const auto extent = [&](std::size_t matrix, int axis) {
            return static_cast<double>(matrices_[matrix].shape()[axis]);
        };
        for (std::size_t last = 1; last < matrices_.size(); ++last) {
            for (std::size_t first = last; first-- > 0;) {
                choice& best = best_[first][last] = {std::numeric_limits<double>::infinity(), first};
                for (std::size_t cut = first; cut < last; ++cut) {
                    const double cost = best_[first][cut].cost + best_[cut + 1][last].cost +
                                        extent(first, 0) * extent(cut, 1) * extent(last, 1);
                    if (cost < best.cost) best = {cost, cut};
                }
            }
        }
    }

    handle product(std::size_t first,
                   std::size_t last) const {  // NOLINT(misc-no-recursion): as deep as the chain is long
        if (first == last) return matrices_[first];
        const std::size_t cut = best_[first][last].last_on_left;
        return matmul(product(first, cut), product(cut + 1, last));
    }

private:
    struct choice {
        double cost = 0;
        std::size_t last_on_left = 0;
    };

    std::vector<handle> matrices_;
    std::vector<std::vector<choice>> best_;
};

}  // namespace

handle kron(handle a, handle b) {
    const int rank = std::max(a.ndim(), b.ndim());
    const shape outer = (a = at_least(std::move(a), rank)).shape();
    const shape inner = (b = at_least(std::move(b), rank)).shape();
    // Each axis of the result is one of `a` and one of `b`, side by side.
    shape left;
    shape right;
    shape extents;
    const auto add_axis = [&](std::int64_t of_a, std::int64_t of_b) {
        left.push_back(of_a);
        right.push_back(of_b);
    };
    for (int axis = 0; axis < rank; ++axis) {
        if (outer[axis] != 1) add_axis(outer[axis], 1);
        if (inner[axis] != 1) add_axis(1, inner[axis]);
        extents.push_back(shape{outer[axis], inner[axis]}.elements());
    }
    return (untyped(reshape(std::move(a), left)) * untyped(reshape(std::move(b), right))).reshape(extents);
}

handle matvec(handle matrices, handle vectors) {
    require_matrix_and_vector("matvec", matrices, vectors);
    return squeeze(matmul(std::move(matrices), expand_dims(std::move(vectors), -1)), -1);
}

handle vecmat(handle vectors, handle matrices) {
    require_matrix_and_vector("vecmat", matrices, vectors);
    return squeeze(matmul(expand_dims(conj(std::move(vectors)), -2), std::move(matrices)), -2);
}

handle multi_dot(std::vector<handle> factors) {
    if (factors.size() < 2) throw value_error("multi_dot: takes two arrays or more");
    if (factors.size() == 2) return dot(std::move(factors[0]), std::move(factors[1]));
    shape added;
    for (const int side : {0, 1}) {
        handle& end = side == 0 ? factors.front() : factors.back();
        if (end.ndim() != 1) continue;
        end = expand_dims(std::move(end), side);
        added.push_back(side);
    }
    for (const handle& each : factors) {
        if (each.ndim() != 2)
            refuse_matrix(fmt::format("multi_dot: shape {} is not a matrix's", to_string(each.shape())));
    }
    const std::size_t last = factors.size() - 1;
    return squeeze(product_chain(std::move(factors)).product(0, last), added);
}

linalg::lstsq_result<dynamic, dynamic> lstsq(handle a, handle b, std::optional<double> rcond) {
    if (a.ndim() != 2 || b.ndim() < 1 || b.ndim() > 2 || a.shape()[0] != b.shape()[0]) {
        refuse_matrix(fmt::format("lstsq: shapes {} and {} are not those of a matrix and its right sides",
                                  to_string(a.shape()), to_string(b.shape())));
    }
    const type_id type = promote(mean_type(a.dtype().id()), mean_type(b.dtype().id()));
    if (a.dtype() == type_id::float16 || b.dtype() == type_id::float16)
        throw type_error("lstsq: not defined for float16");
    // Like NumPy, this computes in double precision, on which its default tolerance rests.
    const dtype wide = promote_types(type, type_id::float64);
    const bool is_vector = b.ndim() == 1;
    const any_array matrix = untyped(astype(std::move(a), wide));
    const any_array sides = with_trailing_axes(untyped(astype(std::move(b), wide)), is_vector ? 1 : 0);
    const std::int64_t rows = matrix.shape()[0];
    const std::int64_t columns = matrix.shape()[1];
    constexpr double epsilon = std::numeric_limits<double>::epsilon();
    const double given = rcond.value_or(epsilon * static_cast<double>(std::max(rows, columns)));
    const auto [u, values, vh] = linalg::svd(matrix, false);
    const any_array counts = values > (given > 0 && given < 1 ? given : epsilon / 2) * values(slice(1));
    const any_array along =
        lazy::matmul(lazy::conj(u.transpose()), sides) * with_trailing_axes(where(counts, 1 / values, 0), 1);
    const any_array x = lazy::matmul(lazy::conj(vh.transpose()), along);
    const lazy_array<std::int32_t> rank = lazy::sum<std::int32_t>(counts);
    const bool has_residuals = rank.item() == columns && rows > columns;
    const any_array residuals =
        has_residuals ? lazy::sum(square(abs(sides - lazy::matmul(matrix, x))), 0) : any_array();
    return {(is_vector ? lazy::squeeze(x, 1) : x).astype(type), residuals.astype(real_of(type)), rank,
            values.astype(real_of(type))};
}

handle cond(handle a, std::optional<norm_order> ord) {
    const any_array stack = untyped(std::move(a));
    const shape extents = stack.shape();
    if (extents.size() < 2 || extents.back() == 0 || extents[extents.size() - 2] == 0)
        refuse_matrix(fmt::format("cond: takes matrices with elements, not shape {}", to_string(extents)));
    constexpr double infinity = std::numeric_limits<double>::infinity();
    any_array ratios;
    if (!ord || (ord->is == norm_order::kind::power && std::abs(ord->power) == 2)) {
        const any_array values = linalg::svdvals(stack);
        ratios = !ord || ord->power > 0 ? values(ellipsis, 0) / values(ellipsis, -1)
                                        : values(ellipsis, -1) / values(ellipsis, 0);
    } else {
        const any_array is_singular = linalg::slogdet(stack).sign == 0;
        const any_array inverses = linalg::inv(
            where(with_trailing_axes(is_singular, 2), lazy::eye(extents.back(), none, 0, stack.dtype()), stack));
        const any_array product =
            linalg::matrix_norm(stack, {.ord = ord}) * linalg::matrix_norm(inverses, {.ord = ord});
        ratios = where(is_singular, infinity, product);
    }
    return where(isnan(ratios) && !lazy::any(isnan(stack), {.axis = {-2, -1}}), infinity, ratios);
}

handle tensorsolve(handle a, handle b, const axes& moved_last) {
    if (!moved_last.all()) {
        shape last;
        for (std::int64_t back = std::ssize(moved_last.list()); back > 0; --back) last.push_back(-back);
        a = moveaxis(std::move(a), moved_last, last);
    }
    const shape extents = a.shape();
    const shape unknowns = std::span(extents).subspan(a.ndim() > b.ndim() ? b.ndim() : 0);
    const std::int64_t count = unknowns.elements();
    if (count == 0 ? a.size() != 0 : a.size() / count != count)
        refuse_matrix(fmt::format("tensorsolve: shape {} is not square after {} axes", to_string(extents), b.ndim()));
    return reshape(solve(reshape(std::move(a), {count, count}), flattened(std::move(b))), unknowns);
}

handle tensorinv(handle a, std::int64_t leading_axes) {
    if (leading_axes < 1)
        throw value_error(fmt::format("tensorinv: ind is a positive count of axes, not {}", leading_axes));
    const shape extents = a.shape();
    const std::span<const std::int64_t> all(extents);
    const std::size_t cut = std::min<std::size_t>(leading_axes, all.size());
    const shape rows(all.first(cut));
    shape turned(all.subspan(cut));
    const std::int64_t columns = turned.elements();
    turned.append(rows);
    return reshape(inv(reshape(std::move(a), {rows.elements(), columns})), turned);
}

}  // namespace lazy::detail
