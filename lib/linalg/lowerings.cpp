#include "lib/linalg/lowerings.hpp"

#include "lib/core/storage.hpp"
#include "lib/linalg/solvers.hpp"

namespace lazy::detail {

node_list lower_factorisation(executor& place, const primitive_job& job) {
    if (std::optional<node_list> results = solve_on_device(place, job)) return std::move(*results);
    node_list inputs;
    for (const node_ref& each : job.operands) inputs.push_back(store_dense(place, each));
    return place.call(lapack_call{job.name, job.as<factorisation_attributes>()}, inputs, job.results);
}

node_list lower_transform(executor& place, const primitive_job& job) {
    node_ref input = store_dense(place, job.operands[0]);
    // The kernels load whole complex numbers, to which the user's memory need not be aligned.
    if (as_stored(*input).offset != 0 || input->memory->is_borrowed)
        input = store_dense(place, make_copy(std::move(input)));
    return place.call(job.as<transform_attributes>().spec, {input}, job.results);
}

}  // namespace lazy::detail
