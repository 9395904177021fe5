#include "lib/plan/grouping.hpp"

#include <algorithm>
#include <list>
#include <set>

#include "lib/core/cut_tuning.hpp"
#include "lib/core/structs.hpp"

namespace lazy::detail {
namespace {

/// Whether a task may join a kernel.
bool has_room(const draft& kernel, const task& added) {
    std::set<int> buffers = added.budget.sources();
    std::set<int> unshared = buffers;
    for (const access& each : accesses_of(kernel)) unshared.erase(each.buffer);
    // Apart, each of the kernels would read all those arrays.
    const int slack = buffers.size() - unshared.size() > 2 ? cut_tuning.shared_slack : 1;
    int argument_bytes = added.budget.taken().argument_bytes;
    int reductions = 0;
    for (const access& each : accesses_of(kernel))
        argument_bytes += index_bytes * (buffers.insert(each.buffer).second ? 1 + usual_strides : 1);
    for (const value& each : kernel.values) {
        argument_bytes += each.code == opcode::argument ? static_cast<int>(size_of(register_type(each.type))) : 0;
        reductions += each.code == opcode::reduce ? 1 : 0;
    }
    const auto is_alike = [&](const store& each) { return each.buffer == added.stores[0].buffer; };
    if (!added.stores.empty() &&
        std::ranges::count_if(kernel.stores, is_alike) + added.stores.size() > most_stores_to_a_buffer)
        return false;
    return kernel.cost() + added.budget.taken().cost <= slack * cut_tuning.most_kernel_cost &&
           argument_bytes <= slack * cut_tuning.most_argument_bytes &&
           static_cast<int>(buffers.size()) <= cut_tuning.most_buffers && reductions < cut_tuning.most_reductions;
}

}  // namespace

kernel_sequence group_into_kernels(const task_graph& cut, offset_symbols& offsets, generality level) {
    std::vector<const task*> order;
    for (auto each = cut.tasks.rbegin(); each != cut.tasks.rend(); ++each) order.push_back(&*each);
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
        if (std::exchange(generation, each->generation) != each->generation || level >= generality::cuts) open.clear();
        auto found = std::find_if(open.begin(), open.end(), [&](const open_group& other) {
            const draft& code = other.group->code;
            return code.extents == each->extents &&
                   (code.reduced == each->reduced || code.reduced == 0 || each->reduced == 0);
        });
        if (found == open.end() || !has_room(found->group->code, *each)) {
            if (found != open.end()) open.erase(found);
            kernel_group& started = groups.emplace_back();
            started.code.offsets = &offsets;
            started.code.extents = each->extents;
            started.code.gate = each->gate;
            started.code.is_general = level != generality::none;
            started.code.has_wide_indices = level >= generality::cuts;
            started.code.is_universal = level == generality::operations;
            found = open.insert(open.end(), {&started, draft_builder(cut.pool.values(), started.code)});
        }
        found->group->code.reduced |= each->reduced;
        for (const store& pooled : each->stores) found->builder.add(pooled);
        for (const int pooled : each->returned) found->builder.add_returned(pooled);
        found->group->algorithm = each->algorithm;
        found->group->outputs.insert(found->group->outputs.end(), each->outputs.begin(), each->outputs.end());
    }
    return {{std::make_move_iterator(groups.begin()), std::make_move_iterator(groups.end())},
            cut.slots,
            cut.update,
            cut.has_stencil_cut};
}

}  // namespace lazy::detail
