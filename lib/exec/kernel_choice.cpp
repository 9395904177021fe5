#include "lib/exec/kernel_choice.hpp"

#include <fmt/format.h>

#include <algorithm>

#include <lazy_array/settings.hpp>

#include "lib/cache/store.hpp"
#include "lib/core/log.hpp"
#include "lib/exec/kernels.hpp"
#include "lib/prewarm/strict.hpp"
#include "lib/prewarm/summary.hpp"
#include "lib/runtime/work_groups.hpp"

namespace lazy::detail {
namespace {

bool rounds(const flat_node& each) {
    constexpr op exact[] = {op::positive, op::where, op::minimum, op::maximum, op::fmin, op::fmax};
    if (!is_floating(each.type.id())) return false;
    if (each.kind == node_kind::call || each.kind == node_kind::foreign) return true;
    return (each.kind == node_kind::elementwise || each.kind == node_kind::reduce) &&
           std::ranges::count(exact, each.operation) == 0;
}

/// Whether another plan could change the last bits of a result, by folding floats in another order.
bool depends_on_order(const flat_graph& graph) {
    const auto has = [&](const auto& holds) { return std::ranges::any_of(graph.nodes, holds); };
    return has([](const flat_node& each) { return each.kind == node_kind::reduce && rounds(each); }) ||
           (has([](const flat_node& each) { return each.kind == node_kind::reduce || each.kind == node_kind::step; }) &&
            has([](const flat_node& each) { return each.open && rounds(each); }));
}

/// A plan, and where its kernels may come from.
struct candidate {
    generality level;
    bool needs_read_only_cache = false;
};

/// Outside strict mode, the plan for a sum never depends on what the writable cache holds, so that its bits do not.
std::vector<candidate> candidates_for(const flat_graph& graph, bool strict) {
    using enum generality;
    if (strict) return {{none}, {kernels}, {cuts}, {operations}};
    if (!depends_on_order(graph)) return {{none}, {kernels}, {cuts}};
    if (read_only_cache_dirs().empty()) return {{none}};
    return {{none, true}, {kernels, true}, {cuts, true}};
}

/// The first step whose kernel is not to be had, or null.
const plan_step* find_kernels(cached_plan& entry, hardware& device, bool needs_read_only_cache) {
    for (const plan_step& step : entry.planned.steps) {
        if (needs_read_only_cache && !is_in_read_only_cache({source_of(device, entry.traits, step.spec).text,
                                                             device.build_options, device.identity}))
            return &step;
        if (entry.kernels.emplace_back(find_kernel(device, entry.traits, step.spec)) == nullptr) return &step;
    }
    return nullptr;
}

void log_choice(const flat_graph& graph, generality level) {
    if (level == generality::none || !log_enabled()) return;
    log_line(fmt::format("using {}, as its own are not in the cache, for {}",
                         level == generality::operations ? "a kernel for each operation" : "general kernels",
                         summary_of(graph)));
}

cached_plan with_kernels_for_traits(const cached_plan& wanted, hardware& device) {
    if (std::optional<cached_plan> found = with_cached_kernels(wanted, device)) return std::move(*found);
    cached_plan own{wanted.planned, wanted.traits, {}};
    own.kernels = kernels_for(device, own.traits, specs_of(own.planned));
    return own;
}

}  // namespace

std::vector<kernel_spec> specs_of(const plan& planned) {
    std::vector<kernel_spec> specs;
    for (const plan_step& step : planned.steps) specs.push_back(step.spec);
    return specs;
}

std::optional<cached_plan> with_cached_kernels(const cached_plan& wanted, hardware& device) {
    for (const auto [level, needs_read_only_cache] : candidates_for(wanted.graph, is_strict())) {
        cached_plan tried{level == generality::none ? wanted.planned : make_plan(wanted.graph, wanted.traits, level),
                          wanted.traits,
                          {}};
        const plan_step* const missing = find_kernels(tried, device, needs_read_only_cache);
        if (missing == nullptr) {
            log_choice(wanted.graph, level);
            return tried;
        }
        if (level == generality::operations) refuse_compile(wanted.graph, main_node_of(*missing, wanted.graph), device);
    }
    return std::nullopt;
}

cached_plan with_kernels(const cached_plan& wanted, hardware& device) {
    // Only a compiled kernel tells how wide its groups can be.
    for (cached_plan attempt = wanted;;) {
        try {
            return with_kernels_for_traits(attempt, device);
        } catch (const group_too_wide& limit) {
            // An algorithm has already cut its data into tiles for these groups.
            if (std::ranges::count(wanted.graph.nodes, node_kind::step, &flat_node::kind) > 0) throw;
            attempt.traits = attempt.traits.with_groups_up_to(limit.widest);
            attempt.planned = make_plan(wanted.graph, attempt.traits);
        }
    }
}

}  // namespace lazy::detail
