#pragma once

#include "lib/algorithms/executor.hpp"

namespace lazy::detail {

/// Folds `values[i]`, a value or a row, into the stored `target` at `positions[i]`, as the primitive `scatter_add` does
/// with `function`. The target and the positions have one axis.
void scatter_fold(executor& place, const node_ref& target, const node_ref& positions, const node_ref& values,
                  const node_list& function = {});

/// Under the CPU schedule, for each element in turn, writes `updates` at its position. They are expressions of the
/// targets there and of `parameters_like(elements)`.
void scatter_in_order(executor& place, const node_list& targets, const node_ref& positions, const node_list& elements,
                      const node_list& updates);

}  // namespace lazy::detail
