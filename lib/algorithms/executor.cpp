#include "lib/algorithms/executor.hpp"

namespace lazy::detail {
namespace {

struct rearrangement {
    node_kind kind;
    index_map map;
    shape extents;
};

}  // namespace

node_ref store_dense(executor& place, node_ref value) {
    if (!value->is_stored()) place.launch({value}, keep_held::when_repeated);
    if (is_dense(*value)) return value;
    value = make_copy(std::move(value));
    place.launch({value}, keep_held::when_repeated);
    return value;
}

node_ref store_without_copying(executor& place, const node_ref& value) {
    std::vector<rearrangement> steps;
    node_ref base = value;
    std::unique_lock lock(graph_mutex());
    while (base->kind() == node_kind::view || base->kind() == node_kind::reshape) {
        const node& source = *base->inputs[0];
        // A slice of an expression costs less than all of it.
        if (!source.is_stored() && source.extents.elements() > base->extents.elements()) break;
        steps.push_back({base->kind(), as_view(*base), base->extents});
        base = base->inputs[0];
    }
    lock.unlock();
    place.launch({base}, keep_held::when_repeated);
    for (auto step = steps.rbegin(); step != steps.rend(); ++step) {
        base = step->kind == node_kind::view ? make_view(std::move(base), step->map, step->extents)
                                             : make_reshape(std::move(base), step->extents);
    }
    place.launch({base}, keep_held::when_repeated);
    return base;
}

}  // namespace lazy::detail
