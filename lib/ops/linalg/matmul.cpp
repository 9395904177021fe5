// `matmul`, `dot` and `tensordot`, each brought to a product of stacks of matrices.
#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include <lazy_array/elementwise.hpp>
#include <lazy_array/manipulation.hpp>
#include <lazy_array/products.hpp>

#include "lib/exec/shortcuts.hpp"
#include "lib/linalg/products.hpp"
#include "lib/ops/conversion.hpp"
#include "lib/ops/manipulation.hpp"
#include "lib/ops/primitives.hpp"
#include "lib/ops/products.hpp"
#include "lib/ops/small_arrays.hpp"

namespace lazy {
namespace detail {
namespace {

std::atomic<matmul_method>& chosen_method() {
    static std::atomic<matmul_method> method = [] {
        const char* const given = std::getenv("LAZY_ARRAY_MATMUL");
        const std::string_view setting = given != nullptr ? given : "";
        if (setting == "fused") return matmul_method::fused;
        if (setting.empty() || setting == "automatic") return matmul_method::automatic;
        throw value_error(fmt::format("LAZY_ARRAY_MATMUL can be automatic or fused, not \"{}\"", setting));
    }();
    return method;
}

dtype product_type(std::string_view name, const node& a, const node& b) {
    if (a.type.id() >= type_id::vector || b.type.id() >= type_id::vector)
        throw type_error(fmt::format("{}: not defined for {} and {}", name, a.type.name(), b.type.name()));
    return promote(a.type.id(), b.type.id());
}

/// The products of stacks of matrices as a primitive, reshaped to `extents`; or null if a reduction should compute
/// them.
node_ref by_primitive(std::string_view name, node_ref a, node_ref b, const shape& extents) {
    const dtype type = product_type(name, *a, *b);
    check_shape(name, extents, type.itemsize());
    if (chosen_method() == matmul_method::fused || extents.elements() == 0 || a->open != 0 || b->open != 0) return {};
    // Every matrix on the left meets the same one on the right, so they can be one tall matrix.
    if (a->extents.size() > 2 && leading(b->extents, 2).elements() == 1) {
        node_ref tall = make_reshape(a, {leading(a->extents, 1).elements(), a->extents.back()});
        if (tall->is_stored() || !a->is_stored()) a = std::move(tall);
    }
    const auto computed = [&](const node_ref& each) { return node_of(widened(array_of(convert(each, type)))); };
    a = computed(a);
    b = computed(b);
    const auto is_from_host = [](const node& each) { return each.is_stored() ? is_at_hand(each) : !each.reads_device; };
    if (!is_large_product(*a, *b, is_from_host(*a) && is_from_host(*b) && takes_shortcuts())) return {};
    node_list multiply = function_of(op::multiply, a->type);
    // Tensor cores keep as many bits of a factor as a float16 has.
    multiply[0]->fast_math |= type == type_id::float16;
    return convert(results_of({.name = std::string(name),
                               .attributes = product_attributes{},
                               .operands = {a, b},
                               .functions = std::move(multiply),
                               .results = {{a->type, extents}}})[0],
                   type);
}

/// The products of stacks of matrices as one reduction.
node_ref fused_product(node_ref a, node_ref b) {
    const std::size_t left_rank = a->extents.size();
    const std::size_t right_rank = b->extents.size();
    a = insert_axis(std::move(a), left_rank);
    b = insert_axis(std::move(b), right_rank - 2);
    check_shape("matmul", a->extents, 1);
    check_shape("matmul", b->extents, 1);
    return node_of(sum_of_products(array_of(std::move(a)), array_of(std::move(b)), -2));
}

/// An operand of `tensordot`, with its summed axes moved to one end.
struct contracted {
    contracted(std::string_view name, node_ref array, const shape& summed, bool is_left) {
        const std::size_t rank = array->extents.size();
        const axis_set set = normalize_axes(name, summed, rank);
        shape kept_axes;
        for (std::size_t axis = 0; axis < rank; ++axis) {
            if (!contains(set, axis)) kept_axes.push_back(static_cast<std::int64_t>(axis));
        }
        for (const std::int64_t axis : summed) depth.push_back(array->extents[normalize_axis(name, axis, rank)]);
        kept = extents_in(array->extents, ~set);
        value = node_of(
            transpose(handle_of(std::move(array)), is_left ? joined(kept_axes, summed) : joined(summed, kept_axes)));
    }

