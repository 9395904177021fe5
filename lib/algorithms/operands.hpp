#pragma once

#include "lib/graph/axes.hpp"
#include "lib/graph/primitive.hpp"

// What the algorithms do to their operands before a kernel sees them.
namespace lazy::detail {

/// A function of two elements, leaf by leaf: parameter nodes, and the expressions of them that it gives.
struct binary_function {
    /// `expressions` are a primitive's function, of two elements with leaves like these.
    binary_function(const node_list& leaves, node_list expressions);

    node_list left;
    node_list right;
    node_list result;
};

/// The sum of two numbers or vectors of `type`.
binary_function addition_of(dtype type);
/// The sum of two real nodes of one type.
node_ref add_leaves(node_ref a, node_ref b);
/// `value` as a type that has as many leaves.
node_ref cast_leaves(const node_ref& value, dtype type);

/// The leaves of all the values, one after another, each with one axis in row-major order.
node_list flat_leaves(const node_list& values);
/// Parameters with the types of `leaves`, numbered from `first`.
node_list parameters_like(const node_list& leaves, std::size_t first = 0);
/// The size of the struct that has these leaves as members.
std::int64_t record_bytes(const node_list& leaves);

/// For one axis: whether each element is the first, or is not the same as the one before it.
node_ref run_heads(const node_ref& same_as_previous);
/// Elements of a value with one axis, at positions that are clamped to it.
node_ref pick(const node_ref& values, const node_ref& positions);
/// The job's store, with the result's shape, and `element` in place of its parameter.
node_ref stored_value(const primitive_job& job, const node_ref& element);

}  // namespace lazy::detail
