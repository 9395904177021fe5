#include "lib/exec/evaluate.hpp"

#include <algorithm>

#include <lazy_array/error.hpp>

#include "lib/exec/engine.hpp"
#include "lib/exec/growth.hpp"
#include "lib/exec/pending_versions.hpp"
#include "lib/exec/pending_writes.hpp"
#include "lib/exec/queues.hpp"
#include "lib/exec/short_expressions.hpp"
#include "lib/exec/transfer.hpp"
#include "lib/graph/axes.hpp"
#include "lib/graph/parts.hpp"
#include "lib/graph/pending.hpp"
#include "lib/graph/time_steps.hpp"
#include "lib/graph/update.hpp"
#include "lib/prewarm/rehearsal.hpp"
#include "lib/runtime/foreign.hpp"

namespace lazy::detail {
namespace {

/// Stores the roots that take no work, and gives whether any others are left.
bool has_work_left(std::span<node* const> roots) {
    bool is_left = false;
    for (node* root : roots) {
        if (root->is_stored()) continue;
        if (root->open != 0) throw type_error("a value inside a traced operator cannot be evaluated");
        if (root->extents.elements() == 0)
            become_stored(*root, no_memory(), dense_layout(root->extents, root->type.itemsize()));
        store_in_stored_form(*root);
        is_left = is_left || !root->is_stored();
    }
    return is_left;
}

std::vector<std::shared_ptr<storage>> mirrored_buffers(const walk& nodes) {
    std::vector<std::shared_ptr<storage>> found;
    for (const walk::buffer_entry& buffer : nodes.buffers()) {
        if (is_mirrored(**buffer.memory)) found.push_back(*buffer.memory);
    }
    return found;
}

queue* carry_out(std::span<node* const> roots, keep_held policy, bool takes_versions, bool finds_steps = true) {
    node_list versions;
    small_vector<node*, 4> with_versions;
    engine_turn turn;
    const bool is_outermost = engine_turn::depth() == 1;
    bool is_fresh = !is_outermost;
    queue* used = nullptr;
    while (has_work_left(roots)) {
        if (roots.size() == 1 && try_to_compute_at_once(*roots[0], turn)) break;
        const walk& nodes = turn.walk_from(roots, policy);
        if (auto mirrored =
                std::exchange(is_fresh, true) ? std::vector<std::shared_ptr<storage>>() : mirrored_buffers(nodes);
            !mirrored.empty()) {
            turn.unlocked([buffers = std::move(mirrored)] {
                for (const auto& each : buffers) refresh_mirror(*each);
            });
        } else if (node* const write = nodes.first_write()) {
            turn.unlocked([&, last = node_ref(write)] { used = run_write(*last, is_outermost); });
        } else if (nodes.first_deferred() != nullptr) {
            turn.run_first_primitive();
        } else if (is_outermost && std::exchange(takes_versions, false) && has_current_versions()) {
            versions = versions_beside(turn, roots);
            with_versions.append(roots);
            with_versions.append(addresses_of(versions));
            roots = with_versions;
        } else if (std::exchange(finds_steps, false) && has_pending_stencil(nodes)) {
            if (std::vector<node_list> steps = results_of_steps(nodes); !steps.empty())
                turn.unlocked([&] { evaluate_steps(std::move(steps)); });
        } else if (const std::optional<queue*> done = turn.try_to_run()) {
            return *done;
        }
    }
    return used;
}

/// The first node below `value` that does more than rearrange.
node_ref source_shown_by(const node& value) {
    const std::lock_guard lock(graph_mutex());
    const node* current = &value;
    while (may_have_stored_form(*current)) current = current->inputs[0].get();
    return node_ref(const_cast<node*>(current));
}

}  // namespace

queue* evaluate(std::span<node* const> roots, keep_held policy) {
    queue* const used = carry_out(roots, policy, policy != keep_held::none);
    limit_pinned_memory();
    return used;
}

void evaluate_alone(std::span<node* const> roots) { carry_out(roots, keep_held::when_repeated, false); }

node_ref shown_memory(node_ref value) {
    if (value->is_stored()) return value;
    if (const node_ref source = source_shown_by(*value); is_write(*source)) evaluate(source);
    return stored_form(std::move(value));
}

void evaluate_steps(std::vector<node_list> steps) {
    for (node_list& results : steps) {
        carry_out(addresses_of(results), keep_held::when_repeated, false, false);
        results.clear();
        limit_pinned_memory();
    }
}

queue& queue_for(std::span<node* const> roots) {
    engine_turn turn;
    const auto owners = owners_of(turn.walk_from(roots, keep_held::none));
    queue* chosen = nullptr;
    turn.unlocked([&] { chosen = &choose_queue(owners); });
    return *chosen;
}

rehearsal* rehearsal_of(std::span<node* const> roots) {
    if (!rehearsal::is_running()) return nullptr;
    return rehearsal::of(engine_turn().walk_from(roots, keep_held::none));
}

queue& queue_of(node& value) {
    const auto owners = owners_of(engine_turn().walk_from(std::array{&value}, keep_held::none));
    for (queue* owner : owners) {
        if (owner != nullptr) return *owner;
    }
    return current_queue();
}

}  // namespace lazy::detail
