#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "lib/graph/node.hpp"

namespace lazy::detail {

/// A node's structure without its data. The fields are those of `node`.
struct flat_node {
    node_kind kind = node_kind::stored;
    op operation = op::positive;
    bool fast_math = false;
    bool open = false;
    dtype type;
    shape extents;
    number_list numbers;
    const std::string* text = nullptr;
    /// Earlier nodes of the graph.
    small_vector<int, 3> inputs;
    /// For a stored node, which of the graph's buffers holds it.
    int buffer = -1;
    /// Whether the evaluation must store it, or carry it out.
    bool is_root = false;
    /// For `explain`. A cached plan has those of the first evaluation that used it.
    const origin* written_at = nullptr;
    const step_form* form = nullptr;
};

/// One evaluation as plain data, inputs before their users. A plan depends on this and the device's traits alone.
struct flat_graph {
    std::vector<flat_node> nodes;
    /// For each buffer, whether nothing can read it after this evaluation, so that a result may overwrite it.
    std::vector<bool> buffer_is_spent;
};

}  // namespace lazy::detail
