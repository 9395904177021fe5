#include "lib/primitives/tail.hpp"

#include <algorithm>

#include "lib/graph/attributes.hpp"
#include "lib/trace/rewrite.hpp"

namespace lazy::detail {

tail::tail(const walk& nodes, const node& result) : nodes_(nodes), result_(result), notes_(nodes.entries().size()) {
    notes_[result.walk_position] = {make_parameter(0, result.type.id()), true};
    for (const walk::entry& entry : nodes.entries()) {
        node& user = *entry.target;
        if (&user == &result) continue;
        note& own = notes_[user.walk_position];
        bool is_pure = is_elementwise(user.kind()) && user.open == 0 && user.extents == result.extents;
        for (const node_ref& input : user.inputs) {
            own.is_reached |= reaches(*input);
            if (own.awaited == nullptr) own.awaited = awaited_by(*input);
            is_pure = is_pure && (has(*input) || !reaches(*input));
        }
        const node_kind kind = user.kind();
        if (own.awaited == nullptr &&
            (kind == node_kind::primitive || kind == node_kind::leaf || kind == node_kind::update))
            own.awaited = &user;
        if (!is_pure || !own.is_reached) continue;
        node_list inputs;
        for (const node_ref& input : user.inputs) inputs.push_back(expression_of(input));
        own.expression = with_inputs(user, inputs);
    }
}

node_ref tail::expression_of(const node_ref& each) const {
    return has(*each) ? notes_[each->walk_position].expression : each;
}

bool folds_rows(const node& each) {
    if (each.kind() != node_kind::reduce || each.open != 0) return false;
    const reduce_attributes attributes = as_reduce(each);
    return !attributes.is_ordered && attributes.axes == axis_bit(each.inputs[0]->extents.size() - 1);
}

}  // namespace lazy::detail
