#pragma once

#include "lib/plan/draft.hpp"

// A reshape of what is not contiguous, as in `tile`, `repeat` or the `ravel` of a slice, divides a loop variable.
// Two loops do without that division, and without the gather that it leads to.
namespace lazy::detail {

/// Splits the loops of a large kernel wherever that spares it a quotient. The inner parts become its last loops.
void split_loops_at_quotients(draft& kernel);

}  // namespace lazy::detail
