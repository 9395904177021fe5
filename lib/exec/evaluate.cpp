#include "lib/exec/evaluate.hpp"

#include <algorithm>

#include <lazy_array/error.hpp>

#include "lib/exec/kernel_choice.hpp"
#include "lib/exec/plan_runner.hpp"
#include "lib/exec/queues.hpp"
#include "lib/exec/run_primitive.hpp"
#include "lib/exec/transfer.hpp"
#include "lib/prewarm/rehearsal.hpp"
#include "lib/runtime/devices.hpp"
#include "lib/runtime/foreign.hpp"

namespace lazy::detail {
namespace {

/// Guarded by `graph_mutex`.
struct engine {
    walk nodes;
    plan_cache plans;
    plan_runner runner;
};

engine& the_engine() {
    static auto* const instance = new engine;
    return *instance;
}

small_vector<queue*, 8> owners_of(const walk& nodes) {
    small_vector<queue*, 8> owners;
    for (const walk::buffer_entry& buffer : nodes.buffers()) owners.push_back((*buffer.memory)->owner);
    return owners;
}

/// Compiling takes long, so other threads may go on meanwhile.
void build_kernels(std::unique_lock<std::mutex>& lock,
                   std::shared_ptr<cached_plan> entry,  // NOLINT(performance-unnecessary-value-param)
                   hardware& device) {
    const cached_plan wanted = *entry;
    lock.unlock();
    cached_plan ready = with_kernels(wanted, device);
    lock.lock();
    *entry = std::move(ready);
}

struct evaluation {
    std::span<node* const> roots;
    keep_held policy;
    /// For writes.
    node* owner = nullptr;
    bool may_stage = true;
};

bool is_unobserved(const walk& nodes, const node& owner) {
    if (owner.memory->is_read_only) return false;
    if (owner.memory->is_borrowed) begin_write_to_borrowed(*owner.memory);
    return owner.memory->is_external || nodes.is_spent(nodes.entries()[owner.walk_position].buffer);
}

/// A rough measure of what evaluating `root` takes.
double work_in(const node& root) {
    const std::int64_t bytes =
        root.kind() == node_kind::assign ? root.bytes() : std::max(root.bytes(), root.largest_source);
    return static_cast<double>(bytes) * root.depth;
}

std::pair<write_outcome, queue*> carry_out(const evaluation& wanted) {
    refuse_forked_child();
    engine& state = the_engine();
    std::unique_lock lock(graph_mutex());
    for (node* root : wanted.roots) {
        if (root->open) throw type_error("a value inside a traced operator cannot be evaluated");
        if (root->is_stored() || root->extents.elements() > 0) continue;
        become_stored(*root, no_memory(), dense_layout(root->extents, root->type.itemsize()));
    }
    // Whenever the lock is let go, the graph may change, and is walked afresh.
    while (!std::all_of(wanted.roots.begin(), wanted.roots.end(), [](const node* root) { return root->is_stored(); })) {
        state.nodes.run(wanted.roots, wanted.policy, wanted.owner);
        if (state.nodes.first_deferred() != nullptr) {
            run_primitive(lock, state.nodes);
            continue;
        }
        if (wanted.owner != nullptr && !is_unobserved(state.nodes, *wanted.owner))
            return {write_outcome::observed, nullptr};
        if (rehearsal* const trial = rehearsal::of(state.nodes)) {
            if (!wanted.may_stage && make_plan(state.nodes.flatten(), trial->traits()).stages_writes)
                return {write_outcome::overlaps, nullptr};
            trial->take(state.nodes);
            break;
        }
        for (const walk::buffer_entry& buffer : state.nodes.buffers()) require_memory(**buffer.memory);
        if (!has_current_queue()) {
            // Checking a driver takes seconds, and no wait under the lock can be interrupted.
            lock.unlock();
            current_queue();
            lock.lock();
            continue;
        }
        const auto owners = owners_of(state.nodes);
        queue& target = choose_queue(owners);
        const std::shared_ptr<cached_plan>& entry = state.plans.find(state.nodes, target.device());
        if (entry->planned.stages_writes && !wanted.may_stage) return {write_outcome::overlaps, nullptr};
        if (entry->kernels.size() < entry->planned.steps.size()) {
            build_kernels(lock, entry, target.device());
            continue;
        }
        if (target.is_behind()) {
            lock.unlock();
            target.catch_up();
            lock.lock();
            continue;
        }
        target.add_work(work_in(*wanted.roots.front()));
        const queue_hand_over ordered(target, owners);
        state.runner.run(*entry, state.nodes, target);
        return {write_outcome::done, &target};
    }
    return {write_outcome::done, nullptr};
}

/// The depth, and the pinned bytes, at which a loop's graph is evaluated.
constexpr int deep = 96;
constexpr std::int64_t much = std::int64_t{128} << 20;

/// The bytes that evaluating `root` would free.
std::int64_t bytes_pinned_by(node& root) {
    const std::lock_guard lock(graph_mutex());
    walk& nodes = the_engine().nodes;
    nodes.run(std::array{&root}, keep_held::none);
    std::int64_t bytes = 0;
    for (std::size_t i = 0; i < nodes.buffers().size(); ++i)
        bytes += nodes.is_spent(i) ? (*nodes.buffers()[i].memory)->bytes : 0;
    return bytes;
}

}  // namespace

queue* evaluate(std::span<node* const> roots, keep_held policy) { return carry_out({roots, policy}).second; }

queue& queue_for(std::span<node* const> roots) {
    refuse_forked_child();
    const std::lock_guard lock(graph_mutex());
    the_engine().nodes.run(roots, keep_held::none);
    return choose_queue(owners_of(the_engine().nodes));
}

rehearsal* rehearsal_of(std::span<node* const> roots) {
    if (!rehearsal::is_running()) return nullptr;
    const std::lock_guard lock(graph_mutex());
    the_engine().nodes.run(roots, keep_held::none);
    return rehearsal::of(the_engine().nodes);
}

write_outcome write_in_place(node& owner, std::span<node* const> writes, bool may_stage) {
    return carry_out({writes, keep_held::none, &owner, may_stage}).first;
}

bool is_sole_owner(node& owner) {
    const std::lock_guard lock(graph_mutex());
    walk& nodes = the_engine().nodes;
    nodes.run({}, keep_held::none, &owner);
    return is_unobserved(nodes, owner);
}

queue& queue_of(node& value) {
    const std::lock_guard lock(graph_mutex());
    walk& nodes = the_engine().nodes;
    nodes.run(std::array{&value}, keep_held::none);
    for (queue* owner : owners_of(nodes)) {
        if (owner != nullptr) return *owner;
    }
    return current_queue();
}

bool may_have_outgrown(const node& value) noexcept {
    if (value.depth < deep && value.source_bytes < much) return false;
    return !value.is_stored() && value.open == 0 && value.kind() != node_kind::masked;
}

void bound_growth(node& assigned) noexcept {
    if (!may_have_outgrown(assigned)) return;
    try {
        const std::int64_t enough = std::max(much, 2 * assigned.bytes() + 1);
        const bool is_deep =
            assigned.depth >= (is_oversize(assigned.bytes(), assigned.largest_source) ? 8 * deep : deep);
        if (is_deep || (assigned.source_bytes >= static_cast<double>(enough) && bytes_pinned_by(assigned) >= enough)) {
            evaluate(std::array{&assigned}, keep_held::all);
        }
    } catch (const std::exception&) {
        // The error returns when the array is read. Until then, each further step should not try again.
        if (assigned.references == 1) assigned.depth = 0;
    }
}

}  // namespace lazy::detail
