#include "lib/exec/pending_writes.hpp"

#include <algorithm>
#include <exception>

#include <lazy_array/error.hpp>

#include "lib/exec/engine.hpp"
#include "lib/exec/evaluate.hpp"
#include "lib/exec/index_checks.hpp"
#include "lib/exec/old_readers.hpp"
#include "lib/exec/sibling_reductions.hpp"
#include "lib/graph/axes.hpp"
#include "lib/graph/notes.hpp"
#include "lib/graph/pending.hpp"
#include "lib/graph/primitive.hpp"
#include "lib/graph/update.hpp"
#include "lib/prewarm/recording.hpp"

namespace lazy::detail {
namespace {

/// Fewer are checked in less time than it takes to look for them.
constexpr std::int64_t least_kept_positions = 1024;

bool may_fault(const walk& nodes) {
    return std::ranges::any_of(nodes.entries(), [](const walk::entry& entry) {
        const node& each = *entry.target;
        return each.is_stored() ? each.memory->is_unverified.load()
                                : each.kind() == node_kind::gather && as_gather(each).is_checked;
    });
}

bool is_folding_scatter(const node& write) {
    return std::holds_alternative<scatter_add_attributes>(write.call->job_on(write.inputs).attributes);
}

/// Positions are kept once they are checked. The next scatter through the same indices then has no verdict to wait
/// for, and finds their order in a note on the same memory.
void store_checked_positions(const node_ref& positions) {
    if (positions->extents[0] < least_kept_positions) return void(evaluate(positions));
    const note_place note("checked", {positions}, {recording_number()});
    if (const node_list kept = note.arrays(); !kept.empty()) {
        const std::lock_guard lock(graph_mutex());
        if (!positions->is_stored()) become_stored(*positions, kept[0]->memory, kept[0]->numbers);
        return;
    }
    evaluate(positions);
    note.keep({}, {positions});
}

/// Takes one write through the steps before its launch, each of which lets go of the lock.
class write_run {
public:
    explicit write_run(node& write) : write_(write) {}

    queue* run() && {
        queue* used = nullptr;
        // Its own thread may have made a patch of it meanwhile.
        while (is_write(write_)) {
            if (write_.open != 0) throw type_error("a value inside a traced operator cannot be evaluated");
            const std::array roots{&write_};
            const walk& nodes = turn_.walk_from(roots, keep_held::when_repeated);
            if (run_what_is_below(nodes) || store_operands(nodes) || await_verdicts(nodes) || move_readers(nodes))
                continue;
            if (write_.kind() == node_kind::primitive) {
                turn_.run_first_primitive();
            } else {
                used = turn_.try_to_run().value_or(nullptr);
            }
        }
        return used;
    }

private:
    std::span<const node_ref> old_versions() const { return std::span(write_.inputs).first(old_version_count(write_)); }
    bool passes_faults() const { return write_.kind() == node_kind::update && as_update(write_).passes_faults; }

    bool run_what_is_below(const walk& nodes) {
        if (node* const earlier = nodes.first_write(); earlier != &write_) {
            turn_.unlocked([held = node_ref(earlier)] { write_run(*held).run(); });
            return true;
        }
        if (nodes.first_deferred() == nullptr || nodes.first_deferred() == &write_) return false;
        turn_.run_first_primitive();
        return true;
    }

    /// A pending old version is computed by the write's own plan, unless that can fail: in the same pass if that makes
    /// the whole array anyway. A constant would otherwise be filled on the host, for the device to fetch.
    bool is_fused(const walk& nodes) const {
        return write_.kind() == node_kind::update &&
               (write_.inputs[0]->kind() == node_kind::constant ||
                can_swap(as_update(write_), write_.type, write_.extents)) &&
               !may_fault(nodes);
    }

