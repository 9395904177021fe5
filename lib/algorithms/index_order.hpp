#pragma once

#include "lib/algorithms/executor.hpp"

// Bringing the values of equal positions together, for a scatter. What that takes is kept in notes on the positions'
// memory, so a loop that scatters through the same indices sorts them once.
namespace lazy::detail {

/// A stable sort of some positions with one axis.
struct index_order {
    /// The positions go from 0 up to `bound`.
    index_order(executor& place, const node_ref& positions, std::int64_t bound);

    node_ref sorted;
    /// Where each came from.
    node_ref origins;
};

/// The leaves of a scatter's values, which have one axis as its positions do.
class scattered_values {
public:
    scattered_values(node_ref positions, node_list leaves);

    /// Counts this scatter, and gives how many before it had the same positions, and the same arrays of their length
    /// in its values. In `rank(source) * weight` those are `source` and `weight`, but not `rank`.
    std::int64_t count_use() const;

    /// The values in order, each read from wherever it is.
    node_list picked(executor& place, const index_order& order) const;
    /// The same from copies of those arrays that are in order, which are kept.
    node_list from_ordered_copies(executor& place, const index_order& order) const;

private:
    node_ref positions_;
    node_list leaves_;
    /// What the leaves are computed from element by element.
    node_list sources_;
};

}  // namespace lazy::detail
