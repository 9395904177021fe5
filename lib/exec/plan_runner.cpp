#include "lib/exec/plan_runner.hpp"

#include <algorithm>
#include <cstring>
#include <map>

#include "lib/core/host_tuning.hpp"
#include "lib/exec/rolling.hpp"
#include "lib/exec/tape_recorder.hpp"
#include "lib/graph/update.hpp"
#include "lib/runtime/foreign.hpp"
#include "lib/runtime/residence.hpp"
#include "lib/runtime/timed.hpp"
#include "lib/runtime/timed_command.hpp"

namespace lazy::detail {

namespace {

/// A rough measure of what a plan takes: bytes times operations.
double work_in(const plan& planned) {
    double work = 0;
    for (const plan_step& step : planned.steps)
        work +=
            static_cast<double>(step.extents.elements()) * static_cast<double>(sizeof(float) * step.spec.values.size());
    return work;
}

}  // namespace

planned_write write_of(const walk& nodes) {
    const node& update = *nodes.entries().back().target;
    const node& old = *update.inputs[0];
    return {old.is_stored() ? nodes.entries()[old.walk_position].buffer : -1, as_update(update).passes_faults};
}

template <class Work>
index_checks::pointer plan_runner::tidily(const Work& work) {
    const auto finish = [&] {
        slots_.clear();
        outputs_.clear();
        wired_ = nullptr;
        report_ = nullptr;
        reported_ = nullptr;
        notes_ = nullptr;
        return std::exchange(crowded_, nullptr);
    };
    try {
        work();
    } catch (...) {
        finish();
        throw;
    }
    return finish();
}

index_checks::pointer plan_runner::run(const cached_plan& ready, const walk& nodes, queue& target, bool on_host) {
    return tidily([&] {
        if (is_profiling()) notes_ = note_run(ready, &nodes);
        if (tape_recorder* const recorder = tape_recorder::active()) recorder->note_plan(ready, nodes, target, on_host);
        gather_inputs(ready.planned, nodes);
        on_host_ = on_host;
        stays_from_host_ = on_host && is_small_and_from_host(ready, nodes);
        if (!ready.planned.update) return run_steps(ready, {}, target);
        // The update is stored only after its last kernel. Any before that one can run twice without harm.
        const planned_update& planned = *ready.planned.update;
        node& update = *nodes.entries().back().target;
        number_list layout = keeps_memory(planned.how) ? update.inputs[0]->numbers
                                                       : dense_layout(update.extents, update.type.itemsize());
        run_steps(ready, write_of(nodes), target);
        become_stored(update, slots_[planned.slot], std::move(layout));
    });
}

index_checks::pointer plan_runner::run(const wired_plan& wired, const memory_list& memory, queue& target) {
    return tidily([&] {
        if (is_profiling()) notes_ = note_run(wired.ready, nullptr);
        for (std::size_t i = 0; i < wired.inputs; ++i) slots_.push_back(memory[wired.slots[i].buffer]);
        slots_.resize(wired.slots.size());
        bits_ = wired.bits.data();
        wired_ = &wired;
        wired_memory_ = &memory;
        on_host_ = wired.on_host;
        stays_from_host_ = wired.stays_from_host;
        run_steps(wired.ready, wired.write, target);
    });
}

void plan_runner::run_steps(const cached_plan& ready, const planned_write& write, queue& target) {
    const plan& planned = ready.planned;
    host_report_ = {};
    shares_report_ = planned.update.has_value();
    const index_checks::pointer old_checks = write.old_slot >= 0 ? slots_[write.old_slot]->checks : nullptr;
    if (!on_host_) target.add_work(work_in(planned));
    for (std::size_t i = 0; i < planned.steps.size(); ++i) run_step(ready, i, target);
    if (!planned.update || write.passes_faults) return;
    storage& memory = *slots_[planned.update->slot];
    if (old_checks || memory.checks)
        index_checks::attach(memory, index_checks::join(old_checks, index_checks::as_notices(memory.checks)));
}

// Storing a node frees those below it, so all that later steps need of them is taken first.
void plan_runner::gather_inputs(const plan& planned, const walk& nodes) {
    const auto entries = nodes.entries();
    for (const walk::buffer_entry& buffer : nodes.buffers()) slots_.push_back(*buffer.memory);
    slots_.resize(planned.slots);
    gathered_bits_.resize(entries.size());
    bits_ = gathered_bits_.data();
    for (std::size_t i = 0; i < entries.size(); ++i) {
        gathered_bits_[i] = entries[i].target->bits;
        if (entries[i].target->source != 0) pin(entries[i].target->source);
        entries[i].target->computed_through = true;
    }
    for (auto step = planned.steps.rbegin(); step != planned.steps.rend(); ++step) {
        for (auto output = step->outputs.rbegin(); output != step->outputs.rend(); ++output) {
            for (const int position : output->nodes) outputs_.emplace_back(entries[position].target);
        }
    }
}

std::shared_ptr<storage> plan_runner::memory_for(const plan_output& output, queue& target) {
    if (wired_ != nullptr) {
        const auto [buffer, is_new] = wired_->slots[output.slot];
        const std::shared_ptr<storage>& memory = (*wired_memory_)[buffer];
        if (is_new && memory->checks) index_checks::attach(*memory, nullptr);
        if (is_new) memory->is_from_host.store(on_host_ && output.bytes <= host_tuning.small_bytes);
        return memory;
    }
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
        if (slots_[output.slot]) continue;
        slots_[output.slot] = memory_for(output, target);
        if (tape_recorder* const recorder = wired_ == nullptr ? tape_recorder::active() : nullptr)
            recorder->note_output(output.slot, slots_[output.slot]);
    }
    if (const step_note* const note = notes_ ? &(*notes_)[position] : nullptr; on_host_) {
        std::optional<timed> running;
        if (note != nullptr) running.emplace(activity::host, note->name, note->work);
        run_on_host(step, (*ready.programs)[position]);
    } else {
        std::optional<noted_launches> noted;
        if (note != nullptr) noted.emplace(note->work);
        launch(step, *ready.kernels[position], target);
    }
    index_checks::pointer checks = step.spec.fault_buffer >= 0 ? reported_ : nullptr;
    for (const int slot : step.slots) {
        if (slot >= 0 && slots_[slot]->checks) checks = index_checks::join(slots_[slot]->checks, checks);
    }
    if (checks && checks->is_crowded()) crowded_ = checks;
    for (std::size_t i = 0; checks && i < step.slots.size(); ++i) {
        if (step.slots[i] >= 0 && step.spec.buffers[i].written) index_checks::attach(*slots_[step.slots[i]], checks);
    }
    for (const plan_output& output : step.outputs) {
        for (std::size_t i = 0; wired_ == nullptr && i < output.nodes.size(); ++i) {
            node& stored = *outputs_.back();
            become_stored(stored, slots_[output.slot], dense_layout(stored.extents, stored.type.itemsize()));
            outputs_.pop_back();
        }
    }
    for (const int slot : step.finished) slots_[slot].reset();
}

}  // namespace lazy::detail
