// The functions of `linalg` that are factorisations.
#include "lib/ops/linalg/factorisations.hpp"
#include "lib/core/numpy_class.hpp"

#include <fmt/format.h>

#include <cmath>

#include <lazy_array/linalg.hpp>

#include "lib/ops/conversion.hpp"
#include "lib/ops/primitives.hpp"

namespace lazy::detail {
namespace {

using method = factorisation_attributes::method;

std::int64_t rows_of(const node_ref& stack) { return stack->extents[stack->extents.size() - 2]; }
std::int64_t columns_of(const node_ref& stack) { return stack->extents.back(); }
dtype real_type(const node_ref& stack) { return real_of(stack->type.id()); }

std::pair<handle, handle> pair_of(std::vector<handle> two) { return {std::move(two[0]), std::move(two[1])}; }

/// The inputs have one type, and their stacks broadcast. `results` has the extents for one matrix.
std::vector<handle> factorised(std::string_view name, factorisation_attributes how, const node_list& inputs,
                               std::vector<result_spec> results) {
    shape batch;
    for (const node_ref& each : inputs) broadcast_into(name, batch, leading(each->extents, 2));
    for (result_spec& each : results) each.extents = joined(batch, each.extents);
    std::vector<handle> arrays;
    for (const node_ref& each :
         results_of({.name = std::string(name), .attributes = how, .operands = inputs, .results = std::move(results)}))
        arrays.push_back(handle_of(each));
    return arrays;
}

/// LAPACK sizes a workspace, and checks that size, in 32-bit arithmetic that overflows unnoticed.
void require_countable(std::string_view name, std::int64_t rows, std::int64_t columns, double words,
                       std::string_view values_only) {
    if (words <= INT32_MAX) return;
    throw shape_error(
        fmt::format("{}: a matrix of shape ({}, {}) needs a workspace of {:.0f} numbers, more than LAPACK can count; "
                    "{} has no such limit",
                    name, rows, columns, words, values_only));
}

void require_svd_workspace(std::string_view name, std::int64_t rows, std::int64_t columns, bool is_complex) {
    const auto least = static_cast<double>(std::min(rows, columns));
    const auto most = static_cast<double>(std::max(rows, columns));
    // A matrix this far from square is first reduced to a triangle, which the workspace holds too.
    const bool is_oblong = most >= std::floor(least * 11 / 6);
    const double words = is_complex ? least * std::max(5 * least + 7, 2 * most + 2 * least + 1)
                                    : (is_oblong ? 4 : 3) * least * least + 7 * least;
    require_countable(name, rows, columns, words, "svdvals");
}

void require_eigenvector_workspace(std::string_view name, std::int64_t rows) {
    const auto order = static_cast<double>(rows);
    require_countable(name, rows, rows, 1 + 6 * order + 2 * order * order, "eigvalsh");
}

std::vector<handle> singular_values(std::string_view name, handle array, bool wants_vectors, bool full) {
    const node_ref a = matrices_of(name, std::move(array));
    if (wants_vectors) require_svd_workspace(name, rows_of(a), columns_of(a), is_complex(a->type.id()));
    const std::int64_t least = std::min(rows_of(a), columns_of(a));
    const std::int64_t left = full ? rows_of(a) : least;
    const std::int64_t right = full ? columns_of(a) : least;
    std::vector<result_spec> results{{real_type(a), least}};
    if (wants_vectors)
        results.insert(results.end(), {{a->type, {rows_of(a), left}}, {a->type, {right, columns_of(a)}}});
    return factorised(name, {method::svd}, {a}, results);
}

std::vector<handle> hermitian_eigenvalues(std::string_view name, handle array, bool upper, bool wants_vectors) {
    const node_ref a = square_matrices_of(name, std::move(array));
    if (wants_vectors) require_eigenvector_workspace(name, rows_of(a));
    std::vector<result_spec> results{{real_type(a), rows_of(a)}};
    if (wants_vectors) results.push_back({a->type, {rows_of(a), rows_of(a)}});
    return factorised(name, {method::eigh, upper}, {a}, results);
}

std::vector<handle> eigenvalues(std::string_view name, handle array, bool wants_vectors) {
    const node_ref a = square_matrices_of(name, std::move(array));
    const dtype type = complex_of(a->type.id());
    std::vector<result_spec> results{{type, rows_of(a)}};
    if (wants_vectors) results.push_back({type, {rows_of(a), rows_of(a)}});
    return factorised(name, {method::eig}, {a}, results);
}

}  // namespace

node_ref matrices_of(std::string_view name, handle array) {
    const node_ref value = node_of(std::move(array));
    const shape& extents = value->extents;
    if (value->type.id() >= type_id::vector || value->type == type_id::float16)
        throw type_error(fmt::format("{}: not defined for {}; convert it with astype", name, value->type.name()));
    if (extents.size() < 2)
        throw also<shape_error>(
            numpy_class::linalg,
            fmt::format("{}: takes matrices, with two axes or more, not shape {}", name, to_string(extents)));
    if (std::max(extents.back(), extents[extents.size() - 2]) > INT32_MAX)
        throw shape_error(fmt::format("{}: shape {} is too large for LAPACK", name, to_string(extents)));
    return convert(value, mean_type(value->type.id()));
}

node_ref square_matrices_of(std::string_view name, handle array) {
    node_ref value = matrices_of(name, std::move(array));
    if (value->extents.back() == value->extents[value->extents.size() - 2]) return value;
    throw also<shape_error>(numpy_class::linalg,
                            fmt::format("{}: takes square matrices, not shape {}", name, to_string(value->extents)));
}

handle solve(handle a, handle b) {
    const node_ref left = square_matrices_of("solve", std::move(a));
    const node_ref given = node_of(std::move(b));
    const bool is_vector = given->extents.size() == 1;
    const node_ref right = matrices_of("solve", handle_of(is_vector ? insert_axis(given, 1) : given));
    if (rows_of(right) != rows_of(left)) {
        throw shape_error(fmt::format("solve: shapes {} and {} differ in the number of equations",
                                      to_string(left->extents), to_string(given->extents)));
    }
    const dtype type = promote(left->type.id(), right->type.id());
    const shape extents = is_vector ? given->extents : shape{rows_of(right), columns_of(right)};
    return factorised("solve", {method::solve}, {convert(left, type), convert(right, type)}, {{type, extents}})[0];
}

handle inv(handle a) {
    const node_ref stack = square_matrices_of("inv", std::move(a));
    return factorised("inv", {method::inv}, {stack}, {{stack->type, {rows_of(stack), rows_of(stack)}}})[0];
}

handle det(handle a) {
    const node_ref stack = square_matrices_of("det", std::move(a));
    return factorised("det", {method::det}, {stack}, {{stack->type, {}}})[0];
}

std::pair<handle, handle> slogdet(handle a) {
    const node_ref stack = square_matrices_of("slogdet", std::move(a));
    return pair_of(factorised("slogdet", {method::slogdet}, {stack}, {{stack->type, {}}, {real_type(stack), {}}}));
}

handle cholesky(handle a, linalg::triangle half) {
    const node_ref stack = square_matrices_of("cholesky", std::move(a));
    return factorised("cholesky", {method::cholesky, half == linalg::triangle::upper}, {stack},
                      {{stack->type, {rows_of(stack), rows_of(stack)}}})[0];
}

std::pair<handle, handle> qr(handle a, linalg::qr_mode mode) {
    const node_ref stack = matrices_of("qr", std::move(a));
    const std::int64_t rows = rows_of(stack);
    const std::int64_t inner = mode == linalg::qr_mode::complete ? rows : std::min(rows, columns_of(stack));
    return pair_of(factorised("qr", {method::qr}, {stack},
                              {{stack->type, {rows, inner}}, {stack->type, {inner, columns_of(stack)}}}));
}

linalg::svd_result<dynamic, dynamic> svd(handle a, bool full_matrices) {
    auto parts = typed_list<dynamic>(singular_values("svd", std::move(a), true, full_matrices));
    return {std::move(parts[1]), std::move(parts[0]), std::move(parts[2])};
}

handle svdvals(handle a) { return singular_values("svdvals", std::move(a), false, false)[0]; }

std::pair<handle, handle> eigh(handle a, linalg::triangle half) {
    return pair_of(hermitian_eigenvalues("eigh", std::move(a), half == linalg::triangle::upper, true));
}

handle eigvalsh(handle a, linalg::triangle half) {
    return hermitian_eigenvalues("eigvalsh", std::move(a), half == linalg::triangle::upper, false)[0];
}

std::pair<handle, handle> eig(handle a) { return pair_of(eigenvalues("eig", std::move(a), true)); }

handle eigvals(handle a) { return eigenvalues("eigvals", std::move(a), false)[0]; }

}  // namespace lazy::detail
