#include "lib/exec/small_work.hpp"

#include <algorithm>

#include "lib/core/host_tuning.hpp"
#include "lib/core/settings.hpp"
#include "lib/exec/evaluate.hpp"
#include "lib/exec/index_checks.hpp"
#include "lib/exec/pending_writes.hpp"
#include "lib/exec/shortcuts.hpp"
#include "lib/exec/tiers.hpp"
#include "lib/graph/parts.hpp"
#include "lib/graph/update.hpp"
#include "lib/host/loops.hpp"
#include "lib/host/strided_program.hpp"
#include "lib/runtime/devices.hpp"
#include "lib/runtime/residence.hpp"

namespace lazy::detail {
namespace {

/// This bounds the recursion too. A node is at most two steps of a program.
constexpr int most_surveyed_nodes = 160;
static_assert(2 * most_surveyed_nodes + 4 <= host::strided_program::most_steps);

/// How many more small statements this thread lets queue.
thread_local constinit int statements_to_queue = 0;

/// Tells a loop over growing or shrinking slices from one whose statements come round again, and so find their plans.
class size_history {
public:
    bool keeps_changing() const { return score_ >= enough; }
    void add(double work) {
        const bool is_known = std::ranges::find(latest_, work) != latest_.end();
        score_ = std::clamp(score_ + (is_known ? -1 : 2), 0, 2 * enough);
        if (!is_known) latest_[next_++ % latest_.size()] = work;
    }

private:
    /// The first round of a time step has fewer than half as many sizes.
    static constexpr int enough = 32;

