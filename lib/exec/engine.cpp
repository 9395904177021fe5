#include "lib/exec/engine.hpp"

#include <fmt/format.h>

#include <chrono>

#include <lazy_array/error.hpp>

#include "codegen/foreign_functions.hpp"
#include "lib/core/host_tuning.hpp"
#include "lib/core/log.hpp"
#include "lib/core/settings.hpp"
#include "lib/exec/earned_kernels.hpp"
#include "lib/exec/evaluate.hpp"
#include "lib/exec/index_checks.hpp"
#include "lib/exec/kernel_choice.hpp"
#include "lib/exec/pending_versions.hpp"
#include "lib/exec/plan_runner.hpp"
#include "lib/exec/queues.hpp"
#include "lib/exec/rolling.hpp"
#include "lib/exec/run_primitive.hpp"
#include "lib/exec/tape_recorder.hpp"
#include "lib/exec/transfer.hpp"
#include "lib/prewarm/rehearsal.hpp"
#include "lib/prewarm/summary.hpp"
#include "lib/profile/whole_run.hpp"
#include "lib/runtime/counters.hpp"
#include "lib/runtime/devices.hpp"
#include "lib/runtime/residence.hpp"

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

/// It is here so that every program has it, even one that links the library statically.
[[maybe_unused]] const bool is_run_profiled = start_profile_of_run();

std::unique_lock<std::mutex> lock_graph() {
    refuse_forked_child();
    return std::unique_lock(graph_mutex());
}

/// Whether the host runs a plan whatever has been compiled. Behind queued work, a launch that is to be had costs less
/// than a wait.
bool is_small(const cached_plan& entry, const walk& nodes) {
    if (!entry.is_small || entry.fitness < host::fitness::approximate) return false;
    if (is_small_and_from_host(entry, nodes)) return true;
    const auto is_awaited = [](const walk::buffer_entry& each) { return is_in_use_by_device(**each.memory); };
    return entry.fitness != host::fitness::exact || is_strict() || std::ranges::none_of(nodes.buffers(), is_awaited);
}

bool may_do_without_kernels(const cached_plan& entry) {
    if (entry.fitness == host::fitness::none) return impatient_scope::is_active();
    return entry.fitness == host::fitness::exact && entry.host_work <= host_tuning.most_work && !is_strict();
}

[[noreturn]] void refuse_on_host(const plan& planned) {
    for (const plan_step& step : planned.steps) {
        for (const value& each : step.spec.values) {
            if (each.code == opcode::foreign) refuse_users_code(foreign_name(*each.as<foreign_value>().text));
        }
    }
    throw device_error("the host cannot finish an algorithm that has begun as kernels");
}

}  // namespace

engine_turn::engine_turn() : timing_(activity::engine, turns == 0 ? "evaluate" : nullptr), lock_(lock_graph()) {
    ++turns;
}
engine_turn::~engine_turn() { --turns; }

int engine_turn::depth() noexcept { return turns; }

// NOLINTNEXTLINE(readability-convert-member-functions-to-static): it needs the turn's lock
const walk& engine_turn::walk_from(std::span<node* const> roots, keep_held policy, node* owner) {
    the_engine().nodes.run(roots, policy, owner);
    return the_engine().nodes;
}

