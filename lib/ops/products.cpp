#include "lib/ops/products.hpp"

#include <fmt/format.h>

#include <lazy_array/assembly.hpp>
#include <lazy_array/components.hpp>
#include <lazy_array/elementwise.hpp>
#include <lazy_array/manipulation.hpp>
#include <lazy_array/products.hpp>
#include <lazy_array/reductions.hpp>

#include "lib/ops/conversion.hpp"
#include "lib/ops/manipulation.hpp"

namespace lazy::detail {
namespace {

any_array untyped(handle array) { return {unchecked, std::move(array)}; }

/// The three components along an axis.
std::vector<any_array> components_along(handle array, std::int64_t axis, dtype type) {
    if (array.shape()[normalize_axis("cross", axis, array.ndim())] != 3) {
        throw shape_error(fmt::format("cross: axis {} of shape {} must have extent 3", axis, to_string(array.shape())));
    }
    return lazy::unstack(widened(untyped(std::move(array)).astype(type)), axis);
}

}  // namespace

any_array widened(any_array array) {
    const dtype type = array.dtype();
    if (component_type(type) != type_id::float16) return array;
    return std::move(array).astype(with_components(type, type_id::float32));
}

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

void refuse_shapes(std::string_view name, const shape& a, const shape& b) {
    throw shape_error(
        fmt::format("{}: shapes {} and {} differ in the extent that is summed", name, to_string(a), to_string(b)));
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

handle cross(handle a, handle b, std::int64_t axis) {
    const type_id types[] = {a.dtype().id(), b.dtype().id()};
    if (types[0] >= type_id::vector || types[1] >= type_id::vector || promote(types[0], types[1]) == type_id::bool_)
        throw type_error(fmt::format("cross: not defined for {} and {}", a.dtype().name(), b.dtype().name()));
    const dtype type = promote(types[0], types[1]);
    const std::vector<any_array> u = components_along(std::move(a), axis, type);
    const std::vector<any_array> v = components_along(std::move(b), axis, type);
    shape extents = u[0].shape();
    broadcast_into("cross", extents, v[0].shape());
    const auto minor = [&](int i, int j) { return u[i] * v[j] - u[j] * v[i]; };
    return astype(stack(handle_list(minor(1, 2), minor(2, 0), minor(0, 1)), axis), type);
}

handle diagonal_sum(handle array, std::int64_t offset, std::int64_t first, std::int64_t second,
                    std::optional<dtype> type) {
    if (array.ndim() < 2) throw shape_error(fmt::format("trace: shape {} has no two axes", to_string(array.shape())));
    return reduce(reduction::sum, diagonal(std::move(array), offset, first, second), {.axis = -1}, type);
}

}  // namespace lazy::detail
