// The primitive `sort`: which columns its passes carry, and where its groups and its store come in.
#include "lib/algorithms/lowerings.hpp"
#include "lib/algorithms/sort_passes.hpp"

namespace lazy::detail {

node_list lower_sort(executor& place, const primitive_job& job) {
    const auto& sort = job.as<sort_attributes>();
    const ordering order{.keys = static_cast<std::size_t>(sort.keys),
                         .descending = sort.descending,
                         .begin_bit = sort.begin_bit,
                         .end_bit = sort.end_bit,
                         .less = job.functions.empty() ? node_ref() : job.functions[0],
                         .has_rows = job.results[0].extents.size() > 1};
    shape lines = job.results[0].extents;
    const std::size_t last = lines.size() - 1;
    const std::int64_t length = lines[sort.axis];
    lines.erase_at(sort.axis);
    lines.push_back(length);

    // The last pass writes only the columns that are wanted, or what the store makes of the one that is.
    const node_list columns = parameters_like(job.operands);
    const std::size_t first_result = columns.size() - (sort.has_groups ? 1 : 0) - job.results.size();
    node_list kept = sort.has_groups ? node_list{columns.back()} : node_list{};
    for (std::size_t i = 0; i < job.results.size(); ++i) {
        if (job.results[i].is_wanted) kept.push_back(columns[first_result + i]);
    }
    const auto finish = [&](const node_list& elements) {
        if (!job.store || place.is_host()) return elements;
        return node_list{flatten(move_axis(stored_value(job, elements[0]), sort.axis, last))};
    };
    node_list sorted = sort_columns(place, job.operands, length, order, sort.has_groups ? kept : finish(kept));
    if (sort.has_groups)
        sorted =
            sort_by_small_key(place, sorted, length + 1, finish(sublist(parameters_like(sorted), 1, kept.size() - 1)));

    node_list results;
    const node_ref* next = sorted.begin();
    for (const result_spec& each : job.results)
        results.push_back(each.is_wanted ? move_axis(make_reshape(*next++, lines), last, sort.axis) : node_ref());
    if (job.store && place.is_host()) results[0] = stored_value(job, results[0]);
    // Elementwise work is known to give row-major memory.
    return job.store ? node_list{store_dense(place, results[0])} : results;
}

}  // namespace lazy::detail