    std::array<double, 32> latest_{};
    std::size_t next_ = 0;
    int score_ = 0;
};
thread_local constinit size_history sizes;

bool is_in_hosts_memory(const storage& memory) {
    return memory.current == storage::side::shared && !memory.is_shared() && shares_plans(memory.owner->device());
}

constexpr int gather_cost = 6;

bool is_product(const node& each) { return each.kind() == node_kind::elementwise && each.operation == op::multiply; }

/// Without a plan, all of a gather's source is computed.
bool picks_few_computed(const node& gather) {
    constexpr std::int64_t most_wasted = 1 << 14;
    const node* source = gather.inputs[0].get();
    while (only_rearranges(source->kind())) source = source->inputs[0].get();
    return !source->is_stored() && source->kind() != node_kind::constant && source->references == 1 &&
           source->extents.elements() > 16 * gather.extents.elements() + most_wasted;
}

double work_for(const node& each, int cost) {
    return static_cast<double>(each.extents.elements()) * (cost + 1) * (each.type.itemsize() >= 8 ? 2 : 1);
}

}  // namespace

survey::survey(const storage* written, double work)
    : target(current_queue()), written_(written), work_(work), limit_(host_tuning.small_work) {
    is_refused = !target.device().has_subnormals;
    if (sizes.keeps_changing() && shares_plans(target.device())) limit_ = host_tuning.unplanned_work;
}

void survey::note_size() const {
    if (work_ > host_tuning.small_work && work_ <= host_tuning.unplanned_work) sizes.add(work_);
}

bool survey::is_direct() const {
    return !is_refused && !needs_plan && write == nullptr && !is_large() && (is_from_host || statements_to_queue == 0);
}

void survey::take_memory(const std::shared_ptr<storage>& memory, bool is_written) {
    if (memory->owner != &target || memory->is_external) return void(is_refused = true);
    const bool is_hosts_own = memory->is_from_host;
    if (!is_hosts_own) {
        is_from_host = false;
        is_refused = is_refused || !is_in_hosts_memory(*memory);
    }
    if (memory->checks && memory->checks->is_known_to_fail()) is_refused = true;
    if (memory->checks || ((is_written || !is_hosts_own) && is_in_use_by_device(*memory))) awaited = &memory;
}

// NOLINTBEGIN(misc-no-recursion): at most `most_surveyed_nodes` deep
void survey::take(const node& each) {
    if (is_refused || work_ > host_tuning.unplanned_work || (needs_plan && stops_at_plan)) return;
    const node_kind kind = each.kind();
    if (each.open != 0 || kind == node_kind::masked) return void(is_refused = true);
    const bool is_empty = each.extents.elements() == 0;
    if (is_compound(each.type.id()) || each.type == type_id::float16 || each.extents.size() > host::most_axes ||
        is_empty)
        needs_plan = true;
    if (++visits_ > most_surveyed_nodes) {
        needs_plan = is_unbounded = true;
        is_from_host = is_from_host && !each.reads_device;
        is_refused = each.may_fault || each.reads_shared;
    } else if (kind == node_kind::stored) {
        if (is_empty) return;
        reads_part = reads_part || each.bytes() < each.memory->bytes;
        reads_written = reads_written || each.memory.get() == written_;
        take_memory(each.memory, false);
    } else if (kind != node_kind::constant && kind != node_kind::literal) {
        if (each.references > 1) {
            if (std::ranges::find(shared_, &each) != shared_.end()) return;
            shared_.push_back(&each);
        }
        take_computed(each);
    }
}

void survey::take_computed(const node& each) {
    switch (each.kind()) {
        case node_kind::view:
            reads_part = reads_part || each.extents.elements() < each.inputs[0]->extents.elements();
            [[fallthrough]];
        case node_kind::reshape: return take(*each.inputs[0]);
        case node_kind::position: work_ += work_for(each, 1); return;
        case node_kind::elementwise: work_ += work_for(each, info(each.operation).cost); break;
        case node_kind::cast: work_ += work_for(each, 1); break;
        case node_kind::call: work_ += work_for(each, as_call(each).cost); break;
        case node_kind::reduce:
            if (each.inputs.size() > 1) return take_planned(each);
            reduces = true;
            // A sum takes its products as it reads their factors.
            if (!is_product(*each.inputs[0])) work_ += work_for(*each.inputs[0], 1);
            break;
        case node_kind::gather:
            work_ += work_for(each, gather_cost * static_cast<int>(each.inputs.size()));
            checks_indices = checks_indices || as_gather(each).is_checked;
            needs_plan = needs_plan || picks_few_computed(each);
            break;
        default: return take_planned(each);
    }
    needs_plan = needs_plan || !has_loop(each);
    for (const node_ref& input : each.inputs) take(*input);
}

void survey::take_planned(const node& each) {
    const node_kind kind = each.kind();
    if (is_write(each)) {
        write = &each;
        if (!each.reads_device && !each.may_fault && each.bytes() <= host_tuning.small_bytes) return;
        is_from_host = false;
        is_refused = each.reads_shared || !target.device().shares_memory || !shares_plans(target.device());
        return;
    }
    needs_plan = true;
    is_unbounded = is_unbounded || kind == node_kind::loop || kind == node_kind::foreign;

    const bool reads_all = kind == node_kind::reduce || kind == node_kind::primitive;
    std::int64_t elements = each.extents.elements();
    for (const node_ref& input : each.inputs) {
        if (input->open != 0) {
            is_unbounded = is_unbounded || input->source_bytes != 0;
            is_from_host = is_from_host && !input->reads_device;
            is_refused = is_refused || input->may_fault;
            continue;
        }
        if (reads_all) elements = std::max(elements, input->extents.elements());
        take(*input);
    }
    work_ += static_cast<double>(elements) * (reads_all ? host_tuning.primitive_cost : 2);
}
// NOLINTEND(misc-no-recursion)

bool survey::has_loop(const node& each) const {
    const hardware& device = target.device();
    if ((each.fast_math || !device.has_hosts_math) && !has_same_bits(each, device)) return false;
    if (each.kind() == node_kind::call) return loop_of(each) != nullptr;
    if (each.kind() == node_kind::gather) {
        return std::all_of(each.inputs.begin() + 1, each.inputs.end(), [](const node_ref& index) {
            return index->type == type_id::int32 || index->type == type_id::int64;
        });
    }
    if (each.kind() != node_kind::reduce) return true;
    return !host::loop_for(each.operation, each.type.id()).rereads &&
           (!is_floating(each.type.id()) || adds_without_plan());
}

void note_large_work() noexcept { statements_to_queue = host_tuning.queued_small_statements; }

bool bring_to_hand(std::span<node* const> nodes, urgency need, bool writes, double work) {
    if (!takes_shortcuts() || !has_current_queue()) return false;
    // Each round ends one write or one wait. Only other threads' work can make for more rounds than there are nodes.
    for (int round = 0; round < 2 * most_surveyed_nodes; ++round) {
        std::unique_lock lock(graph_mutex());
        survey found(nullptr, work);
        for (const node* each : nodes) found.take(*each);
        if (writes && nodes[0]->is_stored()) found.take_memory(nodes[0]->memory, true);
        if (found.is_large()) return found.note_size(), note_large_work(), false;
        if (found.is_refused || (found.is_unbounded && !found.is_from_host) ||
            (found.needs_plan && found.checks_indices))
            return false;
        if (!found.is_from_host && statements_to_queue > 0) {
            if (need == urgency::statement) return --statements_to_queue, false;
            statements_to_queue = 0;
        }
        const node_ref write(const_cast<node*>(found.write));
        const std::shared_ptr<storage> awaited = found.awaited != nullptr ? *found.awaited : nullptr;
        lock.unlock();
        if (!write && !awaited) return true;
        write ? void(evaluate(write)) : await_memory(*awaited);
    }
    return false;
}

void await_memory(storage& memory) {
    if (is_in_use_by_device(memory)) memory.owner->finish();
    std::unique_lock lock(graph_mutex());
    const index_checks::pointer checks = memory.checks;
    if (!checks) return;
    lock.unlock();
    checks->wait();
    lock.lock();
    index_checks::attach(memory, memory.checks);
}

bool is_within_reach(const node& value) {
    if (is_at_hand(value)) return true;
    if (!value.is_stored()) return false;
    const storage& memory = *value.memory;
    return statements_to_queue == 0 && is_in_hosts_memory(memory) && !is_in_use_by_device(memory) && !memory.checks &&
           has_current_queue() && memory.owner == &current_queue();
}

bool adds_without_plan() { return host_setting() == host_use::automatic; }

}  // namespace lazy::detail
