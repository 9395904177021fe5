#include "lib/primitives/primitive_run.hpp"

#include <algorithm>

#include "lib/core/leaves.hpp"
#include "lib/core/storage.hpp"
#include "lib/graph/update.hpp"
#include "lib/primitives/fused_work.hpp"
#include "lib/primitives/table.hpp"

namespace lazy::detail {
namespace {

/// While it lives, new nodes count as written where a primitive was, rather than where it is evaluated.
class written_at {
public:
    explicit written_at(const origin* place) : outer_(std::exchange(current_origin, place)) {}
    written_at(const written_at&) = delete;
    written_at& operator=(const written_at&) = delete;
    ~written_at() { current_origin = outer_; }

private:
    const origin* outer_;
};

std::optional<fused_work> work_after(const walk& nodes, const node& result, bool may_wait) {
    const primitive_job job = result.call->job_on(result.inputs);
    if (!takes_store(job)) return std::nullopt;
    const tail after(nodes, result);
    if (std::holds_alternative<product_attributes>(job.attributes)) {
        if (auto found = find_attention(after, job); found && (may_wait || found->awaited == nullptr)) return found;
        if (auto found = find_fused_folds(after, job)) return found;
    }
    return find_fused_store(after, job);
}

}  // namespace

bool store_finished_results(const walk& nodes) {
    // Storing a node frees those below it, so all are found and held first.
    node_list finished;
    for (const walk::entry& entry : nodes.entries()) {
        const node& each = *entry.target;
        if ((each.kind() == node_kind::leaf && each.inputs[0]->is_stored()) ||
            (each.kind() == node_kind::primitive && !each.call->results.empty())) {
            finished.push_back(node_ref(entry.target));
        }
    }
    for (const node_ref& each : finished) {
        const bool is_leaf = each->kind() == node_kind::leaf;
        const node_ref source = is_leaf ? each->inputs[0] : each->call->results[as_result(*each).position];
        stored_layout layout = as_stored(*source);
        if (is_leaf)
            layout.offset += static_cast<std::int64_t>(leaves_of(source->type)[as_leaf(*each).position].offset);
        become_stored(*each, source->memory, layout);
    }
    return !finished.empty();
}

primitive_run::primitive_run(const walk& nodes) {
    // Two fusions could each wait for the other's first product.
    constexpr int most_tries = 8;
    node* first = nodes.first_deferred();
    std::optional<fused_work> fused = work_after(nodes, *first, true);
    for (int tries = 1; fused && fused->awaited != nullptr; ++tries) {
        const bool can_go_first = fused->awaited->kind() == node_kind::primitive && !is_write(*fused->awaited);
        if (can_go_first) first = fused->awaited;
        fused = work_after(nodes, *first, can_go_first && tries < most_tries);
    }
    call_ = first->call;
    written_at_ = first->written_at;
    is_fused_ = fused.has_value();
    job_ = fused ? std::move(fused->job) : call_->job_on(first->inputs);
    targets_ = fused ? std::move(fused->targets) : std::vector<node_list>(job_.results.size());
    if (!fused) targets_[as_result(*first).position].push_back(node_ref(first));
}

bool primitive_run::is_done() const {
    const auto are_stored = [](const node_list& list) { return std::ranges::all_of(list, &node::is_stored); };
    return !call_->results.empty() || std::ranges::all_of(targets_, are_stored);
}

void primitive_run::run(executor& place, const std::function<node_list(const primitive_job&)>& lower) {
    const std::lock_guard running(call_->running);
    {
        // Another thread has run it meanwhile.
        const std::lock_guard lock(graph_mutex());
        if (is_done()) return;
    }
    const written_at origin_of_steps(written_at_);
    if (call_->overwrites()) claim_old_versions(place);
    finish(lower(job_));
}

/// Whether only the job, and the nodes for its results, can read an old version.
bool primitive_run::may_overwrite(std::size_t position) const {
    const node& old = *job_.operands[position];
    const std::lock_guard lock(graph_mutex());
    const auto own_references = 1 + std::ranges::count(job_.results, true, &result_spec::is_wanted);
    return old.references == own_references && old.memory.use_count() == 1 && !old.memory->is_shared() &&
           !old.memory->is_read_only && is_dense(old);
}

void primitive_run::claim_old_versions(executor& place) {
    const std::size_t count = job_.old_versions();
    place.launch(sublist(job_.operands, 0, count), keep_held::when_repeated);
    for (std::size_t i = 0; i < count; ++i) {
        if (may_overwrite(i)) continue;
        // The other operands may be what reads it, and storing them is cheaper than copying the array.
        place.launch(sublist(job_.operands, count, job_.operands.size() - count), keep_held::none);
        if (!(job_.operands[i]->memory->is_external && is_dense(*job_.operands[i])) && !may_overwrite(i))
            job_.operands[i] = store_dense(place, make_copy(job_.operands[i]));
    }
}

void primitive_run::finish(const node_list& results) {
    const std::lock_guard lock(graph_mutex());
    if (!is_fused_ && call_->results.empty()) call_->results = results;
    for (std::size_t i = 0; i < targets_.size(); ++i) {
        for (const node_ref& target : targets_[i]) {
            if (target->is_stored()) continue;
            const node& result = *(is_fused_ ? results : call_->results)[i];
            if (std::holds_alternative<compact_attributes>(job_.attributes)) target->extents = result.extents;
            become_stored(*target, result.memory, as_stored(result));
        }
    }
}

}  // namespace lazy::detail
