#pragma once

#include "lib/graph/flat_graph.hpp"

namespace lazy::detail {

/// Replaces a graph's offsets, which show the user's indices and shifts, with stand-ins that give the same kernels.
/// Among the parts of one array, these keep what is equal, what overlaps and what lies within a few elements of
/// another part. Of a part's own place they keep only its alignment, and of a single element's nothing.
void hide_offsets(flat_graph& graph);

}  // namespace lazy::detail
