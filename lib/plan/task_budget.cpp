#include "lib/plan/task_budget.hpp"

#include <algorithm>
#include <iterator>

namespace lazy::detail {

void task_budget::add_need(int id, const merged_node& needed) {
    const flat_node& source = *needed.source;
    if (!needed.inputs.empty() && !source.open) storable_.insert(id);
    if (source.kind == node_kind::constant && constants_.insert(id).second)
        argument_bytes_ += static_cast<int>(size_of(register_type(source.type.id())));
}

void task_budget::add_work(const flat_node& computed) { cost_ += std::max(own_cost(computed), 1); }

void task_budget::add_load(int slot, const location& at) {
    const int limits = at.overhangs ? 2 : 0;
    argument_bytes_ += index_bytes * (1 + limits);
    if (sources_.insert(slot).second)
        argument_bytes_ += index_bytes * (1 + std::min(static_cast<int>(at.coordinates.size()), usual_strides));
}

void task_budget::add_store() { argument_bytes_ += index_bytes; }

footprint task_budget::taken_before(int id) const {
    footprint size = taken();
    size.buffers += static_cast<int>(std::distance(storable_.begin(), storable_.upper_bound(id)));
    return size;
}

}  // namespace lazy::detail
