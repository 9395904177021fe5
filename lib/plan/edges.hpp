#pragma once

#include <optional>

#include "lib/plan/draft.hpp"

// A kernel that tests for thin margins gets two bodies. Its *interior* has vectors, and neither tests nor clamps. Its
// *edges* have all of those, and go element by element.
namespace lazy::detail {

/// Which rounds of a kernel's loops are edges: those with any loop in its first `before` or its last `after`.
struct edge_shape {
    shape extents;
    shape before;
    shape after;

    std::int64_t inner(std::size_t loop) const { return extents[loop] - before[loop] - after[loop]; }
    /// The extents of the edges that lie in the margins of one loop and of no earlier one, with both margins as one.
    shape face(std::size_t loop) const;
    std::int64_t elements() const;
};

struct edge_draft {
    draft code;
    edge_shape rounds;
};

/// Narrows a kernel to its interior and gives its edges, if that is possible and pays.
std::optional<edge_draft> split_off_edges(draft& kernel);

/// Drops the clamp of a load whose element the kernel also loads without one. It can then work in place.
void share_unclamped_loads(draft& kernel);

}  // namespace lazy::detail
