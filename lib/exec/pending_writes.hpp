#pragma once

#include "lib/graph/node.hpp"
#include "lib/runtime/queue.hpp"

// Writes wait in a queue for each thread, and run in the order of the program. An earlier write has then let go of its
// operands by the time that a later one overwrites them. One that fails leaves the queue and stays pending, so that its
// error returns when its array is read. Nobody here holds `graph_mutex`.
namespace lazy::detail {

/// Makes a write stored, and gives the queue of the device if it launched anything. Only `in_order` does it first run
/// the writes that were made before it but are not below it.
queue* run_write(node& write, bool in_order);

/// Runs all the writes of this thread, those that have made expressions too, and throws the first error.
void run_queued_writes();
/// The same, but leaves errors to the reads.
void try_queued_writes();
/// The same, but leaves the current versions pending.
void try_writes_in_place();
/// Runs the oldest, if too many wait. Gives false if one failed.
bool run_overdue_writes();

}  // namespace lazy::detail
