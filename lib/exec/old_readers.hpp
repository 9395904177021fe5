#pragma once

#include "lib/graph/node.hpp"

// What still reads an array's old version stands in the way of writing in place. Copying out a few small readers costs
// less than copying the array; and in the user's memory, where a write has to go, all readers must move.
// Nobody here holds `graph_mutex`.
namespace lazy::detail {

/// Moves the readers of a write's stored old versions, other than its own operands, if that is needed or pays.
void move_readers_away(node& write);
/// The same for a write that the caller makes to a stored array, and has one reference to. Gives whether it may.
bool claim_memory(node& stored);

/// Evaluates a node into memory of its own, even if it only shows stored elements. If that fails, it stays pending.
bool try_to_copy_out(const node_ref& reader);

}  // namespace lazy::detail