void engine_turn::run_first_primitive() {
    node_list versions = versions_below_primitive(the_engine().nodes);
    if (versions.empty()) return run_primitive(lock_, the_engine().nodes);
    unlocked([held = std::move(versions)] { evaluate_alone(addresses_of(held)); });
}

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
    if (has_rolls_to_fetch()) return unlocked(fetch_rolls), std::nullopt;
    const auto owners = owners_of(nodes);
    queue& target = choose_queue(owners);
    const tier allowed = falls_back_ ? tier::host : tier_for(nodes, target.device());
    const std::shared_ptr<cached_plan>& entry = the_engine().plans.find(nodes, target.device(), allowed);
    try {
        if (allowed == tier::host || (allowed == tier::either && is_small(*entry, nodes)))
            return try_on_host(entry, target, false);
        if (entry->has_kernels()) return try_to_launch(*entry, target, owners);
        if (allowed == tier::either && may_do_without_kernels(*entry)) {
            if (!std::exchange(has_sought_kernels_, true)) return seek_kernels(entry, target.device()), std::nullopt;
            if (entry->fitness == host::fitness::none) throw kernel_not_ready{entry->specs};
            return try_on_host(entry, target, true);
        }
    } catch (const out_of_memory&) {
        // What has run stays stored, and the rest is tried once more.
        if (std::exchange(has_made_room_, true)) throw;
        unlocked(make_room);
        return std::nullopt;
    }
    await_kernels(entry, target.device());
    return std::nullopt;
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): the cache may drop the entry while the lock is let go
void engine_turn::await_kernels(std::shared_ptr<cached_plan> entry, hardware& device) {
    if (entry->is_refused) return void(falls_back_ = true);
    cached_plan ready = *entry;
    try {
        unlocked([&] { ready = with_kernels(ready, device); });
        *entry = std::move(ready);
    } catch (const compile_error& refusal) {
        // For a step, its whole primitive falls back.
        const auto needs_device = [](const flat_node& each) {
            return each.kind == node_kind::step || each.kind == node_kind::foreign;
        };
        if (!is_strict_with_host() || std::ranges::any_of(ready.graph.nodes, needs_device)) throw;
        warn_of_missing_kernel(refusal);
        entry->is_refused = true;
    }
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): as above
void engine_turn::seek_kernels(std::shared_ptr<cached_plan> entry, hardware& device) {
    const bool is_first = !entry->specs;
    if (is_first) entry->specs = std::make_shared<std::vector<kernel_spec>>(specs_of(entry->planned));
    kernel_search own;
    unlocked([&, specs = entry->specs, traits = entry->traits] { own = ready_kernels(device, traits, *specs); });
    // A read-only cache comes first, so that the bits of a sum do not depend on what the writable one holds.
    if (is_first && !entry->is_small && !entry->has_kernels() &&
        (own.misses_new_kernel || !read_only_cache_dirs().empty())) {
        std::optional<cached_plan> found = *entry;
        unlocked([&] { found = with_cached_kernels(*found, device); });
        if (found) return void(*entry = std::move(*found));
    }
    if (!entry->has_kernels()) entry->kernels = std::move(own.kernels);
}

std::optional<queue*> engine_turn::try_to_launch(const cached_plan& ready, queue& target,
                                                 std::span<queue* const> owners) {
    if (target.is_behind()) {
        unlocked([&] { target.catch_up(); });
        return std::nullopt;
    }
    engine& state = the_engine();
    keep_borrowed_memory();
    // A copy from the host goes by the owner's queue, so it comes before the hand-over.
    for (const walk::buffer_entry& buffer : state.nodes.buffers()) buffer_to_read(**buffer.memory);
    index_checks::pointer crowded;
    {
        const queue_hand_over ordered(target, owners);
        crowded = state.runner.run(ready, state.nodes, target, false);
    }
    if (crowded) unlocked([&] { crowded->wait(); });
    return &target;
}

std::optional<queue*> engine_turn::try_on_host(const std::shared_ptr<cached_plan>& entry, queue& target, bool earns) {
    engine& state = the_engine();
    if (entry->fitness == host::fitness::none) refuse_on_host(entry->planned);
    for (const walk::buffer_entry& buffer : state.nodes.buffers()) {
        const storage& memory = **buffer.memory;
        if (memory.owner == nullptr || (is_on_host(memory) ? !is_in_use_by_device(memory) : !memory.owner->is_busy()))
            continue;
        // Other threads may keep a queue busy for ever, unless the lock holds them back.
        if (std::exchange(has_waited_, true)) {
            memory.owner->finish();
            continue;
        }
        unlocked([owner = memory.owner] { owner->finish(); });
        return std::nullopt;
    }
    if (!entry->programs) {
        const auto& steps = entry->planned.steps;
        entry->programs = std::make_shared<std::vector<host::step_program>>(steps.begin(), steps.end());
    }
    keep_borrowed_memory();
    if (earns) tape_recorder::spoil();
    const auto start = earns ? std::chrono::steady_clock::now() : std::chrono::steady_clock::time_point();
    const index_checks::pointer crowded = state.runner.run(*entry, state.nodes, target, true);
    ++counters.host_evaluations;
    if (log_enabled()) log_line(fmt::format("ran on the host: {}", summary_of(entry->graph)));
    if (earns) {
        const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
        unlocked([&, specs = entry->specs, traits = entry->traits] {
            for (const kernel_spec& spec : *specs)
                earn_kernel(target.device(), traits, spec,
                            taken.count() + (has_waited_ ? host_tuning.seconds_of_wait : 0));
        });
    }
    if (crowded) unlocked([&] { crowded->wait(); });
    return nullptr;
}

void engine_turn::keep_borrowed_memory() {
    for (const walk::buffer_entry& buffer : the_engine().nodes.buffers()) {
        if ((*buffer.memory)->is_borrowed) borrowed_.push_back(*buffer.memory);
    }
}

small_vector<queue*, 8> owners_of(const walk& nodes) {
    small_vector<queue*, 8> owners;
    for (const walk::buffer_entry& buffer : nodes.buffers()) owners.push_back((*buffer.memory)->owner);
    return owners;
}

}  // namespace lazy::detail
