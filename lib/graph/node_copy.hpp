#pragma once

#include "lib/graph/node.hpp"

namespace lazy::detail {

/// A node that does the same to other inputs, which it has yet to be given.
inline node_ref copy_without_inputs(const node& original, shape extents) {
    node_ref copy = make_node(original.kind(), original.type, std::move(extents));
    copy->operation = original.operation;
    copy->fast_math = original.fast_math;
    copy->numbers = original.numbers;
    copy->bits = original.bits;
    copy->source = original.source;
    copy->text = original.text;
    copy->form = original.form;
    copy->written_at = original.written_at;
    return copy;
}

}  // namespace lazy::detail
