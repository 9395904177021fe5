#pragma once

#include <string_view>
#include <vector>

#include <lazy_array/detail/tracing.hpp>

#include "lib/graph/deferred.hpp"
#include "lib/ops/handles.hpp"

// What the algorithms do to their operands before a skeleton sees them.
namespace lazy::detail {

/// A function of two elements, leaf by leaf: parameter nodes, and the expressions of them that it gives.
struct binary_function {
    node_list left;
    node_list right;
    node_list result;
};

/// `operation` on two elements of `type`.
binary_function function_of(op operation, dtype type);
/// A user's operator, with its result converted to `type`.
binary_function function_of(const traced_function& function, dtype type);
/// An initial value as a 0-d node of `type`. Throws `shape_error` if it has axes.
node_ref initial_value(std::string_view name, operand initial, dtype type);

/// The leaves of all the values, one after another, each with one axis in row-major order.
node_list flat_leaves(const node_list& values);
/// Parameters with the types of `leaves`, numbered from `first`.
node_list parameters_like(const node_list& leaves, std::size_t first = 0);
/// The size of the struct that has these leaves as members.
std::int64_t record_bytes(const node_list& leaves);
/// `count` nodes of a list, from `first` on.
node_list sublist(const node_list& list, std::size_t first, std::size_t count);

inline node_ref flatten(const node_ref& value) { return make_reshape(value, value->extents.elements()); }
/// `value` with axis `from` moved to `to`.
node_ref move_axis(const node_ref& value, std::size_t from, std::size_t to);
/// At each position along `axis`, the element before it; arbitrary at position 0.
node_ref previous_along(const node_ref& value, std::size_t axis);
/// For one axis: whether each element is the first, or is not the same as the one before it.
node_ref run_heads(const node_ref& same_as_previous);
/// Whether all the leaves of two values are equal; with `equal_nan`, NaNs count as equal.
node_ref all_equal(const node_ref& a, const node_ref& b, bool equal_nan);
/// Elements of a value with one axis, at positions that are clamped to it.
node_ref pick(const node_ref& values, const node_ref& positions);

/// Throws `shape_error` unless `value` has one axis. `role` is what the message calls it.
void require_vector(std::string_view name, std::string_view role, const node_ref& value);
/// Throws `shape_error` unless the two have the same shape.
void require_same_shape(std::string_view name, std::string_view roles, const node_ref& a, const node_ref& b);
/// Throws `type_error` unless `value` holds real numbers or bools.
void require_real(std::string_view name, const node_ref& value);

/// The node for an algorithm with one result, which `run` gives stored when it is first needed.
node_ref defer(std::string_view name, const node_list& inputs, dtype type, const shape& extents,
               primitive_call::function run, bool fuses_store = false);
/// Takes the inputs, and for each result whether anything still refers to it. It need give only those.
using selective_work = std::function<node_list(const node_list& inputs, const std::vector<bool>& held)>;
/// The nodes for an algorithm with several real results of one shape, which has elements.
node_list defer_each(std::string_view name, const node_list& inputs, const std::vector<dtype>& types,
                     const shape& extents, selective_work run);
/// The expression that a fused store is given, with `element` in place of its parameter.
node_ref with_element(const node_ref& expression, const node_ref& element);
/// Evaluates nodes together, storing nothing that they are computed from.
void evaluate_alone(const node_list& values);
/// Evaluates 0-d nodes in that way, and waits for them as `T`.
template <class T, std::size_t N>
std::array<T, N> read_scalars(const node_ref (&values)[N]) {
    node_list converted;
    for (const node_ref& each : values) converted.push_back(make_cast(each, id_of<T>()));
    evaluate_alone(converted);
    std::array<T, N> read{};
    for (std::size_t i = 0; i < N; ++i) read[i] = array_of(converted[i]).item<T>();
    return read;
}

}  // namespace lazy::detail
