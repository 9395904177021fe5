#include "lib/linalg/library_call.hpp"

#include "lib/exec/evaluate.hpp"
#include "lib/exec/index_checks.hpp"
#include "lib/exec/transfer.hpp"

namespace lazy::detail {
namespace {

small_vector<node*, 4> roots_of(const node_list& values) {
    small_vector<node*, 4> roots;
    for (const node_ref& each : values) roots.push_back(each.get());
    return roots;
}

small_vector<queue*, 2> owners_of(const node_list& inputs) {
    small_vector<queue*, 2> owners;
    for (const node_ref& each : inputs) {
        require_memory(*each->memory);
        owners.push_back(each->memory->owner);
    }
    return owners;
}

struct rearrangement {
    node_kind kind;
    number_list map;
    shape extents;
};

}  // namespace

node_list defer_call(std::string_view name, const node_list& inputs, std::span<const result_spec> results,
                     primitive_call::function run, std::function<std::string_view(const device_traits&)> manner) {
    const auto work = std::make_shared<primitive_call>(name, std::move(run));
    work->manner = std::move(manner);
    node_list nodes;
    for (const auto& [type, extents] : results) {
        check_shape(name, extents, type.itemsize());
        nodes.push_back(extents.elements() > 0
                            ? make_deferred(work, inputs, nodes.size(), type, extents)
                            : make_stored(no_memory(), type, extents, dense_layout(extents, type.itemsize())));
    }
    return nodes;
}

node_ref store_without_copying(const node_ref& value) {
    std::vector<rearrangement> steps;
    node_ref base = value;
    std::unique_lock lock(graph_mutex());
    while (base->kind() == node_kind::view || base->kind() == node_kind::reshape) {
        const node& source = *base->inputs[0];
        // A slice of an expression costs less than all of it.
        if (!source.is_stored() && source.extents.elements() > base->extents.elements()) break;
        steps.push_back({base->kind(), base->numbers, base->extents});
        base = base->inputs[0];
    }
    lock.unlock();
    evaluate(base);
    for (auto step = steps.rbegin(); step != steps.rend(); ++step) {
        base = step->kind == node_kind::view
                   ? make_view(std::move(base), index_map(step->map, step->extents.size()), step->extents)
                   : make_reshape(std::move(base), step->extents);
    }
    evaluate(base);
    return base;
}

rehearsal* rehearsal_for(const node_list& inputs) { return rehearsal_of(roots_of(inputs)); }

queue& queue_for(const node_list& inputs) { return queue_for(std::span<node* const>(roots_of(inputs))); }

library_call::library_call(const node_list& inputs)
    : owners_(owners_of(inputs)), target_(choose_queue(owners_)), order_(target_, owners_) {
    const std::lock_guard lock(graph_mutex());
    for (const node_ref& each : inputs) checks_ = index_checks::join(checks_, each->memory->checks);
}

node_ref library_call::allocate(dtype type, const shape& extents) const {
    node_ref result = detail::allocate(target_, type, extents);
    result->memory->checks = checks_;
    return result;
}

shape leading(const shape& extents, std::size_t count) { return std::span(extents).first(extents.size() - count); }

shape joined(shape first, const shape& rest) {
    first.append(rest);
    return first;
}

}  // namespace lazy::detail
