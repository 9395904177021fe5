#pragma once

#include <functional>
#include <span>
#include <vector>

#include "lib/graph/build.hpp"

// Rewriting the open nodes of a traced function. Those are never stored, so their inputs can be read without the lock.
namespace lazy::detail {

/// Whether a parameter or a part of a loop's state is one that is being bound.
using is_variable = std::function<bool(const node&)>;

/// Whether each element of such a node comes from the same element of its inputs, once they are broadcast.
constexpr bool is_elementwise(node_kind kind) {
    return kind == node_kind::elementwise || kind == node_kind::cast || kind == node_kind::call;
}

/// The inputs that a node takes its variables from: all but the functions of a reduction or a primitive, which binds
/// theirs.
std::span<const node_ref> free_inputs(const node& user);

/// The nodes from `roots` down that depend on the variables, each after its inputs, the first input first.
/// `bits` are the variables' bits of `node::open`.
std::vector<node*> dependents(const node_list& roots, std::uint8_t bits, const is_variable& selects = {});

/// A node like `original` with other extents, and other inputs at the start of its list. It has no `call` or memory.
node_ref with_inputs(const node& original, const node_list& inputs, shape extents);
/// For an elementwise node: with the extents that the inputs broadcast to.
node_ref with_inputs(const node& original, const node_list& inputs);

/// Replaces each node of `order` by what `rule` makes of it and of its replaced inputs, and gives the new roots.
node_list rewrite(const node_list& roots, std::span<node* const> order,
                  const std::function<node_ref(node& original, node_list inputs)>& rule);

}  // namespace lazy::detail
