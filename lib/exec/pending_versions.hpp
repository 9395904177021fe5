#pragma once

#include "lib/exec/engine.hpp"

// A write that has made an expression of its array leaves a *version*, which has to be stored at some time. The best
// time is when a pass over the same arrays is made anyway. It then lets go of its old version and its operands too.
namespace lazy::detail {

/// This thread's versions that share large arrays with the work below `roots`, and can join it at no risk.
node_list versions_beside(engine_turn& turn, std::span<node* const> roots);

/// The versions that a walk is to store, and that its first primitive reads. The primitive's kernels would compute them
/// more slowly than their own, and then leave them to be computed again.
node_list versions_below_primitive(const walk& nodes);

}  // namespace lazy::detail
