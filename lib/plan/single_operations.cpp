#include "lib/plan/single_operations.hpp"

#include <algorithm>
#include <set>

#include "lib/core/step_form.hpp"

namespace lazy::detail {
namespace {

/// What the users of a node are like.
struct uses {
    int count = 0;
    /// By a loop's body, or a function of a reduction or an algorithm.
    bool by_function = false;
    bool by_gather = false;
    bool by_sum = false;
};

std::vector<uses> uses_of(const std::vector<merged_node>& nodes) {
    std::vector<uses> all(nodes.size());
    for (const merged_node& user : nodes) {
        if (user.equals.empty()) continue;
        const flat_node& source = *user.source;
        const bool reduces = source.kind == node_kind::reduce;
        for (std::size_t i = 0; i < user.inputs.size(); ++i) {
            uses& used = all[user.inputs[i]];
            ++used.count;
            used.by_function |= source.open || (reduces && i >= as_reduce(source).elements);
            used.by_gather |= source.kind == node_kind::gather && i == 0;
            used.by_sum |= reduces && source.operation == op::add;
        }
    }
    return all;
}

/// Whether a node is a product that is larger than both of its factors, as the terms of a matrix product are.
bool is_outer_product(const merged_node& each, const std::vector<merged_node>& nodes) {
    const auto is_smaller = [&](int input) {
        return nodes[input].source->extents.elements() < each.source->extents.elements();
    };
    return each.source->kind == node_kind::elementwise && each.source->operation == op::multiply &&
           std::ranges::all_of(each.inputs, is_smaller);
}

bool can_stand_alone(const merged_node& each, const uses& used, const std::vector<merged_node>& nodes) {
    switch (each.source->kind) {
        case node_kind::stored:
        case node_kind::literal:
        case node_kind::pointer: return false;
        case node_kind::constant: return !used.by_function;
        // A view is a load with other strides, but under a gather an axis of extent 1 would lose its index.
        case node_kind::view: return used.by_gather;
        default: return !(used.count == 1 && used.by_sum && !each.is_root && is_outer_product(each, nodes));
    }
}

/// The buffers that change while a kernel runs: those that an algorithm's launches pass on to one another.
std::set<int> changing_buffers(const std::vector<merged_node>& nodes) {
    std::set<int> buffers;
    for (const merged_node& each : nodes) {
        if (each.source->kind != node_kind::step) continue;
        const step_form& form = *each.source->form;
        std::size_t next = 0;
        for (const step_form::function& declared : form.functions) {
            next += form.leaves_returned(declared);
            for (std::size_t i = 0; i < declared.stores; ++i, next += 2)
                buffers.insert(nodes[each.inputs[next + 1]].source->buffer);
        }
    }
    return buffers;
}

void separate_loads(draft& kernel) {
    const std::vector<value> shared = std::exchange(kernel.values, {});
    std::vector<int> ids(shared.size());
    std::vector<value> loads(shared.size());
    const auto renumber = [&](int& id) {
        if (shared[id].code == opcode::load) kernel.values.push_back(loads[id]);
        id = shared[id].code == opcode::load ? static_cast<int>(kernel.values.size()) - 1 : ids[id];
    };
    for (std::size_t id = 0; id < shared.size(); ++id) {
        value copy = shared[id];
        for_each_operand(copy, renumber);
        ids[id] = static_cast<int>(kernel.values.size());
        (copy.code == opcode::load ? loads[id] : kernel.values.emplace_back()) = copy;
    }
    for (store& each : kernel.stores) {
        renumber(each.source);
        for (term& part : each.place) {
            if (part.source >= 0) renumber(part.source);
        }
    }
    for (int& id : kernel.returned) renumber(id);
}

/// For each value, whether it is part of a function that is given no position.
std::vector<bool> outside_loops(const draft& kernel, const flat_node* algorithm) {
    std::vector<bool> is_outside(kernel.values.size());
    if (algorithm != nullptr) {
        auto returned = kernel.returned.begin();
        for (const step_form::function& declared : algorithm->form->functions) {
            for (std::size_t i = algorithm->form->leaves_returned(declared); i > 0; --i, ++returned) {
                if (declared.kind == step_form::role::function) is_outside[*returned] = true;
            }
        }
    }
    for (std::size_t id = kernel.values.size(); id-- > 0;) {
        const value& each = kernel.values[id];
        if (is_outside[id]) for_each_operand(each, [&](int operand) { is_outside[operand] = true; });
        if (each.code != opcode::reduce) continue;
        for (const int part : std::span(each.operands).subspan(each.as<reduce_value>().elements))
            is_outside[part] = true;
    }
    return is_outside;
}

void name_loops(affine& place, const draft& kernel, axis_set left_out) {
    for (std::size_t loop = 0; loop < kernel.extents.size(); ++loop) {
        const int source = loop_source(loop);
        if (contains(left_out, loop) || factor_of(place, source) != 0) continue;
        place.insert_at(std::ranges::lower_bound(place, source, {}, &term::source) - place.begin(), {source});
    }
}

}  // namespace

void store_operations_apart(std::vector<merged_node>& nodes) {
    const std::vector<uses> used = uses_of(nodes);
    const std::set<int> changing = changing_buffers(nodes);
    // What has effects, or reads what the kernel writes, must run exactly where it was written.
    std::vector<bool> is_pinned(nodes.size());
    for (std::size_t id = 0; id < nodes.size(); ++id) {
        merged_node& each = nodes[id];
        const flat_node& source = *each.source;
        is_pinned[id] = (source.kind == node_kind::stored && changing.contains(source.buffer)) ||
                        (source.kind == node_kind::pointer && as_pointer(source).is_written) ||
                        std::ranges::any_of(each.inputs, [&](int input) { return bool(is_pinned[input]); });
        each.is_stored_apart = !source.open && !is_pinned[id] && can_stand_alone(each, used[id], nodes);
    }
}

void make_universal(draft& kernel, const flat_node* algorithm) {
    separate_loads(kernel);
    const std::vector<bool> is_outside = outside_loops(kernel, algorithm);
    for (std::size_t id = 0; id < kernel.values.size(); ++id) {
        value& each = kernel.values[id];
        if (!is_outside[id] && (each.code == opcode::load || each.code == opcode::index))
            name_loops(each.place, kernel, 0);
    }
    for (store& each : kernel.stores) name_loops(each.place, kernel, kernel.reduced);
}

}  // namespace lazy::detail