    node_ref value;
    shape kept, depth;
};

handle contract(std::string_view name, node_ref a, node_ref b, const shape& axes_a, const shape& axes_b) {
    const shape given[] = {a->extents, b->extents};
    const contracted left(name, std::move(a), axes_a, true);
    const contracted right(name, std::move(b), axes_b, false);
    if (left.depth != right.depth) refuse_shapes(name, given[0], given[1]);
    const std::int64_t depth = left.depth.elements();
    const shape extents = joined(left.kept, right.kept);
    const node_ref product = by_primitive(name, make_reshape(left.value, {left.kept.elements(), depth}),
                                          make_reshape(right.value, {depth, right.kept.elements()}), extents);
    if (product) return handle_of(product);
    // The left operand gets an axis of extent 1 for each kept axis of the right one.
    shape padded = joined(left.kept, depth);
    padded.resize(padded.size() + right.kept.size(), 1);
    check_shape(name, padded, 1);
    return sum_of_products(array_of(make_reshape(left.value, padded)),
                           array_of(make_reshape(right.value, joined(depth, right.kept))),
                           static_cast<int>(left.kept.size()));
}

}  // namespace

handle matmul(handle a, handle b) {
    node_ref left = node_of(std::move(a));
    node_ref right = node_of(std::move(b));
    if (node_ref product = small_product(left, right)) return handle_of(std::move(product));
    const shape given[] = {left->extents, right->extents};
    product_type("matmul", *left, *right);
    if (given[0].empty() || given[1].empty()) {
        throw shape_error(fmt::format("matmul: shapes {} and {} include one without axes; multiply with * instead",
                                      to_string(given[0]), to_string(given[1])));
    }
    if (given[0].size() == 1 || given[1].size() == 1)
        return contract("matmul", std::move(left), std::move(right), -1, given[1].size() == 1 ? -1 : -2);
    if (given[0].back() != given[1][given[1].size() - 2]) refuse_shapes("matmul", given[0], given[1]);
    shape extents = leading(given[0], 2);
    broadcast_into("matmul", extents, leading(given[1], 2));
    extents.append(shape{given[0][given[0].size() - 2], given[1].back()});
    const node_ref product = by_primitive("matmul", left, right, extents);
    return handle_of(product ? product : fused_product(std::move(left), std::move(right)));
}

handle dot(handle a, handle b) {
    any_array left(unchecked, std::move(a));
    any_array right(unchecked, std::move(b));
    if (left.dtype().id() == type_id::vector || right.dtype().id() == type_id::vector)
        return dot_of_vectors(std::move(left), std::move(right));
    if (left.ndim() == 0 || right.ndim() == 0) return std::move(left) * std::move(right);
    if (node_ref product = small_product(peek(left), peek(right))) return handle_of(std::move(product));
    const int summed = right.ndim() == 1 ? -1 : -2;
    return contract("dot", node_of(std::move(left)), node_of(std::move(right)), -1, summed);
}

handle tensordot(handle a, handle b, std::int64_t count) {
    if (count < 0 || count > std::min(a.ndim(), b.ndim())) {
        throw shape_error(fmt::format("tensordot: shapes {} and {} do not have {} axes to sum over",
                                      to_string(a.shape()), to_string(b.shape()), count));
    }
    shape last, first;
    for (std::int64_t axis = 0; axis < count; ++axis) {
        last.push_back(axis - count);
        first.push_back(axis);
    }
    return tensordot(std::move(a), std::move(b), last, first);
}

handle tensordot(handle a, handle b, const shape& axes_a, const shape& axes_b) {
    if (axes_a.size() != axes_b.size())
        throw shape_error(
            fmt::format("tensordot: axes {} and {} do not pair up", to_string(axes_a), to_string(axes_b)));
    return contract("tensordot", node_of(std::move(a)), node_of(std::move(b)), axes_a, axes_b);
}

}  // namespace detail

void set_matmul_method(matmul_method chosen) { detail::chosen_method() = chosen; }

}  // namespace lazy
