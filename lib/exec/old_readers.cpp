#include "lib/exec/old_readers.hpp"

#include <algorithm>
#include <map>

#include <lazy_array/error.hpp>

#include "lib/exec/engine.hpp"
#include "lib/exec/evaluate.hpp"
#include "lib/graph/build.hpp"
#include "lib/graph/parts.hpp"
#include "lib/graph/update.hpp"
#include "lib/runtime/foreign.hpp"

namespace lazy::detail {
namespace {

/// Copying so much takes about as long as a launch. So few readers are always copied out, which frees the array.
constexpr std::int64_t bytes_worth_a_launch = 64 << 10;
constexpr std::int64_t few_readers = 4;

/// An old version, to which the caller has one reference, and the write to it if that is a node.
struct overwritten {
    node& old;
    node* write;

    const walk& walk_with(engine_turn& turn, std::vector<node*> roots = {}) const {
        if (write != nullptr) roots.push_back(write);
        return turn.walk_from(roots, keep_held::none, &old);
    }
    /// Another thread may have run the write.
    bool is_done() const { return write != nullptr && write->is_stored(); }
    bool is_spent(const walk& nodes) const { return nodes.is_spent(nodes.entries()[old.walk_position].buffer); }
};

/// The small results that alone keep the memory from being spent, if copying them out is the cheaper way.
std::vector<node_ref> small_readers_in_the_way(const overwritten& target) {
    std::vector<node_ref> readers;
    engine_turn turn;
    if (target.is_done()) return {};
    const walk& own = target.walk_with(turn);
    readers = small_results_of(*target.old.memory);
    std::erase_if(readers, [&](const node_ref& each) { return own.uses_up(*each); });
    std::vector<node*> roots;
    std::int64_t bytes = 0;
    for (const node_ref& each : readers) bytes += roots.emplace_back(each.get())->bytes();
    const std::int64_t whole = target.old.bytes();
    if (readers.empty() || bytes > whole / 2 ||
        std::ssize(readers) > std::max(few_readers, whole / bytes_worth_a_launch))
        return {};
    const walk& all = target.walk_with(turn, std::move(roots));
    // A reader of a later write cannot run before this one.
    const bool waits = std::ranges::any_of(all.entries(), [&](const walk::entry& entry) {
        return is_write(*entry.target) && (entry.target != target.write || entry.uses > 0);
    });
    if (waits || !target.is_spent(all)) return {};
    return readers;
}

std::vector<shared_read> reads_in_the_way(const overwritten& target) {
    std::vector<shared_read> reads;
    engine_turn turn;
    if (target.is_done()) return {};
    const walk& own = target.walk_with(turn);
    reads = shared_reads_of(*target.old.memory);
    std::erase_if(reads, [&](const shared_read& each) {
        const node& reader = *each.reader;
        return own.uses_up(reader) || is_write(reader) ||
               (reader.kind() == node_kind::pointer && as_pointer(reader).is_written);
    });
    return reads;
}

void move_off_shared_memory(const overwritten& target) {
    const storage& memory = *target.old.memory;
    std::map<const node*, node_ref> copies;
    for (const shared_read& each : reads_in_the_way(target)) {
        const node& reader = *each.reader;
        const bool is_smaller = reader.open == 0 && reader.kind() != node_kind::masked &&
                                reader.kind() != node_kind::pointer && reader.bytes() < each.input->bytes();
        if (reader.is_stored() || (is_smaller && try_to_copy_out(each.reader))) continue;
        node_ref& copy = copies[each.input.get()];
        if (!copy) copy = make_copy(each.input);
        evaluate(copy, keep_held::none);
        const std::lock_guard lock(graph_mutex());
        redirect(each, copy);
    }
    if (memory.is_borrowed) begin_write_to_borrowed(memory);
}

void move_readers_of(const overwritten& target) {
    if (target.old.memory->is_read_only) return;
    if (target.old.memory->is_external) return move_off_shared_memory(target);
    for (const node_ref& each : small_readers_in_the_way(target)) {
        if (!try_to_copy_out(each)) return;
    }
}

/// Null past the last one, or if another thread has run the write.
node_ref old_version_of(const node& write, std::size_t position) {
    const std::lock_guard lock(graph_mutex());
    return write.is_stored() || position == old_version_count(write) ? node_ref() : write.inputs[position];
}

}  // namespace

void move_readers_away(node& write) {
    for (std::size_t i = 0; const node_ref old = old_version_of(write, i); ++i) {
        if (old->is_stored()) move_readers_of({*old, &write});
    }
}

bool claim_memory(node& stored) {
    const overwritten target{stored, nullptr};
    const auto is_free = [&] {
        engine_turn turn;
        return target.is_spent(target.walk_with(turn));
    };
    if (is_free()) return true;
    refresh_mirror(*stored.memory);
    move_readers_of(target);
    return stored.memory->is_external || is_free();
}

bool try_to_copy_out(const node_ref& reader) {
    if (reader->is_stored()) return true;
    const node_ref copy = may_have_stored_form(*reader) ? make_copy(reader) : reader;
    try {
        evaluate(copy);
    } catch (const error&) {
        return false;
    }
    const std::lock_guard lock(graph_mutex());
    if (!reader->is_stored()) become_stored(*reader, copy->memory, copy->numbers);
    return true;
}

}  // namespace lazy::detail
