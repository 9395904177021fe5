#include <fmt/core.h>

#include <bit>
#include <cmath>

#include <lazy_array/components.hpp>
#include <lazy_array/elementwise.hpp>
#include <lazy_array/manipulation.hpp>
#include <lazy_array/products.hpp>
#include <lazy_array/reductions.hpp>

#include "lib/core/leaves.hpp"
#include "lib/ops/conversion.hpp"
#include "lib/ops/manipulation.hpp"

namespace lazy::detail {
namespace {

any_array untyped(handle array) { return {unchecked, std::move(array)}; }

/// Products of float16 values are not rounded before they are added.
any_array widened(any_array array) {
    const dtype type = array.dtype();
    if (component_type(type) != type_id::float16) return array;
    return std::move(array).astype(with_components(type, type_id::float32));
}

/// Unlike `sum`, this keeps narrow integers narrow, as NumPy's products do.
handle sum_of_products(any_array a, any_array b, int axis) {
    const dtype type = (a * b).dtype();
    any_array terms = widened(std::move(a).astype(type)) * widened(std::move(b).astype(type));
    const dtype wide = terms.dtype();
    return astype(reduce(reduction::sum, std::move(terms), {.axis = axis}, wide), type);
}

handle dot_of_vectors(any_array a, any_array b) {
    if (a.dtype().id() != b.dtype().id()) {
        throw type_error(fmt::format("dot: not defined for {} and {}", a.dtype().name(), b.dtype().name()));
    }
    const dtype type = (a * b).dtype();
    const any_array terms = widened(std::move(a).astype(type)) * widened(std::move(b).astype(type));
    any_array total = lazy::component(terms, 0);
    for (std::int64_t i = 1; i < std::ssize(type.fields()); ++i) total = std::move(total) + lazy::component(terms, i);
    return astype(std::move(total), component_type(type));
}

[[noreturn]] void refuse_shapes(std::string_view name, const shape& a, const shape& b) {
    throw shape_error(
        fmt::format("{}: shapes {} and {} differ in the extent that is summed", name, to_string(a), to_string(b)));
}

any_array squared_magnitude(const any_array& x) {
    return is_complex(x.dtype().id()) ? square(lazy::real(x)) + square(lazy::imag(x)) : square(x);
}

/// Magnitudes are not negative, so the greatest of none is 0.
any_array extreme_of(any_array magnitudes, bool greatest, reduce_options over) {
    if (greatest) over.initial = 0;
    return greatest ? lazy::max(std::move(magnitudes), over) : lazy::min(std::move(magnitudes), over);
}

any_array vector_norm(const any_array& x, double ord, const reduce_options& over) {
    if (ord == 2) return sqrt(lazy::sum(squared_magnitude(x), over));
    if (ord == 1) return lazy::sum(abs(x), over);
    if (ord == 0) return lazy::count_nonzero(x, over);
    if (std::isinf(ord)) return extreme_of(abs(x), ord > 0, over);
    return pow(lazy::sum(pow(abs(x), ord), over), 1 / ord);
}

any_array matrix_norm(const any_array& x, double ord, const reduce_options& over) {
    if (std::abs(ord) != 1 && !std::isinf(ord)) {
        throw value_error(fmt::format("norm: a matrix takes ord 1, -1, inf, -inf or none (Frobenius), not {}", ord));
    }
    const std::int64_t summed = over.axis.all() ? (std::isinf(ord) ? 1 : 0) : over.axis.list()[std::isinf(ord) ? 1 : 0];
    return extreme_of(lazy::sum(abs(x), {.axis = summed, .keepdims = true}), ord > 0, over);
}

}  // namespace

handle dot(handle a, handle b) {
    if (a.dtype().id() == type_id::vector || b.dtype().id() == type_id::vector) {
        return dot_of_vectors(untyped(std::move(a)), untyped(std::move(b)));
    }
    if (a.ndim() == 0 || b.ndim() == 0) return untyped(std::move(a)) * untyped(std::move(b));
    node_ref left = node_of(std::move(a));
    node_ref right = node_of(std::move(b));
    const std::size_t rank = right->extents.size();
    const std::size_t summed = rank == 1 ? 0 : rank - 2;
    if (left->extents.back() != right->extents[summed]) refuse_shapes("dot", left->extents, right->extents);
    // The left operand gets an axis of extent 1 for each other axis of the right one.
    const std::size_t first = left->extents.size() - 1;
    for (std::size_t axis = 0; axis < rank; ++axis) {
        if (axis != summed) left = insert_axis(std::move(left), first + axis);
    }
    check_shape("dot", left->extents, 1);
    return sum_of_products(array_of(std::move(left)), array_of(std::move(right)), static_cast<int>(first + summed));
}

handle vdot(handle a, handle b) {
    if (a.size() != b.size()) refuse_shapes("vdot", a.shape(), b.shape());
    return sum_of_products(untyped(conj(reshape(std::move(a), -1))), untyped(reshape(std::move(b), -1)), 0);
}

handle vecdot(handle a, handle b, std::int64_t axis) {
    if (a.shape()[normalize_axis("vecdot", axis, a.ndim())] != b.shape()[normalize_axis("vecdot", axis, b.ndim())]) {
        refuse_shapes("vecdot", a.shape(), b.shape());
    }
    return sum_of_products(untyped(conj(moveaxis(std::move(a), axis, -1))), untyped(moveaxis(std::move(b), axis, -1)),
                           -1);
}

handle outer(handle a, handle b) {
    return array_of(insert_axis(node_of(reshape(std::move(a), -1)), 1)) * untyped(reshape(std::move(b), -1));
}

handle norm(handle array, const norm_options& options) {
    const dtype given = array.dtype();
    if (given.id() >= type_id::vector) {
        throw type_error(fmt::format("norm: not defined for {}; use length or from_vectors on vectors", given.name()));
    }
    const int count = std::popcount(normalize_axes("norm", options.axis, array.ndim()));
    if (count != 1 && count != 2 && (options.ord || !options.axis.all())) {
        throw shape_error(fmt::format("norm: takes one axis or two, not {}", count));
    }
    const any_array x = widened(untyped(astype(std::move(array), mean_type(given.id()))));
    const reduce_options over{.axis = options.axis, .keepdims = options.keepdims};
    return astype(
        count == 2 && options.ord ? matrix_norm(x, *options.ord, over) : vector_norm(x, options.ord.value_or(2), over),
        spread_type(given.id()));
}

}  // namespace lazy::detail
