#include <algorithm>

#include <fmt/format.h>
#include <lazy_array/einsum.hpp>
#include <lazy_array/manipulation.hpp>
#include <lazy_array/products.hpp>

#include "lib/core/numpy_class.hpp"
#include "lib/registry/rows/subjects.hpp"

namespace lazy::registry {
namespace {

handle dot(handle a, handle b, const optional_array& out) {
    const bool sums = a.ndim() > 0 && b.ndim() > 0;
    handle product = detail::dot(std::move(a), std::move(b));
    if (!out || !sums || out->dtype() == product.dtype()) return product;
    throw detail::also<type_error>(detail::numpy_class::value,
                                   fmt::format("dot: `out` must have the product's type, {}, not {}",
                                               product.dtype().name(), out->dtype().name()));
}

handle tensordot(handle a, handle b, const value& summed) {
    if (const auto* const pair = summed.as<sequence>()) {
        if (pair->items->size() != 2) throw value_error("tensordot: axes is a count, or the axes of each operand");
        return detail::tensordot(std::move(a), std::move(b), to_shape(pair->items->front()),
                                 to_shape(pair->items->back()));
    }
    // As in NumPy, a count beyond the axes is an axis out of range, and a negative one sums nothing.
    const int64_t count = std::min<int64_t>(to_integer(summed), max_rank + 1);
    shape last;
    shape first;
    for (int64_t axis = 0; axis < count; ++axis) {
        last.push_back(axis - count);
        first.push_back(axis);
    }
    return detail::tensordot(std::move(a), std::move(b), last, first);
}

/// `optimize` is a flag, the word 'greedy', or a path: 'einsum_path' and then the steps.
einsum_options contraction_for(const value& optimize) {
    const auto says = [](const value& given, std::string_view word) {
        return given.as<std::string>() != nullptr && *given.as<std::string>() == word;
    };
    if (optimize.is_none()) return {};
    if (optimize.is_number()) return {.optimize = to_truth(optimize)};
    if (says(optimize, "greedy")) return {.optimize = true};
    const auto* const path = optimize.as<sequence>();
    if (path == nullptr || path->items->empty() || !says(path->items->front(), "einsum_path"))
        throw type_error("einsum: optimize is True, False, 'greedy', or a list of 'einsum_path' and its steps");
    einsum_options options;
    for (const value& step : std::span(*path->items).subspan(1)) options.path.push_back(to_shape(step));
    return options;
}

handle einsum(const std::string& subscripts, std::vector<handle> operands, optional_type type, const value& optimize) {
    return detail::einsum(subscripts, std::move(operands), contraction_for(optimize), type);
}

handle cross(handle a, handle b, int64_t of_a, int64_t of_b, int64_t of_result, optional_integer of_all) {
    a = detail::moveaxis(std::move(a), of_all.value_or(of_a), -1);
    b = detail::moveaxis(std::move(b), of_all.value_or(of_b), -1);
    return detail::moveaxis(detail::cross(std::move(a), std::move(b), -1), -1, of_all.value_or(of_result));
}

}  // namespace

std::vector<row> product_rows() {
    return {
        {"matmul|linalg.matmul(x1|a: array, x2|b: array, /, out: out = None) -> array",
         "The matrix product over the last two axes; the others broadcast. A vector is a row or a column as needed.",
         detail::matmul},
        {"dot(a: array, b: array, out: out = None) -> array",
         "The sum of products over the last axis of `a` and the last but one, or only one, of `b`.", dot},
        {"vdot(a|a: array, b|b: array, /) -> array", "The sum of `conj(a) * b` over all elements in row-major order.",
         detail::vdot},
        {"vecdot|linalg.vecdot(x1|x1: array, x2|x2: array, /, *, axis: int = -1) -> array",
         "The sum of `conj(x1) * x2` along one axis; the others broadcast.", detail::vecdot},
        {"inner(a|a: array, b|b: array, /) -> array", "The sum of products over the last axis of each.", detail::inner},
        {"einsum(subscripts: str, /, *operands: array, dtype: dtype = None, optimize: any = False) -> array",
         "Einstein's summation. Much work is contracted in pairs, and large pairs as matrix products. With `optimize`, "
         "which may be a path in the form that `numpy.einsum_path` gives, any work is.",
         einsum},
        {"outer(a: array, b: array, out: out = None) -> array",
         "The matrix of the products of each element of `a` with each of `b`.", detail::outer},
        {"tensordot|linalg.tensordot(x1|a: array, x2|b: array, /, axes: any = 2) -> ndarray",
         "The sum of products over the last so many axes of `x1` and the first of `x2`, or over two lists of axes.",
         tensordot},
        {"kron(a: array, b: array) -> array",
         "The Kronecker product: a block for each element of `a`, which is that element times `b`.", detail::kron},
        {"matvec(x1|x1: array, x2|x2: array, /, out: out = None) -> array",
         "Each matrix in the last two axes of `x1` times the vector in the last axis of `x2`.", detail::matvec},
        {"vecmat(x1|x1: array, x2|x2: array, /, out: out = None) -> array",
         "Each vector in the last axis of `x1`, conjugated, times the matrix of `x2`.", detail::vecmat},
        {"cross(x1|a: array, x2|b: array, /, axisa: int = -1, axisb: int = -1, axisc: int = -1, axis: int = None) -> "
         "array",
         "The cross product along an axis of extent 3 of each operand, as that axis of the result. `axis` stands for "
         "all three.",
         cross},
        {"linalg.cross(x1|a: array, x2|b: array, /, *, axis: int = -1) -> array",
         "The cross product along an axis of extent 3; the others broadcast.", detail::cross},
        {"trace(a|a: array, /, offset: int = 0, axis1: int = 0, axis2: int = 1, dtype: dtype = None, out: out = None) "
         "-> array",
         "The sum along the diagonal `offset` places above the main one of two axes.", detail::diagonal_sum},
    };
}

}  // namespace lazy::registry
