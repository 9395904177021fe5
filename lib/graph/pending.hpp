#pragma once

#include <vector>

#include "lib/graph/node.hpp"

// A walk sees only below its roots. These lists find the pending nodes above an array that matter to a write. They are
// weak: a node leaves them when it dies or becomes stored. Their own lock may be taken under `graph_mutex`.
namespace lazy::detail {

/// Puts a new write at the end of this thread's queue, before any other thread can see it. The queue bounds the
/// writes, so what is built on one counts it as a stored array.
void queue_write(node& write);
/// The first write in this thread's queue, if there are more than `allowed`; otherwise null.
node_ref first_queued_write(std::size_t allowed = 0);
/// The first write in the queue that `write` is in, or null if it is in none.
node_ref first_queued_write(const node& write);

/// Lists a node that is much smaller than the arrays that it keeps alive. Call it without `graph_mutex`, before any
/// other thread can see the node.
void list_small_result(node& result);
/// The same for a view of a stored array in `memory`. Most of these die within their statement, and then cost little.
void list_part_of(const storage& memory, node& part);
/// The small results that read `memory` or a pending node directly, and all that there are; oldest first.
std::vector<node_ref> small_results_of(const storage& memory);
std::vector<node_ref> small_results_of(const node& source);
std::vector<node_ref> small_results();

/// Adds a stored input in shared memory to a node that is being built, and lists that node.
void add_shared_input(node& target, node_ref input);
/// The stored nodes in shared `memory` that pending nodes have as inputs, with their readers. The caller holds
/// `graph_mutex`.
struct shared_read {
    node_ref reader;
    node_ref input;
};
std::vector<shared_read> shared_reads_of(const storage& memory);
/// Makes the reader read `copy` instead. The caller holds `graph_mutex`.
void redirect(const shared_read& read, const node_ref& copy);

/// Takes a node off every list.
void unlist(node& target) noexcept;
/// Files the small results that read a node, which has just become stored, under its memory.
void refile_readers(node& stored);

}  // namespace lazy::detail
