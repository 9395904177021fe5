#include "lib/exec/tape_recorder.hpp"

#include <algorithm>
#include <climits>
#include <numeric>

#include "lib/exec/transfer.hpp"
#include "lib/graph/update.hpp"

namespace lazy::detail {
namespace {

thread_local constinit tape_recorder* running_recorder = nullptr;

std::vector<std::int64_t> scratch_bytes_of(const plan& planned) {
    std::vector<std::int64_t> sizes;
    for (const plan_step& step : planned.steps) {
        if (step.partial_bytes > 0 && std::ranges::count(sizes, step.partial_bytes) == 0)
            sizes.push_back(step.partial_bytes);
        if (step.spec.fault_buffer >= 0) sizes.push_back(sizeof(index_checks::fault));
    }
    return sizes;
}

}  // namespace

tape_recorder::tape_recorder(queue& target, std::span<const given_buffer> given, const symbol_table& numbers)
    : outer_(running_recorder), numbers_(numbers), given_(given.size()) {
    tape_.target = &target;
    for (const given_buffer& each : given) {
        const std::shared_ptr<storage> memory = each.memory.lock();
        known_.emplace(each.memory, static_cast<int>(tenancies_.size()));
        tenancies_.push_back({.bytes = memory->bytes, .is_spent = each.is_spent});
        is_spoiled_ = is_spoiled_ || (memory->bytes > 0 && memory->owner != &target);
    }
    running_recorder = this;
}

tape_recorder::~tape_recorder() { running_recorder = outer_; }

tape_recorder* tape_recorder::active() noexcept { return running_recorder; }

void tape_recorder::spoil() noexcept {
    if (running_recorder != nullptr) running_recorder->is_spoiled_ = true;
}

int tape_recorder::find(const std::shared_ptr<storage>& memory) {
    const auto found = known_.find(memory);
    is_spoiled_ = is_spoiled_ || found == known_.end();
    return found != known_.end() ? found->second : -1;
}

void tape_recorder::note_plan(const cached_plan& ready, const walk& nodes, queue& target, bool on_host) {
    is_spoiled_ = is_spoiled_ || &target != tape_.target;
    if (is_spoiled_) return;
    launch_tape::stage& stage = tape_.stages.emplace_back();
    wired_plan& wired = stage.wired;
    wired.ready = ready;
    wired.ready.graph = {};
    wired.on_host = on_host;
    wired.stays_from_host = on_host && is_small_and_from_host(ready, nodes);
    wired.inputs = nodes.buffers().size();
    for (const walk::buffer_entry& buffer : nodes.buffers()) wired.slots.push_back({find(*buffer.memory)});
    wired.slots.resize(ready.planned.slots);
    for (const walk::entry& entry : nodes.entries()) {
        const node& each = *entry.target;
        if (const auto number = each.is_stored() ? std::nullopt : numbers_.position_of(each.source))
            stage.numbers.push_back({wired.bits.size(), *number, each.type.id()});
        wired.bits.push_back(each.bits);
    }
    if (ready.planned.update) wired.write = write_of(nodes);
    if (!on_host) stage.scratch_bytes = scratch_bytes_of(ready.planned);
    const auto checks = [](const plan_step& step) { return step.spec.fault_buffer >= 0; };
    if (!ready.planned.update || wired.write.passes_faults)
        leaves_doubts_ = leaves_doubts_ || std::ranges::any_of(ready.planned.steps, checks);
}

void tape_recorder::note_output(int slot, const std::shared_ptr<storage>& memory) {
    if (is_spoiled_) return;
    wired_plan& wired = tape_.stages.back().wired;
    const auto [known, is_new] = known_.emplace(memory, static_cast<int>(tenancies_.size()));
    if (is_new) tenancies_.push_back({memory->bytes, wired.on_host});
    wired.slots[slot] = {known->second, is_new};
}

void tape_recorder::measure_tenancies() {
    int time = 0;
    for (const launch_tape::stage& stage : tape_.stages) {
        const wired_plan& wired = stage.wired;
        for (const wired_plan::slot& input : std::span(wired.slots).first(wired.inputs))
            tenancies_[input.buffer].last = time;
        for (const plan_step& step : wired.ready.planned.steps) {
            for (std::size_t i = 0; i < step.slots.size(); ++i) {
                if (step.slots[i] < 0) continue;
                tenancy& used = tenancies_[wired.slots[step.slots[i]].buffer];
                used.last = time;
                // Something outside the call has let go of an argument, as it may not next time.
                is_spoiled_ = is_spoiled_ || (step.spec.buffers[i].written && !used.is_spent);
            }
            for (const plan_output& output : step.outputs) {
                const auto [buffer, is_new] = wired.slots[output.slot];
                tenancies_[buffer].last = time;
                if (is_new && tenancies_[buffer].first < 0) tenancies_[buffer].first = time;
            }
            ++time;
        }
    }
    for (const launch_tape::output& each : tape_.outputs) tenancies_[each.buffer].last = INT_MAX;
}

std::vector<int> tape_recorder::assign_buffers() {
    // The host takes a used buffer only where that makes it neither wait for a kernel nor fetch from a device.
    const auto is_on_host = [](const launch_tape::stage& each) { return each.wired.on_host; };
    const bool host_reuses = tape_.target->device().shares_memory && std::ranges::all_of(tape_.stages, is_on_host);
    std::vector<tenancy> latest(tenancies_.begin(), tenancies_.begin() + static_cast<std::ptrdiff_t>(given_));
    std::vector<int> buffers(given_);
    std::iota(buffers.begin(), buffers.end(), 0);
    for (const tenancy& next : std::span(tenancies_).subspan(given_)) {
        const auto is_free = [&](const tenancy& each) {
            return each.is_spent && each.bytes == next.bytes && each.last < next.first &&
                   (!next.on_host || host_reuses);
        };
        const auto found = std::ranges::find_if(latest, is_free);
        buffers.push_back(static_cast<int>(found - latest.begin()));
        if (found != latest.end()) {
            *found = next;
        } else {
            latest.push_back(next);
            tape_.allocations.push_back({next.bytes, next.on_host});
        }
    }
    return buffers;
}

std::optional<launch_tape> tape_recorder::finish(const node_list& outputs) {
    for (const node_ref& each : outputs)
        tape_.outputs.push_back({find(each->memory), each->type, each->extents, as_stored(*each)});
    if (!is_spoiled_) measure_tenancies();
    if (std::exchange(is_spoiled_, true)) return std::nullopt;
    const std::vector<int> buffers = assign_buffers();
    for (launch_tape::stage& stage : tape_.stages) {
        for (wired_plan::slot& slot : stage.wired.slots) slot.buffer = slot.buffer >= 0 ? buffers[slot.buffer] : -1;
    }
    for (launch_tape::output& each : tape_.outputs) each.buffer = buffers[each.buffer];
    return std::move(tape_);
}

}  // namespace lazy::detail
