#include "lib/primitives/primitive_run.hpp"

#include <algorithm>

#include "lib/core/leaves.hpp"
#include "lib/core/storage.hpp"
#include "lib/primitives/fused_store.hpp"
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
    node& first = *nodes.first_deferred();
    call_ = first.call;
    written_at_ = first.written_at;
    position_ = as_result(first).position;
    job_ = call_->job_on(first.inputs);
    const std::optional<fused_store> fused = takes_store(job_) ? find_fused_store(nodes, first) : std::nullopt;
    target_ = fused ? fused->root : node_ref(&first);
    if (fused) job_.store = fused->value;
}

void primitive_run::run(executor& place, const std::function<node_list(const primitive_job&)>& lower) {
    const std::lock_guard running(call_->running);
    {
        // Another thread has run it meanwhile.
        const std::lock_guard lock(graph_mutex());
        if (target_->is_stored() || !call_->results.empty()) return;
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
    if (!job_.store && call_->results.empty()) call_->results = results;
    if (target_->is_stored()) return;
    const node& result = *(job_.store ? results : call_->results)[position_];
    if (std::holds_alternative<compact_attributes>(job_.attributes)) target_->extents = result.extents;
    become_stored(*target_, result.memory, as_stored(result));
}

}  // namespace lazy::detail
