#include "lib/plan/plan.hpp"

#include <algorithm>
#include <list>
#include <map>
#include <set>

#include "lib/core/structs.hpp"
#include "lib/plan/algorithm_step.hpp"
#include "lib/plan/binding.hpp"
#include "lib/plan/cuts.hpp"
#include "lib/plan/lowering.hpp"
#include "lib/plan/overlap.hpp"

namespace lazy::detail {
namespace {

/// Tasks that run as one kernel.
struct kernel_group {
    draft code;
    std::vector<plan_output> outputs;
    const flat_node* algorithm = nullptr;
};

/// Whether a task may join a kernel. The limits are looser than a task's own, because tasks tend to share work.
bool has_room(const draft& kernel, const task& added) {
    std::set<int> buffers(added.sources.begin(), added.sources.end());
    int argument_bytes = added.size.argument_bytes;
    int reductions = 0;
    for (const access& each : accesses_of(kernel)) argument_bytes += buffers.insert(each.buffer).second ? 16 : 4;
    for (const value& each : kernel.values) {
        argument_bytes += each.code == opcode::argument ? static_cast<int>(size_of(register_type(each.type))) : 0;
        reductions += each.code == opcode::reduce ? 1 : 0;
    }
    const auto is_alike = [&](const store& each) { return each.buffer == added.stores[0].buffer; };
    if (!added.stores.empty() &&
        std::ranges::count_if(kernel.stores, is_alike) + added.stores.size() > most_stores_to_a_buffer)
        return false;
    return kernel.cost() + added.size.cost <= 2 * kernel_budget.cost &&
           argument_bytes <= kernel_budget.argument_bytes &&
           static_cast<int>(buffers.size()) <= kernel_budget.buffers && reductions < 16;
}

/// Joins the tasks of one generation that have the same loops, and puts the kernels in running order.
std::vector<kernel_group> group_into_kernels(const lowered_graph& lowered, generality level) {
    std::vector<const task*> order;
    for (auto each = lowered.tasks.rbegin(); each != lowered.tasks.rend(); ++each) order.push_back(&*each);
    std::stable_sort(order.begin(), order.end(),
                     [](const task* a, const task* b) { return a->generation > b->generation; });

    struct open_group {
        kernel_group* group;
        draft_builder builder;
    };
    std::list<kernel_group> groups;
    std::list<open_group> open;
    int generation = -1;
    for (const task* each : order) {
        // Loops that are the same at one size may differ at another.
        if (std::exchange(generation, each->generation) != each->generation || level == generality::cuts) open.clear();
        auto found = std::find_if(open.begin(), open.end(), [&](const open_group& other) {
            const draft& code = other.group->code;
            return code.extents == each->extents &&
                   (code.reduced == each->reduced || code.reduced == 0 || each->reduced == 0);
        });
        if (found == open.end() || !has_room(found->group->code, *each)) {
            if (found != open.end()) open.erase(found);
            kernel_group& started = groups.emplace_back();
            started.code.extents = each->extents;
            started.code.is_general = level != generality::none;
            started.code.has_wide_indices = level == generality::cuts;
            found = open.insert(open.end(), {&started, draft_builder(lowered.pool.values(), started.code)});
        }
        found->group->code.reduced |= each->reduced;
        for (const store& pooled : each->stores) found->builder.add(pooled);
        for (const int pooled : each->returned) found->builder.add_returned(pooled);
        found->group->algorithm = each->algorithm;
        found->group->outputs.insert(found->group->outputs.end(), each->outputs.begin(), each->outputs.end());
    }
    return {std::make_move_iterator(groups.begin()), std::make_move_iterator(groups.end())};
}

/// Whether a write to one of the graph's buffers could change what this or a later kernel reads from it.
bool writes_race_reads(const std::vector<kernel_group>& kernels, int graph_buffers) {
    std::set<int> written;
    for (const kernel_group& kernel : kernels) {
        if (kernel.algorithm != nullptr) continue;
        const std::vector<access> accesses = accesses_of(kernel.code);
        for (const access& loaded : accesses) {
            if (loaded.is_store) continue;
            if (written.contains(loaded.buffer)) return true;
            for (const access& stored : accesses) {
                if (stored.is_store && may_race(kernel.code, loaded, stored)) return true;
            }
        }
        for (const access& stored : accesses) {
            if (stored.is_store && stored.buffer < graph_buffers) written.insert(stored.buffer);
        }
    }
    return false;
}

/// Lets outputs take the memory of inputs in `spent` that are read only where they are written.
void choose_donors(kernel_group& kernel, std::vector<int> spent) {
    const std::vector<access> accesses = accesses_of(kernel.code);
    for (plan_output& output : kernel.outputs) {
        const auto is_output = [&](const access& each) { return each.buffer == output.slot; };
        const auto donor = std::find_if(spent.begin(), spent.end(), [&](int slot) {
            return std::all_of(accesses.begin(), accesses.end(), [&](const access& loaded) {
                if (loaded.buffer != slot) return true;
                const bool covers_loops =
                    loop_dependencies(*loaded.place, std::vector<axis_set>(kernel.code.values.size())) ==
                    axis_bit(kernel.code.extents.size()) - 1;
                return covers_loops && !loaded.is_guarded &&
                       std::any_of(accesses.begin(), accesses.end(), [&](const access& stored) {
                           return is_output(stored) && *stored.place == *loaded.place &&
                                  size_of(stored.type) == size_of(loaded.type);
                       });
            });
        });
        if (donor == spent.end()) continue;
        output.donor = *donor;
        spent.erase(donor);
    }
}

void count_traffic(const draft& kernel, plan_step& step) {
    const std::vector<axis_set> loops = loop_dependencies(kernel.values, ~kernel.reduced);
    const std::vector<std::int64_t> largest = largest_indices(kernel);
    struct traffic {
        std::int64_t bytes = 0;
        interval span{INT64_MAX, 0};
    };
    std::map<std::pair<int, bool>, traffic> buffers;
    for (const access& each : accesses_of(kernel)) {
        const auto size = static_cast<std::int64_t>(size_of(each.type));
        const interval range = range_of(*each.place, kernel, largest);
        traffic& moved = buffers[{each.buffer, each.is_store}];
        moved.bytes += extents_in(kernel.extents, loop_dependencies(*each.place, loops)).elements() * size;
        moved.span = {std::min(moved.span.low, range.low * size), std::max(moved.span.high, (range.high + 1) * size)};
    }
    // Loads that overlap, as a stencil's do, come from the cache.
    for (const auto& [which, moved] : buffers) {
        (which.second ? step.bytes_written : step.bytes_read) +=
            std::min(moved.bytes, moved.span.high - moved.span.low);
    }
}

plan_step schedule(kernel_group& kernel, const device_traits& device) {
    if (kernel.algorithm != nullptr) return schedule_algorithm(kernel.code, *kernel.algorithm, device);
    const loop_layout layout = arrange_loops(kernel.code, device);
    const bool in_place =
        kernel.outputs.empty() || std::any_of(kernel.outputs.begin(), kernel.outputs.end(),
                                              [](const plan_output& each) { return each.donor >= 0; });
    const geometry dealt = device.gpu_schedule ? gpu_geometry(kernel.code, layout, device)
                                               : cpu_geometry(kernel.code, layout, device, in_place);
    plan_step step = bind_arguments(kernel.code, layout, dealt, device);
    step.outputs = std::move(kernel.outputs);
    count_traffic(kernel.code, step);
    return step;
}

/// For each kernel, the slots that no later one uses.
std::vector<std::vector<int>> last_uses(const std::vector<kernel_group>& kernels, int slots) {
    std::vector<std::vector<int>> finished(kernels.size());
    std::vector<bool> is_used_later(slots);
    for (std::size_t i = kernels.size(); i-- > 0;) {
        for (const access& each : accesses_of(kernels[i].code)) {
            if (!is_used_later[each.buffer]) finished[i].push_back(each.buffer);
            is_used_later[each.buffer] = true;
        }
    }
    return finished;
}

}  // namespace

plan make_plan(const flat_graph& graph, const device_traits& device, generality level) {
    const bool ignores_sizes = level == generality::cuts;
    const auto buffers = static_cast<int>(graph.buffer_is_spent.size());
    const std::vector<merged_node> merged = merge_common_subexpressions(graph, ignores_sizes);
    plan result;
    const auto make_kernels = [&] {
        const lowered_graph lowered = lower(merged, buffers, result.stages_writes, ignores_sizes);
        result.slots = lowered.slots;
        return group_into_kernels(lowered, level);
    };
    std::vector<kernel_group> kernels = make_kernels();
    result.stages_writes = writes_race_reads(kernels, buffers);
    if (result.stages_writes) kernels = make_kernels();

    std::vector<std::vector<int>> finished = last_uses(kernels, result.slots);
    for (std::size_t i = 0; i < kernels.size(); ++i) {
        std::vector<int> spent = finished[i];
        std::erase_if(spent, [&](int slot) { return slot >= buffers || !graph.buffer_is_spent[slot]; });
        choose_donors(kernels[i], std::move(spent));
        result.steps.push_back(schedule(kernels[i], device));
        result.steps.back().finished = std::move(finished[i]);
    }
    return result;
}

}  // namespace lazy::detail
