#include "lib/exec/engine.hpp"

#include <lazy_array/error.hpp>

#include "lib/exec/index_checks.hpp"
#include "lib/exec/kernel_choice.hpp"
#include "lib/exec/plan_runner.hpp"
#include "lib/exec/queues.hpp"
#include "lib/exec/run_primitive.hpp"
#include "lib/exec/transfer.hpp"
#include "lib/prewarm/rehearsal.hpp"
#include "lib/runtime/devices.hpp"

namespace lazy::detail {
namespace {

/// Guarded by `graph_mutex`.
struct engine {
    walk nodes;
    plan_cache plans;
    plan_runner runner;
};

engine& the_engine() {
    static auto* const instance = new engine;
    return *instance;
}

thread_local constinit int turns = 0;

std::unique_lock<std::mutex> lock_graph() {
    refuse_forked_child();
    return std::unique_lock(graph_mutex());
}

/// A rough measure of what a plan takes: bytes times operations.
double work_in(const plan& planned) {
    double work = 0;
    for (const plan_step& step : planned.steps)
        work +=
            static_cast<double>(step.extents.elements()) * static_cast<double>(sizeof(float) * step.spec.values.size());
    return work;
}

}  // namespace

engine_turn::engine_turn() : lock_(lock_graph()) { ++turns; }
engine_turn::~engine_turn() { --turns; }

int engine_turn::depth() noexcept { return turns; }

// NOLINTNEXTLINE(readability-convert-member-functions-to-static): it needs the turn's lock
const walk& engine_turn::walk_from(std::span<node* const> roots, keep_held policy, node* owner) {
    the_engine().nodes.run(roots, policy, owner);
    return the_engine().nodes;
}

void engine_turn::run_first_primitive() { run_primitive(lock_, the_engine().nodes); }

std::optional<queue*> engine_turn::try_to_run() {
    const walk& nodes = the_engine().nodes;
    if (rehearsal* const trial = rehearsal::of(nodes)) {
        trial->take(nodes);
        return nullptr;
    }
    for (const walk::buffer_entry& buffer : nodes.buffers()) require_memory(**buffer.memory);
    if (!has_current_queue()) {
        // Checking a driver takes seconds.
        unlocked([] { current_queue(); });
        return std::nullopt;
    }
    const auto owners = owners_of(nodes);
    queue& target = choose_queue(owners);
    const std::shared_ptr<cached_plan>& entry = the_engine().plans.find(nodes, target.device());
    if (entry->kernels.size() < entry->planned.steps.size()) {
        const std::shared_ptr<cached_plan> kept = entry;  // NOLINT(performance-unnecessary-copy-initialization)
        cached_plan ready = *entry;
        unlocked([&] { ready = with_kernels(ready, target.device()); });
        *kept = std::move(ready);
        return std::nullopt;
    }
    if (target.is_behind()) {
        unlocked([&] { target.catch_up(); });
        return std::nullopt;
    }
    try {
        launch(*entry, target, owners);
    } catch (const out_of_memory&) {
        // What has run stays stored, and the rest is tried once more.
        if (std::exchange(has_made_room_, true)) throw;
        unlocked(make_room);
        return std::nullopt;
    }
    return &target;
}

void engine_turn::launch(const cached_plan& ready, queue& target, std::span<queue* const> owners) {
    engine& state = the_engine();
    for (const walk::buffer_entry& buffer : state.nodes.buffers()) {
        if ((*buffer.memory)->is_borrowed) borrowed_.push_back(*buffer.memory);
    }
    target.add_work(work_in(ready.planned));
    index_checks::pointer crowded;
    {
        const queue_hand_over ordered(target, owners);
        crowded = state.runner.run(ready, state.nodes, target);
    }
    if (crowded) unlocked([&] { crowded->wait(); });
}

small_vector<queue*, 8> owners_of(const walk& nodes) {
    small_vector<queue*, 8> owners;
    for (const walk::buffer_entry& buffer : nodes.buffers()) owners.push_back((*buffer.memory)->owner);
    return owners;
}

}  // namespace lazy::detail
