#pragma once

#include <vector>

#include "lib/plan/draft.hpp"
#include "lib/plan/merged_graph.hpp"

// The plans of `generality::operations`. Each kernel holds one operation, and is the same for all shapes and layouts
// and whatever surrounds it. So those of one graph serve every other graph of the same operations and types.
namespace lazy::detail {

/// The loops of such a kernel, unless it needs more. Those that it does not need have extent 1.
inline constexpr std::size_t universal_kept_loops = 4;
inline constexpr std::size_t universal_reduced_loops = 3;

/// Sets `is_stored_apart` for every node that can be a kernel of its own.
void store_operations_apart(std::vector<merged_node>& nodes);

/// Gives each use of a load its own, and each address a term for every loop, even where its factor is 0. That hides
/// which operands are equal, and which are broadcast. `algorithm` is the kernel's `step` node, or null.
void make_universal(draft& kernel, const flat_node* algorithm);

}  // namespace lazy::detail
