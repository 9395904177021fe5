#include <fmt/format.h>
#include <fmt/ranges.h>

#include <lazy_array/assembly.hpp>
#include <lazy_array/mpi/algorithms.hpp>

#include "lib/mpi/agreement.hpp"
#include "lib/mpi/exchange.hpp"
#include "lib/mpi/partials.hpp"
#include "lib/mpi/partition.hpp"

namespace lazy::detail {
namespace {

/// The edges that the whole array has are those of its ranks' least and greatest elements.
any_array measured_edges(const shard& array, const histogram_bins& bins) {
    const any_array values = array.local.size() > 0 ? array.local : lazy::zeros(1, array.local.dtype());
    const auto extremes = share_partials("histogram", *array.rows, {min(values).reshape(1), max(values).reshape(1)});
    return {unchecked, histogram(lazy::concatenate(extremes), bins, {}, {}).second};
}

std::pair<handle, handle> histogram_across(shard array, const histogram_bins& bins, const histogram_range& range,
                                           std::optional<shard> weights) {
    const shape whole = whole_shape(*array.rows, array.local);
    std::optional<any_array> own_weights;
    if (weights) {
        require_same_split("histogram", *array.rows, *weights->rows);
        own_weights = std::move(weights->local);
    }
    const bool measures = !bins.edges && !range.bounds && whole.elements() > 0;
    const histogram_bins chosen = measures ? histogram_bins(measured_edges(array, bins)) : bins;
    auto [counts, edges] = histogram(std::move(array.local), chosen, range, std::move(own_weights));

    const auto [low, high] = range.bounds.value_or(std::pair<scalar, scalar>(0, 0));
    std::vector<double> limits;
    for (const scalar& each : chosen.edges.value_or(std::vector{low, high})) limits.push_back(each.real());
    const std::string operation = fmt::format("histogram({})", fmt::join(limits, ", "));
    const dtype type = counts.dtype();
    const partition_ref everyone = even_partition(array.rows->ranks, array.rows->ranks.size());
    any_array all = replicate(operation, {everyone, {unchecked, reshape(std::move(counts), {1, -1})}});
    return {evaluated({unchecked, reduce(reduction::sum, std::move(all), {.axis = 0}, type)}), std::move(edges)};
}

}  // namespace

std::pair<handle, handle> histogram_of_shards(shard array, const histogram_bins& bins, const histogram_range& range,
                                              std::optional<shard> weights) {
    return collectively(array.rows->ranks,
                        [&] { return histogram_across(std::move(array), bins, range, std::move(weights)); });
}

}  // namespace lazy::detail
