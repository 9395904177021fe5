#include "lib/exec/launch_tape.hpp"

#include <lazy_array/error.hpp>

#include "lib/core/interruption.hpp"
#include "lib/graph/build.hpp"
#include "lib/runtime/counters.hpp"
#include "lib/runtime/residence.hpp"

namespace lazy::detail {
namespace {

/// The host cannot work in memory that queued kernels use. A tape is never interrupted between two of its stores.
void await_device(const wired_plan& wired, const memory_list& memory) {
    for (const wired_plan::slot& slot : wired.slots) {
        if (slot.buffer < 0) continue;
        const storage& used = *memory[slot.buffer];
        if (used.owner == nullptr || (is_on_host(used) && !is_in_use_by_device(used))) continue;
        const interruption_scope whole = uninterrupted();
        used.owner->finish();
    }
}

}  // namespace

bool launch_tape::replay(engine_turn& turn, memory_list& memory, std::span<const scalar> numbers, node_list& results) {
    static auto* const runner = new plan_runner;
    // Each waits here until just before a plan asks the pool for it.
    memory_list scratch;
    try {
        for (const allocation& each : allocations)
            memory.push_back(target->pool().allocate_at_once(each.bytes, each.on_host));
        for (std::size_t i = stages.size(); i-- > 0;) {
            for (const std::int64_t bytes : stages[i].scratch_bytes)
                scratch.push_back(target->pool().allocate_at_once(bytes));
        }
    } catch (const out_of_memory&) {
        return false;
    }
    small_vector<index_checks::pointer, 1> crowded;
    for (stage& each : stages) {
        for (const number_use& use : each.numbers) each.wired.bits[use.node] = bits_of(numbers[use.number], use.type);
        scratch.resize(scratch.size() - each.scratch_bytes.size());
        if (each.wired.on_host) await_device(each.wired, memory);
        if (index_checks::pointer checks = runner->run(each.wired, memory, *target)) crowded.push_back(checks);
        if (each.wired.on_host) ++counters.host_evaluations;
    }
    for (const output& each : outputs)
        results.push_back(make_stored(memory[each.buffer], each.type, each.extents, each.layout));
    for (const index_checks::pointer& checks : crowded) turn.unlocked([&] { checks->wait(); });
    return true;
}

}  // namespace lazy::detail
