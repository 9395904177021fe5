#include "lib/graph/graph_pattern.hpp"

#include <algorithm>

#include "lib/core/storage.hpp"
#include "lib/graph/axes.hpp"
#include "lib/graph/build.hpp"
#include "lib/graph/node_copy.hpp"
#include "lib/graph/pending.hpp"
#include "lib/graph/update.hpp"

namespace lazy::detail {
namespace {

/// All but its inputs, its memory, and what follows from those.
node_ref bare_copy(const node& original) {
    node_ref copy = copy_without_inputs(original, original.extents);
    copy->index_bound = original.index_bound;
    copy->serial = original.serial;
    copy->is_version = original.is_version.load();
    return copy;
}

/// What a node's maker may have set otherwise than `add_input` does.
void copy_summary(const node& original, node& copy) {
    copy.open = original.open;
    copy.may_fault = original.may_fault;
    copy.depth = original.depth.load();
    copy.largest_source = original.largest_source;
    copy.source_bytes = original.source_bytes;
}

}  // namespace

graph_pattern::graph_pattern(const node_list& stand_ins, const node_list& outputs, std::span<const deferred_work> work,
                             const symbol_table& numbers)
    : is_read_(stand_ins.size()) {
    const std::lock_guard lock(graph_mutex());
    walk nodes;
    nodes.run(addresses_of(outputs), keep_held::none);
    std::vector<const primitive_call*> calls;
    for (const walk::entry& each : nodes.entries())
        each.target->is_stored() ? add_stored(*each.target, stand_ins) : add_pending(*each.target, numbers, calls);
    for (const node_ref& each : outputs) outputs_.push_back(each->walk_position);
    for (const deferred_work& each : work) {
        work_item item{{}, each.is_write, each.policy};
        for (const node_ref& root : each.roots) {
            const std::uint32_t at = root->walk_position;
            const bool is_needed = at < entries_.size() && nodes.entries()[at].target == root.get();
            // A write to a slab may have become a patch since.
            if (is_needed && !root->is_stored() && each.is_due && (!each.is_write || is_write(*root)))
                item.roots.push_back(at);
        }
        if (!item.roots.empty()) work_.push_back(std::move(item));
    }
}

void graph_pattern::add_stored(node& stored, const node_list& stand_ins) {
    const auto* const given =
        std::ranges::find(stand_ins, stored.memory, [](const node_ref& each) { return each->memory; });
    if (given == stand_ins.end()) {
        entries_.push_back({.model = {}, .bound = binding::captured, .position = captured_.size()});
        captured_.emplace_back(&stored);
        return;
    }
    const auto position = static_cast<std::size_t>(given - stand_ins.begin());
    entries_.push_back({.model = bare_copy(stored), .bound = binding::argument, .position = position});
    node& model = *entries_.back().model;
    for_each_offset(model, [&](std::int64_t& offset) { offset -= as_stored(**given).offset; });
    model.source = argument_mark;
    is_read_[position] = true;
}

void graph_pattern::add_pending(const node& pending, const symbol_table& numbers,
                                std::vector<const primitive_call*>& calls) {
    entry added{bare_copy(pending)};
    copy_summary(pending, *added.model);
    for (const node_ref& input : pending.inputs) added.inputs.push_back(input->walk_position);
    added.is_small_result = pending.is_listed && !pending.reads_shared && !is_write(pending);
    if (pending.kind() == node_kind::pointer && entries_[added.inputs[0]].bound == binding::argument)
        needs_same_offsets_ = true;
    if (const std::optional<std::size_t> number = numbers.position_of(pending.source)) {
        added.bound = binding::number;
        added.position = *number;
    } else if (pending.call) {
        added.bound = binding::call;
        added.position = static_cast<std::size_t>(std::ranges::find(calls, pending.call.get()) - calls.begin());
        if (added.position == calls.size()) {
            calls.push_back(pending.call.get());
            primitive_job& job = calls_.emplace_back(pending.call->job_on(node_list(pending.call->operands(), {})));
            for (result_spec& result : job.results) result.is_wanted = false;
        }
        calls_[added.position].results[as_result(pending).position].is_wanted = true;
    }
    entries_.push_back(std::move(added));
}

bool graph_pattern::has_writes() const { return std::ranges::any_of(work_, &work_item::is_write); }

graph_pattern::instance graph_pattern::instantiate(std::span<const node_ref> arguments,
                                                   std::span<const scalar> numbers) const {
    std::vector<std::shared_ptr<primitive_call>> calls;
    calls.reserve(calls_.size());
    for (const primitive_job& job : calls_) calls.push_back(std::make_shared<primitive_call>(job));
    std::vector<node_ref> made;
    made.reserve(entries_.size());
    for (const entry& each : entries_) {
        if (each.bound == binding::captured) {
            made.push_back(captured_[each.position]);
            continue;
        }
        node& copy = *made.emplace_back(bare_copy(*each.model));
        if (each.bound == binding::argument) {
            const node& given = *arguments[each.position];
            copy.memory = given.memory;
            for_each_offset(copy, [&](std::int64_t& offset) { offset += as_stored(given).offset; });
            continue;
        }
        if (each.bound == binding::number) copy.bits = bits_of(numbers[each.position], copy.type.id());
        if (each.bound == binding::call) copy.call = calls[each.position];
        for (const std::uint32_t input : each.inputs) add_input(copy, made[input]);
        copy_summary(*each.model, copy);
        if (each.is_small_result) list_small_result(copy);
    }
    instance result;
    for (const std::uint32_t each : outputs_) result.outputs.push_back(made[each]);
    result.work.reserve(work_.size());
    for (const work_item& each : work_) {
        deferred_work& work = result.work.emplace_back(deferred_work{{}, each.is_write, each.policy});
        for (const std::uint32_t root : each.roots) work.roots.push_back(made[root]);
    }
    return result;
}

}  // namespace lazy::detail