    bool store_operands(const walk& nodes) {
        node_list wanted = reductions_with_siblings(nodes);
        const bool has_siblings = !wanted.empty();
        for (const walk::entry& entry : nodes.entries()) {
            if (entry.is_root && entry.target != &write_ && !has_siblings) wanted.push_back(node_ref(entry.target));
        }
        for (const node_ref& old : old_versions()) {
            if (!old->is_stored() && !is_fused(nodes)) wanted.push_back(old);
        }
        // A primitive has no gate for its stores, so its indices are checked beforehand.
        if (write_.kind() == node_kind::primitive && wanted.empty()) {
            for (const node_ref& each : std::span(write_.inputs).subspan(old_versions().size())) {
                if (each->may_fault && !each->is_stored() && each->open == 0) wanted.push_back(each);
            }
            if (!wanted.empty() && wanted[0] == write_.inputs[old_versions().size()] && is_folding_scatter(write_)) {
                turn_.unlocked([held = std::move(wanted)] { store_checked_positions(held[0]); });
                return true;
            }
        }
        if (wanted.empty()) return false;
        turn_.unlocked([held = std::move(wanted)] { evaluate(addresses_of(held)); });
        return true;
    }

    /// The checks of earlier launches that the operands depend on, and the old versions do not.
    index_checks::pointer doubts_about_operands(const walk& nodes) const {
        index_checks::pointer doubts;
        for (const walk::buffer_entry& buffer : nodes.buffers()) {
            if ((*buffer.memory)->is_unverified) doubts = index_checks::join(doubts, (*buffer.memory)->checks);
        }
        if (!doubts || passes_faults()) return nullptr;
        for (const node_ref& old : old_versions()) doubts = index_checks::doubts_beyond(doubts, old->memory->checks);
        return doubts;
    }

    /// If an operand has used a bad index, the next version is the old one, and raises the error once.
    bool await_verdicts(const walk& nodes) {
        const index_checks::pointer doubts = doubts_about_operands(nodes);
        if (!doubts) return false;
        if (!doubts->is_known_to_fail()) {
            turn_.unlocked([&] { doubts->wait(); });
            return true;
        }
        const node& old = *write_.inputs[replaced_input(write_)];
        index_checks::attach(*old.memory, index_checks::join(old.memory->checks, index_checks::as_notices(doubts)));
        become_stored(write_, old.memory, old.numbers);
        return true;
    }

    bool move_readers(const walk& nodes) {
        if (std::exchange(has_moved_readers_, true)) return false;
        const auto is_observed = [&](const node_ref& old) {
            return old->is_stored() && !nodes.is_spent(nodes.entries()[old->walk_position].buffer);
        };
        if (std::ranges::none_of(old_versions(), is_observed)) return false;
        turn_.unlocked([&] { move_readers_away(write_); });
        return true;
    }

    node& write_;
    engine_turn turn_;
    bool has_moved_readers_ = false;
};

std::exception_ptr run_or_set_aside(node& write) {
    try {
        if (write.is_version) {
            const node_list versions = take_queued_versions(write);
            evaluate_alone(addresses_of(versions));
        } else {
            write_run(write).run();
        }
        return nullptr;
    } catch (const error&) {
        unlist(write);
        return std::current_exception();
    }
}

/// Inside an evaluation, the queue's writes may be waiting for that very one.
std::exception_ptr run_all_but(std::size_t allowed) {
    std::exception_ptr failure;
    if (engine_turn::depth() > 0) return failure;
    while (const node_ref next = first_queued_write(allowed)) {
        const std::exception_ptr own = run_or_set_aside(*next);
        if (!failure) failure = own;
    }
    return failure;
}

}  // namespace

queue* run_write(node& write, bool in_order) {
    while (in_order) {
        const node_ref next = first_queued_write(write);
        if (!next || next.get() == &write) break;
        run_or_set_aside(*next);
    }
    return write_run(write).run();
}

void run_queued_writes() {
    queue_versions();
    if (const std::exception_ptr failure = run_all_but(0)) std::rethrow_exception(failure);
}

void try_queued_writes() {
    queue_versions();
    run_all_but(0);
}

void try_writes_in_place() { run_all_but(0); }

bool run_overdue_writes() { return !run_all_but(most_queued_writes); }

}  // namespace lazy::detail
