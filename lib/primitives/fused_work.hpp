#pragma once

#include <optional>

#include "lib/graph/primitive.hpp"
#include "lib/primitives/tail.hpp"

// The work after a primitive that it can take on. The caller holds `graph_mutex`.
namespace lazy::detail {

struct fused_work {
    primitive_job job;
    /// For each result of the job, the nodes that it is the value of.
    std::vector<node_list> targets;
    /// Another primitive or a write that has to run first, or null.
    node* awaited = nullptr;
};

/// Elementwise work as the job's store, if that is all that will ever read the result, and ends in a root. After a
/// product it may also end in an operand of the next primitive.
std::optional<fused_work> find_fused_store(const tail& after, const primitive_job& job);
/// Elementwise work on a product and reductions of its rows, if they are all that will ever read it.
std::optional<fused_work> find_fused_folds(const tail& after, const primitive_job& job);
/// A product, a normalisation of its rows and a second product, if nothing else in the walk reads their elements.
std::optional<fused_work> find_attention(const tail& after, const primitive_job& job);

}  // namespace lazy::detail
