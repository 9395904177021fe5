#include "lib/primitives/table.hpp"

#include <algorithm>
#include <optional>

#include "lib/algorithms/lowerings.hpp"
#include "lib/linalg/availability.hpp"
#include "lib/linalg/lowerings.hpp"

namespace lazy::detail {
namespace {

struct row {
    std::string_view primitive;
    node_list (*lowering)(executor&, const primitive_job&);
    /// Whether it can do elementwise work as it stores a single real result.
    bool fuses_store = false;
    /// Without this library, the row is missing.
    std::optional<library> needs = {};
};

constexpr row table[] = {
    {.primitive = scan_attributes::name, .lowering = lower_scan, .fuses_store = true},
    {.primitive = fold_attributes::name, .lowering = lower_fold, .fuses_store = true},
    {.primitive = fold_segments_attributes::name, .lowering = lower_fold_segments, .fuses_store = true},
    {.primitive = sort_attributes::name, .lowering = lower_sort, .fuses_store = true},
    {.primitive = select_neighbours_attributes::name, .lowering = lower_select_neighbours},
    {.primitive = select_first_attributes::name, .lowering = lower_select_first},
    {.primitive = count_attributes::name, .lowering = lower_count, .fuses_store = true},
    {.primitive = compact_attributes::name, .lowering = lower_compact},
    {.primitive = permute_attributes::name, .lowering = lower_permute},
    {.primitive = scatter_attributes::name, .lowering = lower_scatter},
    {.primitive = scatter_add_attributes::name, .lowering = lower_scatter_add},
    {.primitive = product_attributes::name, .lowering = lower_product, .fuses_store = true},
    {.primitive = product_fold_attributes::name, .lowering = lower_product_fold},
    {.primitive = attention_attributes::name, .lowering = lower_attention},
    {.primitive = factorisation_attributes::name, .lowering = lower_factorisation, .needs = library::lapack},
    {.primitive = transform_attributes::name, .lowering = lower_transform, .needs = library::vkfft},
};
static_assert(std::size(table) == std::variant_size_v<primitive_attributes>);

const row& row_for(std::string_view name, const primitive_attributes& attributes) {
    const row& found = *std::ranges::find(table, name_of(attributes), &row::primitive);
    if (found.needs && !is_available(*found.needs)) refuse_missing(name, *found.needs);
    return found;
}

}  // namespace

void require_lowering(std::string_view name, const primitive_attributes& attributes) { row_for(name, attributes); }

bool takes_store(const primitive_job& job) {
    return job.results.size() == 1 && !is_compound(job.results[0].type.id()) &&
           row_for(job.name, job.attributes).fuses_store;
}

node_list lower(executor& place, const primitive_job& job) {
    return row_for(job.name, job.attributes).lowering(place, job);
}

}  // namespace lazy::detail
