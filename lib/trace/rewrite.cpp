#include "lib/trace/rewrite.hpp"

#include <algorithm>
#include <unordered_map>

#include "lib/graph/node_copy.hpp"
#include "lib/graph/primitive.hpp"

namespace lazy::detail {

std::span<const node_ref> free_inputs(const node& user) {
    const std::span<const node_ref> all(user.inputs);
    if (user.kind() == node_kind::primitive) return all.first(user.call->operands());
    return user.kind() == node_kind::reduce ? all.first(as_reduce(user).elements) : all;
}

std::vector<node*> dependents(const node_list& roots, std::uint8_t bits, const is_variable& selects) {
    std::vector<node*> order;
    std::unordered_map<const node*, bool> depends;
    std::vector<std::pair<node*, std::size_t>> stack;
    const auto enter = [&](const node_ref& next) {
        if ((next->open & bits) != 0 && depends.emplace(next.get(), false).second) stack.emplace_back(next.get(), 0);
    };
    for (const node_ref& root : roots) {
        for (enter(root); !stack.empty();) {
            node* const current = stack.back().first;
            const auto inputs = free_inputs(*current);
            if (stack.back().second < inputs.size()) {
                enter(inputs[stack.back().second++]);
                continue;
            }
            stack.pop_back();
            const bool does = inputs.empty() ? !selects || selects(*current)
                                             : std::ranges::any_of(inputs, [&](const node_ref& input) {
                                                   return (input->open & bits) != 0 && depends.at(input.get());
                                               });
            depends[current] = does;
            if (does) order.push_back(current);
        }
    }
    return order;
}

node_ref with_inputs(const node& original, const node_list& inputs, shape extents) {
    check_shape("operator", extents, original.type.itemsize());
    node_ref copy = copy_without_inputs(original, std::move(extents));
    for (const node_ref& input : inputs) add_input(*copy, input);
    copy->inputs.append(std::span(original.inputs).subspan(inputs.size()));
    if (original.kind() == node_kind::loop) copy->open &= ~open_loop(as_loop(original).level);
    return copy;
}

node_ref with_inputs(const node& original, const node_list& inputs) {
    shape extents;
    for (const node_ref& each : inputs) broadcast_into("operator", extents, each->extents);
    return with_inputs(original, inputs, std::move(extents));
}

node_list rewrite(const node_list& roots, std::span<node* const> order,
                  const std::function<node_ref(node& original, node_list inputs)>& rule) {
    std::unordered_map<const node*, node_ref> replacements;
    const auto replaced = [&](std::span<const node_ref> originals) {
        node_list list;
        for (const node_ref& each : originals) {
            const auto found = replacements.find(each.get());
            list.push_back(found != replacements.end() ? found->second : each);
        }
        return list;
    };
    for (node* const each : order) replacements[each] = rule(*each, replaced(free_inputs(*each)));
    return replaced(roots);
}

}  // namespace lazy::detail
