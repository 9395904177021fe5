#pragma once

#include <atomic>
#include <optional>
#include <vector>

#include <lazy_array/array.hpp>

#include "lib/graph/build.hpp"
#include "lib/ops/ties.hpp"

// Between the public handles and the nodes behind them.
namespace lazy::detail {

/// The node of an array as it is: it may be `masked`.
node_ref peek(const handle& array);
/// As `peek`, but leaves a temporary without its reference.
node_ref peek(handle&& array);
/// A node that the factories in lib/graph can take: a pending extent has been counted.
node_ref settle(node_ref value);
inline node_ref node_of(const handle& array) { return settle(peek(array)); }
inline node_ref node_of(handle&& array) { return settle(peek(std::move(array))); }

/// The handle for a new node. Evaluates it if its graph has become very deep.
handle handle_of(node_ref value);
inline any_array array_of(node_ref value) { return {unchecked, handle_of(std::move(value))}; }

struct handle_access {
    static node* raw(const handle& array) { return array.node_; }
    static node*& raw(handle& array) { return array.node_; }
    static std::atomic<tie*>& tie_of(const handle& array) { return array.tie_; }
};

/// The part that `array` shows if it is an alias, or null.
const part_path* aliased_part(const handle& array);
/// The way to `array` from the whole array that it is, or is an alias of.
part_path path_to(const handle& array);
/// A reference to a new tie to a part whose steps are known to be valid, for `adopt_alias` to take over.
tie* make_alias(part_path part);

}  // namespace lazy::detail
