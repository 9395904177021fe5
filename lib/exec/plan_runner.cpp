#include "lib/exec/plan_runner.hpp"

#include <algorithm>
#include <cstring>

#include "lib/graph/update.hpp"
#include "lib/runtime/foreign.hpp"

namespace lazy::detail {

index_checks::pointer plan_runner::run(const cached_plan& ready, const walk& nodes, queue& target) {
    const auto finish = [&] {
        slots_.clear();
        outputs_.clear();
        report_ = nullptr;
        reported_ = nullptr;
        return std::exchange(crowded_, nullptr);
    };
    try {
        gather_inputs(ready.planned, nodes);
        shares_report_ = ready.planned.update.has_value();
        if (ready.planned.update) {
            run_update(ready, *nodes.entries().back().target, target);
        } else {
            run_steps(ready, target);
        }
    } catch (...) {
        finish();
        throw;
    }
    return finish();
}

void plan_runner::run_steps(const cached_plan& ready, queue& target) {
    for (std::size_t i = 0; i < ready.kernels.size(); ++i) run_step(ready.planned.steps[i], *ready.kernels[i], target);
}

// The update is stored only after its last kernel. Any before that one can run twice without harm.
void plan_runner::run_update(const cached_plan& ready, node& update, queue& target) {
    const planned_update& planned = *ready.planned.update;
    const node& old = *update.inputs[0];
    const index_checks::pointer old_checks = old.is_stored() ? old.memory->checks : nullptr;
    number_list layout = keeps_memory(planned.how) ? old.numbers : dense_layout(update.extents, update.type.itemsize());
    run_steps(ready, target);
    storage& memory = *slots_[planned.slot];
    if ((old_checks || memory.checks) && !as_update(update).passes_faults)
        index_checks::attach(memory, index_checks::join(old_checks, index_checks::as_notices(memory.checks)));
    become_stored(update, slots_[planned.slot], std::move(layout));
}

// Storing a node frees those below it, so all that later steps need of them is taken first.
void plan_runner::gather_inputs(const plan& planned, const walk& nodes) {
    const auto entries = nodes.entries();
    for (const walk::buffer_entry& buffer : nodes.buffers()) slots_.push_back(*buffer.memory);
    slots_.resize(planned.slots);
    bits_.resize(entries.size());
    for (std::size_t i = 0; i < entries.size(); ++i) {
        bits_[i] = entries[i].target->bits;
        entries[i].target->computed_through = true;
    }
    for (auto step = planned.steps.rbegin(); step != planned.steps.rend(); ++step) {
        for (auto output = step->outputs.rbegin(); output != step->outputs.rend(); ++output) {
            for (const int position : output->nodes) outputs_.emplace_back(entries[position].target);
        }
    }
}

std::shared_ptr<storage> plan_runner::memory_for(const plan_output& output, queue& target) {
    if (output.donor >= 0) {
        const std::shared_ptr<storage>& spent = slots_[output.donor];
        if (spent->bytes == output.bytes && spent->owner == &target && spent->capacity > 0) return spent;
    }
    return target.pool().allocate_at_once(output.bytes);
}

void plan_runner::run_step(const plan_step& step, program& kernel, queue& target) {
    for (const plan_output& output : step.outputs) {
        if (!slots_[output.slot]) slots_[output.slot] = memory_for(output, target);
    }
    const auto partials = step.partial_bytes > 0 ? target.pool().allocate_at_once(step.partial_bytes) : nullptr;
    const bool reports = step.spec.fault_buffer >= 0;
    if (reports && !(shares_report_ && report_)) {
        report_ = index_checks::make_report(target);
        reported_ = index_checks::of_report(report_);
    }
    index_checks::pointer checks;
    buffers_.clear();
    for (const int slot : step.slots) {
        const storage* memory = slot >= 0 ? slots_[slot].get() : slot == fault_slot ? report_.get() : partials.get();
        // A kernel that does not split never touches its partials, so any buffer will do for them.
        buffers_.push_back(memory != nullptr ? memory->buffer : buffers_.front());
        if (memory != nullptr && memory->checks) checks = index_checks::join(checks, memory->checks);
    }
    for (const plan_launch& launch : step.launches) {
        arguments_ = launch.arguments;
        for (const constant_binding& each : step.constants)
            std::memcpy(&arguments_[each.offset], &bits_[each.node], each.size);
        if (step.spec.spilled) {
            const auto spill = constant_buffer(target, arguments_);
            buffers_.push_back(spill->buffer);
            kernel.launch(target, buffers_, {}, launch.groups);
            buffers_.pop_back();
        } else {
            kernel.launch(target, buffers_, arguments_, launch.groups);
        }
    }
    if (reports) checks = index_checks::join(checks, reported_);
    if (checks && checks->is_crowded()) crowded_ = checks;
    for (std::size_t i = 0; checks && i < step.slots.size(); ++i) {
        if (step.slots[i] >= 0 && step.spec.buffers[i].written) index_checks::attach(*slots_[step.slots[i]], checks);
    }
    for (const plan_output& output : step.outputs) {
        for (std::size_t i = 0; i < output.nodes.size(); ++i) {
            node& stored = *outputs_.back();
            become_stored(stored, slots_[output.slot], dense_layout(stored.extents, stored.type.itemsize()));
            outputs_.pop_back();
        }
    }
    for (const int slot : step.finished) slots_[slot].reset();
}

}  // namespace lazy::detail
