#include "lib/primitives/fused_work.hpp"

#include <algorithm>

#include "lib/linalg/products.hpp"
#include "lib/trace/rewrite.hpp"

namespace lazy::detail {
namespace {

/// Counts the references to the nodes that have been taken, other than those among them.
class loose_references {
public:
    explicit loose_references(const tail& after) : after_(after), count_(own(after.result())) {}

    void take_uses_by(const node& user) {
        count_ -= std::ranges::count_if(user.inputs, [&](const node_ref& input) { return after_.has(*input); });
    }
    void add(const node& taken) { count_ += own(taken); }
    bool any() const { return count_ > 0; }

private:
    std::int64_t own(const node& each) const { return each.references + (after_.entry_of(each).is_root ? 1 : 0); }

    const tail& after_;
    std::int64_t count_;
};

bool feeds_primitive(const tail& after, const node& value) {
    const auto is_value = [&](const node_ref& operand) {
        const node* shown = operand.get();
        while (shown->kind() == node_kind::view || shown->kind() == node_kind::reshape) shown = shown->inputs[0].get();
        return shown == &value;
    };
    return std::ranges::any_of(after.later(), [&](const walk::entry& entry) {
        return entry.target->kind() == node_kind::primitive && std::ranges::any_of(entry.target->inputs, is_value);
    });
}

/// A reduction's elements, and its functions.
std::pair<node_list, reducer> parts_of(const node& reduction) {
    const reduce_attributes attributes = as_reduce(reduction);
    const auto functions_at = [&](std::size_t list) {
        return sublist(reduction.inputs, attributes.elements + list * attributes.state, attributes.state);
    };
    const node_list elements = sublist(reduction.inputs, 0, attributes.elements);
    if (attributes.state > 0) return {elements, {functions_at(0), functions_at(1), functions_at(2)}};
    const type_id type = reduction.type.id();
    const node_ref combined = make_elementwise(reduction.operation, {make_parameter(0, type), make_parameter(1, type)});
    return {elements, {{make_literal_of_bits(attributes.identity, type)}, {combined}, {combined}}};
}

/// Appends functions whose first `own` parameters become those from `first` on, and the others those from `second` on.
void append_renumbered(node_list& list, const node_list& functions, std::size_t own, std::size_t first,
                       std::size_t second) {
    list.append(rewrite(functions, dependents(functions, open_parameter), [&](node& original, const node_list& inputs) {
        if (original.kind() != node_kind::parameter) return with_inputs(original, inputs, original.extents);
        const std::size_t position = as_parameter(original).position;
        return make_parameter(position < own ? first + position : second + position - own, original.type.id());
    }));
}

/// One fold whose state is those of all the reductions.
fused_work fold_of(const tail& after, const primitive_job& product, const node_list& reductions) {
    const shape extents = product_size(*product.operands[0], *product.operands[1]).extents();
    std::size_t parts = 0;
    for (const node_ref& each : reductions) parts += std::max<std::size_t>(as_reduce(*each).state, 1);
    fused_work work{{product.name, {}, product.operands, product.functions}, std::vector<node_list>(parts)};
    node_list elements;
    reducer all;
    for (const node_ref& each : reductions) {
        const auto [own_elements, own] = parts_of(*each);
        const std::size_t first = all.identity.size();
        append_renumbered(all.step, own.step, own.step.size(), first, parts + elements.size());
        append_renumbered(all.merge, own.merge, own.step.size(), first, parts + first);
        all.identity.append(own.identity);
        for (const node_ref& element : own_elements)
            elements.push_back(with_reshaped_arrays(after.expression_of(element), after.result().extents, extents));
        for (const node_ref& part : own.identity) work.job.results.push_back({part->type, each->extents});
        work.targets[first + as_reduce(*each).result].push_back(each);
    }
    work.job.attributes = product_fold_attributes{std::ssize(elements)};
    for (const node_list* list : {&elements, &all.identity, &all.step, &all.merge}) work.job.functions.append(*list);
    return work;
}

}  // namespace

std::optional<fused_work> find_fused_store(const tail& after, const primitive_job& job) {
    const bool is_product = std::holds_alternative<product_attributes>(job.attributes);
    loose_references loose(after);
    for (const walk::entry& entry : after.later()) {
        node* const user = entry.target;
        if (!after.has(*user)) continue;
        // Work that has to wait for another primitive, or a write, is left for that one to fuse.
        if (after.awaited_by(*user) != nullptr) break;
        loose.take_uses_by(*user);
        if (!loose.any() && (entry.is_root || (is_product && feeds_primitive(after, *user)))) {
            fused_work work{job, {{node_ref(user)}}};
            work.job.store = after.expression_of(node_ref(user));
            return work;
        }
        loose.add(*user);
    }
    return std::nullopt;
}

std::optional<fused_work> find_fused_folds(const tail& after, const primitive_job& job) {
    const shape& extents = after.result().extents;
    if (extents.empty() || extents.back() != job.operands[1]->extents.back()) return std::nullopt;
    const auto is_foldable = [&](const node& each) {
        const auto is_at_hand = [&](const node_ref& input) { return after.has(*input) || !after.reaches(*input); };
        return after.reaches(each) && folds_rows(each) && each.inputs[0]->extents == extents &&
               after.awaited_by(each) == nullptr && std::ranges::all_of(each.inputs, is_at_hand);
    };
    loose_references loose(after);
    node_list reductions;
    for (const walk::entry& entry : after.later()) {
        const node& user = *entry.target;
        if (!after.has(user) && !is_foldable(user)) continue;
        loose.take_uses_by(user);
        if (after.has(user)) {
            loose.add(user);
        } else {
            reductions.push_back(node_ref(entry.target));
        }
    }
    if (loose.any() || reductions.empty()) return std::nullopt;
    return fold_of(after, job, reductions);
}

}  // namespace lazy::detail
