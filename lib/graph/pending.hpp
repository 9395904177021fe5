#pragma once

#include <optional>
#include <vector>

#include "lib/graph/node.hpp"

// A walk sees only below its roots. These lists find the pending nodes above an array that matter to a write. They are
// weak: a node leaves them when it dies or becomes stored. Their own lock may be taken under `graph_mutex`.
namespace lazy::detail {

enum class list_kind : std::uint8_t { writes, versions, small_results, shared_reads };

/// By the time that so many more have been made, the names that a write's operands had have usually gone.
inline constexpr std::size_t most_queued_writes = 8;

/// Puts a new write at the end of this thread's queue, before any other thread can see it. The queue bounds the
/// writes, so what is built on one counts it as a stored array. The current versions go into the queue ahead of it,
/// since they may read what it overwrites.
void queue_write(node& write);
/// The first in this thread's queue, if that has more than `allowed` writes; otherwise null. Only while none is allowed
/// do versions count.
node_ref first_queued_write(std::size_t allowed = 0);
/// The first write in the queue that `write` is in, or null if it is in none.
node_ref first_queued_write(const node& write);

/// Lists the expression that a write has made of an array, in place of the `old` version. No other thread sees it yet.
void list_version(node& next, node& old);
/// This thread's latest versions that are neither queued nor written to again, oldest first.
node_list current_versions(std::size_t most);
/// False if there are certainly none. It takes no lock.
bool has_current_versions();
/// Puts them all at the end of this thread's queue.
void queue_versions();
/// Takes a version out of its queue, together with those that directly follow it there.
node_list take_queued_versions(const node& first);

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

/// Takes a node off every list, or off those of one kind.
void unlist(node& target, std::optional<list_kind> kind = {}) noexcept;
/// Files the small results that read a node, which has just become stored, under its memory.
void refile_readers(node& stored);

}  // namespace lazy::detail
