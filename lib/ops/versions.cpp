#include "lib/ops/versions.hpp"

#include <algorithm>

#include "lib/exec/evaluate.hpp"
#include "lib/exec/mistakes.hpp"
#include "lib/exec/old_readers.hpp"
#include "lib/exec/pending_writes.hpp"
#include "lib/exec/transfer.hpp"
#include "lib/graph/attributes.hpp"
#include "lib/graph/deferred_work.hpp"
#include "lib/graph/pending.hpp"
#include "lib/runtime/foreign.hpp"

namespace lazy::detail {
namespace {

void rebind(handle& array, node_ref version) { array = handle(version.release()); }

void replace_with_copy(handle& array) {
    const node_ref copy = make_copy(node_of(array));
    // The old value is let go first, so that the copy can take its memory if nothing else has it.
    rebind(array, copy);
    evaluate(copy);
}

/// After an error, the user's memory is theirs to change again without `synchronize`.
void verify_shared_write(const node& written) {
    try {
        verify_indices(written);
    } catch (const error&) {
        finish_and_write_back(*written.memory->owner);
        throw;
    }
}

}  // namespace

bool is_shared(const handle& array) {
    const node& value = *handle_access::raw(array);
    return value.is_stored() && value.memory->is_external;
}

std::optional<handle> copy_for_scatter(const handle& array) {
    node_ref value = node_of(array);
    if (!value->is_stored() || !value->memory->is_external || is_dense(*value)) return std::nullopt;
    return handle_of(make_copy(std::move(value)));
}

void take_versions(std::span<handle* const> arrays, node_list writes, bool at_once) {
    small_vector<bool, 3> is_rebound;
    for (std::size_t i = 0; i < arrays.size(); ++i) {
        at_once = at_once || writes[i]->reads_shared || writes[i]->open != 0;
        if (is_profiling()) locate_write(*writes[i]);
        queue_write(*writes[i]);
        // The user's memory holds every version in turn, so its node serves them all.
        is_rebound.push_back(!is_shared(*arrays[i]));
        if (is_rebound[i]) rebind(*arrays[i], writes[i]);
    }
    try {
        // If an earlier write has failed, these may depend on it, and must not pile up behind it.
        if (run_overdue_writes() && !at_once) return;
        if (is_tracing_function()) return;
        for (const node_ref& each : writes) evaluate(each);
    } catch (...) {
        for (std::size_t i = 0; i < arrays.size(); ++i) {
            if (node_list inputs = inputs_of(*writes[i]); is_rebound[i] && !inputs.empty())
                rebind(*arrays[i], std::move(inputs[i]));
        }
        throw;
    }
    // The user need never read such an array through the library, so a bad index cannot wait for that.
    for (std::size_t i = 0; i < arrays.size(); ++i) {
        if (!is_rebound[i]) verify_shared_write(*writes[i]);
    }
}

node& make_writable(handle& array) {
    refuse_in_traced_function("hand out an array's memory for writing", "do that between its calls");
    evaluate(node_of(array));
    node& stored = *handle_access::raw(array);
    if (!is_dense(stored) && is_shared(array))
        throw value_error("this write needs a borrowed array to lie in row-major order without gaps");
    // Writes that are still queued may have it as an operand.
    try_queued_writes();
    if (!is_dense(stored) || !claim_memory(stored)) replace_with_copy(array);
    handle_access::raw(array)->index_bound = 0;
    return *handle_access::raw(array);
}

node& make_whole_buffer(handle& array) {
    if (aliased_part(array) != nullptr) throw value_error("an alias has no buffer of its own; pass its source");
    if (as_stored(make_writable(array)).offset != 0) {
        if (is_shared(array)) throw value_error("this borrowed array does not start at the start of a buffer; copy it");
        replace_with_copy(array);
    }
    return *handle_access::raw(array);
}

}  // namespace lazy::detail
