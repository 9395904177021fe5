#include "lib/linalg/lowerings.hpp"

#include "lib/core/storage.hpp"

namespace lazy::detail {
namespace {

node_ref transposed(const node_ref& stack) {
    return move_axis(stack, stack->extents.size() - 1, stack->extents.size() - 2);
}

}  // namespace

node_list lower_factorisation(executor& place, const primitive_job& job) {
    node_list inputs;
    std::size_t rank = 0;
    for (const node_ref& each : job.operands) {
        inputs.push_back(store_dense(place, transposed(store_without_copying(place, each))));
        rank = std::max(rank, each->extents.size());
    }
    // The results that have the operands' rank are matrices.
    std::vector<result_spec> by_columns = job.results;
    for (result_spec& each : by_columns) {
        if (each.extents.size() == rank) std::swap(each.extents[rank - 1], each.extents[rank - 2]);
    }
    node_list results = place.call(lapack_call{job.name, job.as<factorisation_attributes>()}, inputs, by_columns);
    for (std::size_t i = 0; i < results.size(); ++i) {
        if (job.results[i].is_wanted && results[i]->extents.size() == rank)
            results[i] = store_dense(place, transposed(results[i]));
    }
    return results;
}

node_list lower_transform(executor& place, const primitive_job& job) {
    node_ref input = store_dense(place, store_without_copying(place, job.operands[0]));
    // The kernels load whole complex numbers, to which the user's memory need not be aligned.
    if (as_stored(*input).offset != 0 || input->memory->is_borrowed)
        input = store_dense(place, make_copy(std::move(input)));
    return place.call(job.as<transform_attributes>().spec, {input}, job.results);
}

}  // namespace lazy::detail
