#pragma once

#include <list>
#include <memory>
#include <unordered_map>
#include <vector>

#include "lib/exec/tiers.hpp"
#include "lib/graph/long_extents.hpp"
#include "lib/graph/walk.hpp"
#include "lib/host/step_program.hpp"
#include "lib/plan/plan.hpp"
#include "lib/runtime/program.hpp"

namespace lazy::detail {

struct plan_notes;

struct cached_plan {
    plan planned;
    device_traits traits;
    /// One for each step, or none until all are built.
    std::vector<program*> kernels;
    /// Until the kernels are built.
    flat_graph graph = {};

    /// What the host would make of it, if it is allowed to run it.
    host::fitness fitness = host::fitness::none;
    double host_work = 0;
    bool is_small = false;
    /// One for each step, once the host has run it.
    std::shared_ptr<const std::vector<host::step_program>> programs = nullptr;
    /// The steps' kernels, for use without the lock, once they have been looked for.
    std::shared_ptr<const std::vector<kernel_spec>> specs = nullptr;
    /// Whether strict mode has found no kernels for it, and leaves it to the host.
    bool is_refused = false;
    /// What a profile has worked out about it.
    mutable std::shared_ptr<plan_notes> notes = nullptr;

    bool has_kernels() const { return kernels.size() == planned.steps.size(); }
};

/// Sets its fitness, its work and whether that is small.
void assess_for_host(cached_plan& made);
bool is_small_and_from_host(const cached_plan& entry, const walk& nodes);

/// Plans by the structure, shapes and strides of their graphs. The plans under one key are siblings, whose guards admit
/// different offsets. A graph that keeps coming with other extents gets plans that stretch. Guarded by `graph_mutex`.
class plan_cache {
public:
    /// The plan for the graph that `nodes` has walked, made now if need be. Its arguments hold that graph's offsets
    /// until the next call.
    const std::shared_ptr<cached_plan>& find(const walk& nodes, const hardware& device, tier chosen);

private:
    struct entry {
        std::shared_ptr<cached_plan> cached;
        const structural_key* key;
    };
    using position = std::list<entry>::iterator;

    /// What is known of the graphs that have one stretched key, and have found no plan.
    struct misses {
        shape latest_extents;
        int changes = 0;
    };

    /// A plan under the key for which `takes` is true, or null.
    template <class Takes>
    const entry* find_sibling(const structural_key& key, const Takes& takes);
    const entry* find_stretched(const walk& nodes);
    /// Gives the plan the key that it belongs under.
    const structural_key& make(cached_plan& made, bool may_stretch);
    const entry& insert(const structural_key& key, std::shared_ptr<cached_plan> made);
    void evict(position unwanted);

    /// Of the latest lookup. They are members so that a warm one allocates nothing.
    structural_key key_;
    structural_key stretched_key_;
    std::vector<std::int64_t> offsets_;
    long_extents extents_;
    /// By a hash of the key.
    std::unordered_map<std::size_t, misses> misses_;
    /// Both this and each list of siblings start with the plan that was used last.
    std::list<entry> by_use_;
    std::unordered_map<structural_key, std::vector<position>, structural_key::hash> siblings_;
    /// The size of each plan's key, added up, as a measure of their memory.
    std::size_t words_ = 0;
};

}  // namespace lazy::detail
