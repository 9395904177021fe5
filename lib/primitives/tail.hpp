#pragma once

#include <vector>

#include "lib/graph/walk.hpp"

namespace lazy::detail {

/// The elementwise work on a primitive's result in a walk: the nodes of its shape that follow from it and from arrays
/// that do not. The caller holds `graph_mutex`.
class tail {
public:
    tail(const walk& nodes, const node& result);

    /// The entries after the result's.
    std::span<const walk::entry> later() const { return nodes_.entries().subspan(result_.walk_position + 1); }
    const walk::entry& entry_of(const node& each) const { return nodes_.entries()[each.walk_position]; }
    const node& result() const { return result_; }

    bool has(const node& each) const { return bool(notes_[each.walk_position].expression); }
    /// Whether a node is computed from the result in any way.
    bool reaches(const node& each) const { return notes_[each.walk_position].is_reached; }
    /// The first node below this one that is another primitive or a write, and so has to run before it; or null.
    node* awaited_by(const node& each) const { return notes_[each.walk_position].awaited; }
    /// A node of the tail with parameter 0 in place of the result. Any other node is itself.
    node_ref expression_of(const node_ref& each) const;

private:
    struct note {
        node_ref expression;
        bool is_reached = false;
        node* awaited = nullptr;
    };

    const walk& nodes_;
    const node& result_;
    std::vector<note> notes_;
};

/// Whether a node is a reduction of each row, in any order.
bool folds_rows(const node& each);

}  // namespace lazy::detail
