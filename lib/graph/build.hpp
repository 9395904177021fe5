#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include <lazy_array/scalar.hpp>

#include "lib/core/extents.hpp"
#include "lib/graph/index_map.hpp"
#include "lib/graph/node.hpp"

// Factories for nodes. They throw if a node is not one that the planner can take, which also guards it from manifests.
// They convert nothing: promotion is done in lib/ops.
namespace lazy::detail {

/// Whether this thread is inside a `fast_math` scope.
bool& fast_math_enabled() noexcept;

/// Throws `value_error`, starting with `name`, unless a rule for a node holds.
void require_of(std::string_view name, bool holds, const char* rule);

/// The bits of `value` as a kernel holds the real type `type`; a float16 is held as a float.
/// Integers wrap; floats saturate on the way to integers, and NaN gives 0.
std::uint64_t bits_of(scalar value, type_id type);

/// A kernel argument.
node_ref make_constant(scalar value, type_id type, shape extents = {});
/// A number in the kernel's source. Only for values from a small fixed set, since each is another kernel.
node_ref make_literal(scalar value, type_id type);
node_ref make_literal_of_bits(std::uint64_t bits, type_id type);
/// 0, 1, ... `count - 1`, as int32 if that holds them and int64 otherwise.
node_ref make_position(std::int64_t count);
/// The coordinate along `axis` in an array of `rank` axes, ready to broadcast.
node_ref make_position(std::int64_t count, std::size_t axis, std::size_t rank);
node_ref make_parameter(std::size_t position, type_id type);

/// A node with the shape that its operands broadcast to. An error starts with `name`.
node_ref make_broadcasting(std::string_view name, node_kind kind, type_id type, node_list operands);
/// An op on operands of the one type that it computes in, which is not float16 unless the op is `where` or `positive`.
node_ref make_elementwise(op operation, node_list operands);
/// OpenCL C spelled as in the op table; `@name` and `$T` take the first operand's type.
node_ref make_call(std::string_view spelling, int cost, type_id result, node_list operands);
/// A float32 or float64 over a power of two, as the product with its exact inverse, which is several times cheaper.
/// It is a `call` that has the divisor too, so that a general kernel can divide instead.
node_ref make_exact_quotient(node_ref dividend, double divisor);
/// One leaf of the result of a user's function. `text` is interned, from `foreign_text`.
node_ref make_foreign(std::string_view name, const std::string* text, std::size_t leaf, type_id type,
                      node_list operands);
/// The address of a stored node's memory, as an operand of a call.
node_ref make_pointer(node_ref stored, bool is_written);
node_ref make_cast(node_ref input, type_id type);
/// A pending node with the same values, which evaluates to new row-major memory.
node_ref make_copy(node_ref input);

/// These take compound types too, and give a stored node for a stored one where strides can express the result.
node_ref make_view(node_ref input, const index_map& map, shape extents);
node_ref make_reshape(node_ref input, shape extents);
node_ref make_broadcast(node_ref input, const shape& extents);
/// A `view` or an `overhang`, and a `reshape`, of a real input. These stay pending whatever the input is.
node_ref make_mapped(node_kind kind, node_ref input, const index_map& map, shape extents);
node_ref make_pending_reshape(node_ref input, shape extents);
/// Whether a map takes an array of shape `view` further than `margin` outside one of shape `source`, whose axes are
/// the map's first.
bool reaches_outside(const index_map& map, const shape& view, const shape& source, std::int64_t margin = 0);
/// `input` placed at `origin` in an array at least as large, whose other elements are arbitrary and must be selected
/// away.
node_ref make_overhang(node_ref input, const shape& origin, const shape& extents);
/// `sources` is as in `node_kind::gather`. The index arrays broadcast to `extents`.
node_ref make_gather(node_ref source, const node_list& indices, const shape& sources, const shape& extents,
                     bool checked);

/// The leaves of a value: real nodes that broadcast to its shape. It is not a pending `masked` compound.
node_list leaves_of(const node_ref& value);
/// The value made of these leaves, with the shape that they broadcast to.
node_ref make_pack(dtype type, node_list leaves);
/// Calls `visit` with each leaf of `value`, broadcast to its shape, and packs the results as `type`.
template <class Visit>
node_ref map_leaves(const node_ref& value, dtype type, const Visit& visit) {
    node_list leaves = leaves_of(value);
    for (node_ref& part : leaves) part = visit(make_broadcast(std::move(part), value->extents));
    return make_pack(type, std::move(leaves));
}
/// Field `position` of a compound value.
node_ref make_field(const node_ref& value, std::size_t position);

/// Folds `input` over `axes` with a commutative op that has an identity.
node_ref make_reduce(op operation, node_ref input, axis_set axes, bool keepdims);

/// A reduction given as expressions over `make_parameter` nodes; see `reduce_fields`.
struct reducer {
    node_list identity;
    node_list step;
    node_list merge;
    /// Whether elements must be taken in row-major order.
    bool ordered = false;
};
/// Part `result` of the final state. The first element has the full shape, and the others broadcast to it.
node_ref make_reduce(const reducer& functions, const node_list& elements, axis_set axes, bool keepdims,
                     std::size_t result);
/// What is left of `extents` after a reduction.
shape reduced_shape(const shape& extents, axis_set axes, bool keepdims);
/// The kernel of an algorithm; see `node_kind::step`.
node_ref make_step(const step_form& form, const shape& extents, number_list launches, const node_list& inputs);
/// The value that `operation` leaves any operand of `type` unchanged with.
scalar identity_of(op operation, type_id type);

}  // namespace lazy::detail
