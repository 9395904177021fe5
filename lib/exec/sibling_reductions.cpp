#include "lib/exec/sibling_reductions.hpp"

#include <algorithm>

#include "lib/graph/attributes.hpp"
#include "lib/graph/pending.hpp"

namespace lazy::detail {
namespace {

node& operand_of(const node& reduction) {
    node* operand = reduction.inputs[0].get();
    while (operand->kind() == node_kind::cast) operand = operand->inputs[0].get();
    return *operand;
}

/// The reduction that a result is, or is a conversion or a multiple of; or null.
node* reduction_in(node& result) {
    node* current = &result;
    while (current->kind() == node_kind::cast || current->kind() == node_kind::elementwise ||
           current->kind() == node_kind::call)
        current = current->inputs[0].get();
    return current->kind() == node_kind::reduce && current->open == 0 ? current : nullptr;
}

bool is_sibling(const node& other, const node& reduction) {
    const auto reads_memory = [](const node_ref& input) { return input->is_stored() || input->source_bytes != 0; };
    return &operand_of(other) == &operand_of(reduction) && as_reduce(other).axes == as_reduce(reduction).axes &&
           std::ranges::none_of(std::span(other.inputs).subspan(1), reads_memory);
}

}  // namespace

node_list reductions_with_siblings(const walk& nodes) {
    node_list found;
    for (const walk::entry& entry : nodes.entries()) {
        node& reduction = *entry.target;
        if (reduction.kind() != node_kind::reduce || reduction.open != 0 || reduction.may_fault) continue;
        const node& operand = operand_of(reduction);
        if (operand.is_stored() || !operand.has_listed_readers) continue;
        const std::size_t before = found.size();
        for (const node_ref& reader : small_results_of(operand)) {
            node* const other = reduction_in(*reader);
            if (other != nullptr && !nodes.has(*other) && is_sibling(*other, reduction))
                found.push_back(node_ref(other));
        }
        if (found.size() > before) found.push_back(node_ref(&reduction));
    }
    return found;
}

}  // namespace lazy::detail
