#include "lib/plan/draft.hpp"

#include <algorithm>

#include "lib/core/calls.hpp"
#include "lib/graph/node.hpp"

namespace lazy::detail {

int cost_within(const draft& kernel, axis_set loops) {
    const std::vector<axis_set> dependencies = loop_dependencies(kernel.values, 0);
    int total = 0;
    for (std::size_t id = 0; id < dependencies.size(); ++id)
        total += (dependencies[id] & loops) != 0 ? cost_of(kernel.values[id]) : 0;
    return total;
}

std::vector<access> accesses_of(const draft& kernel) {
    std::vector<access> list;
    for (const value& each : kernel.values) {
        // A pointer can reach any element, like a load whose place is clamped.
        if (const auto* const pointer = each.find<draft_pointer>())
            list.push_back({&each.place, pointer->slot, each.type, false, true});
        if (const auto* const load = each.find<draft_load>())
            list.push_back({&each.place, load->slot, each.type, false, load->clamp.has_value()});
    }
    for (const store& each : kernel.stores) {
        list.push_back({&each.place, each.buffer, kernel.values[each.source].type, true, false});
    }
    return list;
}

interval reach_of(const affine& place, const draft& kernel, const std::vector<std::int64_t>& largest) {
    return reach_of(
        place, [&](int source) { return source >= 0 ? largest[source] : kernel.extents[source_loop(source)] - 1; });
}

bool is_aligned(const affine& place, const draft& kernel, std::size_t loop, int lanes) {
    const auto keeps_alignment = [&](const term& part) {
        return part.source == loop_source(loop) || part.factor % lanes == 0;
    };
    return std::ranges::all_of(without_offset(place), keeps_alignment) &&
           kernel.offsets->is_multiple(offset_of(place), lanes);
}

std::vector<std::int64_t> largest_indices(const draft& kernel) {
    std::vector<std::int64_t> largest(kernel.values.size());
    for (std::size_t id = 0; id < largest.size(); ++id) {
        const value& each = kernel.values[id];
        if (each.code == opcode::checked) largest[id] = each.as<draft_checked>().extent - 1;
        if (each.code == opcode::quotient) {
            const symbolic_offset highest = offset_of(each.place) + reach_of(each.place, kernel, largest).high;
            largest[id] = largest_quotient(highest, each.as<draft_quotient>().divisor, *kernel.offsets);
        }
    }
    return largest;
}

void draft_builder::add(const store& pooled) {
    for (const term& part : pooled.place) {
        if (part.source >= 0) import(part.source);
    }
    target_.stores.push_back({import(pooled.source), pooled.buffer, import_place(pooled.place)});
}

affine draft_builder::import_place(const affine& place) const {
    affine copy;
    for (const term& part : place)
        add_term(copy, part.source >= 0 ? imported_.at(part.source) : part.source, part.factor);
    return copy;
}

void draft_builder::unify_place(value& copy) const {
    if (copy.code != opcode::load && copy.code != opcode::index && copy.code != opcode::quotient) return;
    affine place = std::exchange(copy.place, {});
    structural_key scope;
    scope.add(offset_scope::value);
    describe(copy, scope);
    target_.offsets->unify(std::move(scope), place);
    copy.place = std::move(place);
}

void draft_builder::keep_unused(value& alias) const {
    if (alias.operands.size() == 1) return;
    const int first = *std::min_element(alias.operands.begin(), alias.operands.end());
    std::vector<bool> is_used(target_.values.size());
    is_used[alias.operands[0]] = true;
    for (int id = alias.operands[0]; id > first; --id) {
        if (is_used[id]) for_each_operand(target_.values[id], [&](int operand) { is_used[operand] = true; });
    }
    if (std::ranges::all_of(alias.operands, [&](int operand) { return is_used[operand]; })) return;
    alias.code = opcode::call;
    alias.type = target_.values[alias.operands[0]].type;
    alias.attributes = call_value{intern_text(calls::first)};
}

int draft_builder::import(int root) {
    std::vector<int> stack{root};
    structural_key key;
    while (!stack.empty()) {
        const int id = stack.back();
        const value& pooled = pool_[id];
        const std::size_t height = stack.size();
        if (!imported_.contains(id)) {
            for_each_operand(pooled, [&](int operand) {
                if (stack.size() == height && !imported_.contains(operand)) stack.push_back(operand);
            });
            if (stack.size() > height) continue;
            value copy = pooled;
            for (int& operand : copy.operands) operand = imported_.at(operand);
            copy.place = import_place(pooled.place);
            unify_place(copy);
            if (copy.code == opcode::alias) keep_unused(copy);
            if (copy.code == opcode::alias) {
                imported_[id] = copy.operands[0];
            } else {
                key.clear();
                describe(copy, key);
                const auto [found, is_new] = numbers_.try_emplace(key, static_cast<int>(target_.values.size()));
                if (is_new) target_.values.push_back(std::move(copy));
                imported_[id] = found->second;
            }
        }
        stack.pop_back();
    }
    return imported_.at(root);
}

}  // namespace lazy::detail
