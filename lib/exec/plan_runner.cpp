#include "lib/exec/plan_runner.hpp"

#include <algorithm>
#include <cstring>
#include <map>

#include "lib/exec/rolling.hpp"
#include "lib/graph/update.hpp"
#include "lib/runtime/foreign.hpp"
#include "lib/runtime/residence.hpp"

namespace lazy::detail {

index_checks::pointer plan_runner::run(const cached_plan& ready, const walk& nodes, queue& target, bool on_host) {
    const auto finish = [&] {
        slots_.clear();
        outputs_.clear();
        report_ = nullptr;
        reported_ = nullptr;
        return std::exchange(crowded_, nullptr);
    };
    try {
        gather_inputs(ready.planned, nodes);
        on_host_ = on_host;
        stays_from_host_ = on_host && is_small_and_from_host(ready, nodes);
        host_report_ = {};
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
    for (std::size_t i = 0; i < ready.planned.steps.size(); ++i) run_step(ready, i, target);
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
        if (spent->bytes == output.bytes && spent->owner == &target && spent->capacity > 0 &&
            (!on_host_ || is_on_host(*spent)))
            return spent;
    }
    return target.pool().allocate_at_once(output.bytes, on_host_);
}

void plan_runner::bind_constants(const plan_step& step, const plan_launch& launch) {
    arguments_ = launch.arguments;
    for (const constant_binding& each : step.constants)
        std::memcpy(&arguments_[each.offset], &bits_[each.node], each.size);
}

void plan_runner::launch(const plan_step& step, program& kernel, queue& target) {
    const auto partials = step.partial_bytes > 0 ? target.pool().allocate_at_once(step.partial_bytes) : nullptr;
    if (step.spec.fault_buffer >= 0 && !(shares_report_ && report_)) {
        report_ = index_checks::make_report(target);
        reported_ = index_checks::of_report(report_);
    }
    buffers_.clear();
    for (const int slot : step.slots) {
        const storage* memory = slot >= 0 ? slots_[slot].get() : slot == fault_slot ? report_.get() : partials.get();
        const auto buffer_of = step.spec.buffers[buffers_.size()].written ? buffer_to_write : buffer_to_read;
        // A kernel that does not split never touches its partials, so any buffer will do for them.
        buffers_.push_back(memory != nullptr ? buffer_of(*memory) : buffers_.front());
    }
    const bool shares =
        std::ranges::any_of(step.slots, [&](int slot) { return slot >= 0 && slots_[slot]->is_shared(); });
    for (const plan_launch& each : step.launches) {
        bind_constants(step, each);
        if (step.spec.spilled) {
            const auto spill = constant_buffer(target, arguments_);
            buffers_.push_back(spill->buffer);
            kernel.launch(target, buffers_, {}, each.groups);
            buffers_.pop_back();
        } else {
            launch_step(target, step, kernel, buffers_, arguments_, each.groups, shares);
        }
    }
}

void plan_runner::run_on_host(const plan_step& step, const host::step_program& code) {
    if (!shares_report_) host_report_ = {};
    // Only a host that is forced to meets memory that the device alone has. It works on a copy.
    std::map<int, std::vector<std::byte>> copies;
    addresses_.clear();
    for (const int slot : step.slots) {
        const storage* const memory = slot >= 0 ? slots_[slot].get() : nullptr;
        if (memory == nullptr || memory->owner == nullptr || is_on_host(*memory)) {
            addresses_.push_back(memory != nullptr ? memory->host : reinterpret_cast<std::byte*>(host_report_.data()));
            continue;
        }
        const auto [copy, is_new] = copies.try_emplace(slot, memory->bytes);
        if (is_new) memory->owner->read(*memory, 0, copy->second);
        addresses_.push_back(copy->second.data());
    }
    for (const plan_launch& each : step.launches) {
        bind_constants(step, each);
        code.run(machine_, addresses_.data(), arguments_.data(), each.groups);
        if (code.needs_one_launch()) break;
    }
    for (std::size_t i = 0; i < step.slots.size(); ++i) {
        if (step.slots[i] < 0 || !step.spec.buffers[i].written) continue;
        const storage& memory = *slots_[step.slots[i]];
        note_host_write(memory);
        if (!stays_from_host_) memory.is_from_host = false;
        if (const auto copy = copies.extract(step.slots[i])) memory.owner->write(memory, 0, copy.mapped());
    }
    if (!(shares_report_ && reported_)) reported_ = index_checks::of_fault(host_report_);
}

void plan_runner::run_step(const cached_plan& ready, std::size_t position, queue& target) {
    const plan_step& step = ready.planned.steps[position];
    for (const plan_output& output : step.outputs) {
        if (!slots_[output.slot]) slots_[output.slot] = memory_for(output, target);
    }
    on_host_ ? run_on_host(step, (*ready.programs)[position]) : launch(step, *ready.kernels[position], target);
    index_checks::pointer checks = step.spec.fault_buffer >= 0 ? reported_ : nullptr;
    for (const int slot : step.slots) {
        if (slot >= 0 && slots_[slot]->checks) checks = index_checks::join(slots_[slot]->checks, checks);
    }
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
