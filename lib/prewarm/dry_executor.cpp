#include "lib/prewarm/dry_executor.hpp"

#include <algorithm>
#include <map>

#include "lib/algorithms/operands.hpp"
#include "lib/core/storage.hpp"
#include "lib/graph/parts.hpp"
#include "lib/graph/time_steps.hpp"
#include "lib/graph/update.hpp"
#include "lib/primitives/primitive_run.hpp"
#include "lib/primitives/table.hpp"
#include "lib/trace/rewrite.hpp"

namespace lazy::detail {
namespace {

std::shared_ptr<storage> stand_in_memory(std::int64_t bytes) {
    return std::make_shared<storage>(nullptr, nullptr, bytes, 0);
}

void become_stand_in(node& target) {
    become_stored(target, stand_in_memory(target.bytes()), dense_layout(target.extents, target.type.itemsize()));
}

/// An update that has no primitive and no other write below it, or null.
node* first_update(const walk& nodes) {
    node* const write = nodes.first_write();
    const node* const deferred = nodes.first_deferred();
    return write != nullptr && (deferred == nullptr || deferred->walk_position > write->walk_position) ? write
                                                                                                       : nullptr;
}

}  // namespace

node_ref make_stand_in(dtype type, const shape& extents) {
    return make_stored(stand_in_memory(extents.elements() * static_cast<std::int64_t>(type.itemsize())), type, extents,
                       dense_layout(extents, type.itemsize()));
}

bool is_stand_in(const storage& memory) { return memory.owner == nullptr && memory.bytes > 0; }

node_list dry_executor::copies_of(const node_list& originals) {
    const std::lock_guard lock(graph_mutex());
    walk nodes;
    nodes.run(addresses_of(originals), keep_held::none);
    std::vector<std::shared_ptr<storage>> buffers;
    for (const walk::buffer_entry& buffer : nodes.buffers()) {
        const storage& memory = **buffer.memory;
        buffers.push_back(stand_in_memory(memory.bytes));
        if (buffer.memory->use_count() > buffer.nodes || memory.is_shared()) held_memory_.push_back(buffers.back());
    }
    std::map<const primitive_call*, std::shared_ptr<primitive_call>> calls;
    std::vector<node_ref> copies;
    const auto copy_of = [&](const node& original, int buffer) {
        if (original.is_stored())
            return make_stored(buffers[buffer], original.type, original.extents, as_stored(original));
        if (original.call && !original.call->results.empty()) return make_stand_in(original.type, original.extents);
        node_list inputs;
        for (const node_ref& input : original.inputs) inputs.push_back(copies[input->walk_position]);
        node_ref copy = with_inputs(original, inputs, original.extents);
        copy->open = original.open;
        copy->may_fault = original.may_fault;
        copy->serial = original.serial;
        copy->is_version = original.is_version.load();
        copy->computed_through = original.computed_through;
        if (original.call) {
            std::shared_ptr<primitive_call>& call = calls[original.call.get()];
            if (!call) call = std::make_shared<primitive_call>(original.call->job_on(inputs));
            copy->call = call;
        }
        return copy;
    };
    for (const walk::entry& entry : nodes.entries()) {
        copies.push_back(copy_of(*entry.target, entry.buffer));
        if (entry.target->references > entry.uses) held_nodes_.push_back(copies.back());
    }
    node_list result;
    for (const node_ref& each : originals) result.push_back(copies[each->walk_position]);
    return result;
}

node_list dry_executor::rehearse(const primitive_job& job) {
    return lower_and_note(job.with_inputs(copies_of(job.inputs())));
}

bool dry_executor::by_size(std::string_view choice, bool holds) {
    const auto asked = std::ranges::find(choices_, choice, &decltype(choices_)::value_type::first);
    return holds != (asked != choices_.end() ? *asked : choices_.emplace_back(choice, false)).second;
}

// The ways form a tree, since one choice decides which others come up. It is walked depth first.
void dry_executor::rehearse_other_sizes(const primitive_job& job) {
    dry_executor own_way(traits_);
    own_way.rehearse(job);
    choices_ = own_way.choices_;
    while (!choices_.empty()) {
        if (std::exchange(choices_.back().second, true)) {
            choices_.pop_back();
        } else {
            rehearse(job);
        }
    }
}

node_list dry_executor::lower_and_note(const primitive_job& job) {
    if (covers_other_sizes) {
        dry_executor other(traits_);
        other.rehearse_other_sizes(job);
        // Whether the work after a primitive is its store depends on what else is evaluated with it.
        if (job.store) {
            primitive_job bare = job;
            bare.store = {};
            other.rehearse(bare);
            other.rehearse_other_sizes(bare);
            const node_ref result = make_stand_in(job.results[0].type, job.results[0].extents);
            other.launch(other.copies_of({stored_value(job, result)}), keep_held::none);
        }
        std::ranges::move(other.graphs_, std::back_inserter(other_sizes_));
    }
    called_.reset();
    waits_ = false;
    node_list results = lower(*this, job);
    primitives_.push_back({job.name, job.attributes, job.results, graphs_.size(), called_, waits_});
    if (job.store) primitives_.back().results[0].type = job.store->type;
    return results;
}

void dry_executor::launch(const node_list& roots, keep_held policy) {
    std::unique_lock lock(graph_mutex());
    for (const node_ref& each : roots) {
        if (!each->is_stored() && each->extents.elements() == 0) become_stand_in(*each);
    }
    walk nodes;
    bool finds_steps = true;
    const auto takes_no_work = [](const node_ref& root) {
        store_in_stored_form(*root);
        return root->is_stored();
    };
    while (std::ranges::count_if(roots, takes_no_work) < std::ssize(roots)) {
        nodes.run(addresses_of(roots), policy);
        if (node* const update = first_update(nodes)) {
            note_update(*update);
            continue;
        }
        if (std::exchange(finds_steps, false) && has_pending_stencil(nodes)) {
            for (node_list& results : results_of_steps(nodes)) {
                nodes.run(addresses_of(results), policy);
                note(nodes, std::vector(nodes.entries().size(), true));
                results.clear();
            }
            continue;
        }
        if (nodes.first_deferred() == nullptr) return note(nodes, std::vector(nodes.entries().size(), true));
        if (store_finished_results(nodes)) continue;
        primitive_run work(nodes);
        lock.unlock();
        work.run(*this, [&](const primitive_job& job) { return lower_and_note(job); });
        lock.lock();
    }
}

void dry_executor::note_update(node& update) {
    node& old = *update.inputs[0];
    store_in_stored_form(old);
    const bool stores_old_first = !old.is_stored() && !can_swap(as_update(update), update.type, update.extents);
    walk nodes;
    nodes.run(std::array{stores_old_first ? &old : &update}, keep_held::none);
    note(nodes, std::vector(nodes.entries().size(), true));
}

void dry_executor::note(const walk& nodes, const std::vector<bool>& is_chosen) {
    graphs_.push_back(nodes.flatten());
    node_list results;
    for (std::size_t i = 0; i < is_chosen.size(); ++i) {
        if (!is_chosen[i]) continue;
        node& target = *nodes.entries()[i].target;
        target.computed_through = true;
        const bool has_value = target.kind() != node_kind::step;
        if (nodes.entries()[i].is_root && has_value) results.push_back(node_ref(&target));
    }
    for (const node_ref& each : results) {
        // A rehearsed write leaves a real array as it is.
        const node* const old = each->kind() == node_kind::update ? each->inputs[0].get() : nullptr;
        if (old != nullptr && old->is_stored() && !is_stand_in(*old->memory)) {
            become_stored(*each, old->memory, old->numbers);
        } else {
            become_stand_in(*each);
        }
    }
}

node_list dry_executor::call(const library_call& wanted, const node_list& /*inputs*/,
                             std::span<const result_spec> results) {
    if (const auto* const transform = std::get_if<transform_spec>(&wanted)) {
        transforms_.push_back(*transform);
        called_ = library::vkfft;
    } else {
        called_ = std::holds_alternative<blas_call>(wanted) ? library::openblas : library::lapack;
    }
    node_list stand_ins;
    for (const result_spec& each : results) stand_ins.push_back(make_stand_in(each.type, each.extents));
    return stand_ins;
}

}  // namespace lazy::detail
