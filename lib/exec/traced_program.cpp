#include "lib/exec/traced_program.hpp"

#include <algorithm>

#include <lazy_array/error.hpp>

#include "lib/core/log.hpp"
#include "lib/core/settings.hpp"
#include "lib/exec/evaluate.hpp"
#include "lib/exec/pending_writes.hpp"
#include "lib/exec/queues.hpp"
#include "lib/exec/rolling.hpp"
#include "lib/exec/tape_recorder.hpp"
#include "lib/exec/transfer.hpp"
#include "lib/graph/axes.hpp"
#include "lib/graph/pending.hpp"
#include "lib/prewarm/recording.hpp"
#include "lib/prewarm/rehearsal.hpp"
#include "lib/runtime/foreign.hpp"
#include "lib/runtime/residence.hpp"

namespace lazy::detail {
namespace {

/// A loop meets a few circumstances: its first round, an idle device and a busy one.
constexpr std::size_t most_tapes = 8;

/// An argument that a call has given up, without a hold on its memory.
struct given_up {
    std::size_t position;
    const storage* memory;
    dtype type;
    shape extents;
    stored_layout layout;
};

void do_in_order(std::vector<deferred_work> work, const node_list& outputs) {
    for (deferred_work& each : work) {
        if (!each.is_write) {
            evaluate(addresses_of(each.roots), each.policy);
        } else if (!each.roots[0]->is_stored()) {
            queue_write(*each.roots[0]);
        }
        each.roots.clear();
        // The evaluation below meets the failure again.
        if (!run_overdue_writes()) break;
    }
    work.clear();
    evaluate(addresses_of(outputs));
}

/// Memory is overwritten only once nothing reads it, so an argument that the pending outputs still read is as it was.
bool try_to_take_back(std::span<const given_up> old, const node_list& outputs, std::span<node_ref> arguments) {
    node_list found;
    engine_turn turn;
    const auto entries = turn.walk_from(addresses_of(outputs), keep_held::none).entries();
    for (const given_up& each : old) {
        const auto reader = std::ranges::find_if(entries, [&](const walk::entry& entry) {
            const node& read = *entry.target;
            return read.is_stored() && graph_pattern::is_argument(read) && read.memory.get() == each.memory;
        });
        if (reader == entries.end()) return false;
        found.push_back(make_stored(reader->target->memory, each.type, each.extents, each.layout));
    }
    for (std::size_t i = 0; i < old.size(); ++i) arguments[old[i].position] = std::move(found[i]);
    return true;
}

}  // namespace

traced_program::traced_program(graph_pattern pattern, std::vector<bool> is_replaced, const symbol_table& numbers)
    : pattern_(std::move(pattern)),
      is_replaced_(std::move(is_replaced)),
      numbers_(numbers),
      may_have_tapes_(!pattern_.has_primitives()) {}

void traced_program::run(std::span<node_ref> arguments, std::span<const scalar> numbers, node_list& outputs) {
    std::optional<structural_key> missed;
    const bool is_ordinary = !log_enabled() && !rehearsal::is_running();
    if (may_have_tapes_ && is_ordinary && try_to_replay(arguments, numbers, outputs, missed)) return;
    missed ? rebuild_and_record(arguments, numbers, outputs, std::move(*missed)) : rebuild(arguments, numbers, outputs);
}

queue& traced_program::target_for(std::span<const node_ref> arguments) const {
    for (const std::span<const node_ref> arrays : {arguments, pattern_.captured()}) {
        for (const node_ref& each : arrays) {
            if (each->memory->owner != nullptr) return choose_queue({&each->memory->owner, 1});
        }
    }
    return current_queue();
}

bool traced_program::is_spent(std::span<const node_ref> arguments, std::size_t position) const {
    const node& given = *arguments[position];
    return is_replaced_[position] && given.references.load(std::memory_order_acquire) == 1 &&
           given.memory.use_count() == 1 && given.memory->capacity > 0 && !given.memory->is_shared();
}

void traced_program::describe(std::span<const node_ref> arguments, queue& target) {
    const device_traits traits = target.device().traits();
    key_.clear();
    key_.add_address(&target);
    // Small work behind a busy device may be launched, where an idle one would have left it to the host.
    const bool may_wait = host_setting() == host_use::automatic && target.is_busy();
    key_.add(std::uint64_t{recording_number()} << 32 | traits.group_size << 6 | static_cast<int>(host_setting()) << 4 |
             int{is_strict_with_host()} << 3 | int{is_strict()} << 2 | int{traits.gpu_schedule} << 1 | int{may_wait});
    const auto placement = [](const storage& memory) { return memory.is_from_host * 2 + is_on_host(memory); };
    for (const node_ref& each : pattern_.captured()) key_.add(placement(*each->memory));
    for (std::size_t i = 0; i < arguments.size(); ++i) {
        const storage& memory = *arguments[i]->memory;
        const auto first_in = [&](std::span<const node_ref> arrays) {
            const auto memory_of = [](const node_ref& each) { return each->memory.get(); };
            return std::ranges::find(arrays, &memory, memory_of) - arrays.begin();
        };
        key_.add_address(memory.owner);
        key_.add(arguments[i]->numbers[0], memory.bytes, placement(memory) * 2 + is_spent(arguments, i),
                 first_in(pattern_.captured()) << 32 | first_in(arguments));
    }
}

bool traced_program::try_to_replay(std::span<node_ref> arguments, std::span<const scalar> numbers, node_list& outputs,
                                   std::optional<structural_key>& missed) {
    queue& target = target_for(arguments);
    if (target.is_behind()) target.catch_up();
    if (has_rolls_to_fetch()) fetch_rolls();
    // These outlast the lock, since the last owner of borrowed memory waits for the device.
    memory_list memory;
    std::shared_ptr<launch_tape> tape;
    for (const node_ref& each : arguments) {
        if (is_mirrored(*each->memory)) refresh_mirror(*each->memory);
    }
    engine_turn turn;
    describe(arguments, target);
    const auto found = std::ranges::find(tapes_, key_, &known_tape::circumstances);
    if (found == tapes_.end()) return missed = key_, false;
    tape = found->tape;
    memory.push_back(no_memory());
    for (const node_ref& each : pattern_.captured()) memory.push_back(each->memory);
    for (const node_ref& each : arguments) memory.push_back(each->memory);
    return tape->replay(turn, memory, numbers, outputs);
}

void traced_program::rebuild_and_record(std::span<node_ref> arguments, std::span<const scalar> numbers,
                                        node_list& outputs, structural_key circumstances) {
    queue& target = target_for(arguments);
    std::vector<tape_recorder::given_buffer> given{{no_memory(), false}};
    {
        // Other threads let go of arrays at any time, so the key and the recorder share one reading.
        const engine_turn turn;
        for (const node_ref& each : pattern_.captured()) given.push_back({each->memory, false});
        for (std::size_t i = 0; i < arguments.size(); ++i)
            given.push_back({arguments[i]->memory, is_spent(arguments, i)});
        describe(arguments, target);
        if (key_ != circumstances) given.clear();
    }
    if (given.empty()) return rebuild(arguments, numbers, outputs);
    tape_recorder recorder(target, given, numbers_);
    rebuild(arguments, numbers, outputs);
    if (recorder.leaves_doubts() && pattern_.has_writes()) may_have_tapes_ = false;
    if (!may_have_tapes_ || !std::ranges::all_of(outputs, &node::is_stored)) return;
    std::optional<launch_tape> tape = recorder.finish(outputs);
    if (!tape) return;
    const engine_turn turn;
    if (tapes_.size() == most_tapes) tapes_.pop_back();
    tapes_.insert(tapes_.begin(), {std::move(circumstances), std::make_shared<launch_tape>(std::move(*tape))});
}

void traced_program::rebuild(std::span<node_ref> arguments, std::span<const scalar> numbers, node_list& outputs) const {
    graph_pattern::instance made = pattern_.instantiate(arguments, numbers);
    small_vector<given_up, 2> old;
    for (std::size_t i = 0; i < arguments.size(); ++i) {
        if (!is_replaced_[i] || !pattern_.reads(i)) continue;
        const node_ref given = std::exchange(arguments[i], {});
        old.push_back({i, given->memory.get(), given->type, given->extents, as_stored(*given)});
    }
    outputs = std::move(made.outputs);
    const auto is_undone = [&] {
        if (!try_to_take_back(old, outputs, arguments)) return false;
        outputs.clear();
        return true;
    };
    try {
        do_in_order(std::move(made.work), outputs);
    } catch (const error&) {
        if (is_undone()) throw;
    } catch (...) {
        is_undone();
        throw;
    }
}

}  // namespace lazy::detail
