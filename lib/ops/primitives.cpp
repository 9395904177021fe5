#include "lib/ops/primitives.hpp"

#include <algorithm>

#include <lazy_array/elementwise.hpp>

#include "lib/exec/transfer.hpp"
#include "lib/ops/conversion.hpp"
#include "lib/ops/tracing.hpp"
#include "lib/primitives/rules.hpp"
#include "lib/primitives/table.hpp"

namespace lazy::detail {

node_list results_of(const primitive_job& job) {
    require_lowering(job.name, job.attributes);
    for (const result_spec& each : job.results) check_shape(job.name, each.extents, each.type.itemsize());
    const auto has_elements = [](const result_spec& each) { return each.extents.elements() > 0; };
    if (std::ranges::any_of(job.results, has_elements)) check_primitive(job);
    node_list results = make_primitive(job);
    for (node_ref& each : results) {
        if (each->extents.elements() > 0) continue;
        each = make_stored(no_memory(), each->type, each->extents, dense_layout(each->extents, each->type.itemsize()));
    }
    return results;
}

node_list function_of(op operation, dtype type) {
    std::size_t position = 0;
    operand operands[] = {array_of(parameter_of(type, position)), array_of(parameter_of(type, position))};
    return leaves_of(node_of(apply(operation, operands)));
}

node_list function_of(const traced_function& function, dtype type) {
    return leaves_of(convert(node_of(function.result), type));
}

}  // namespace lazy::detail
