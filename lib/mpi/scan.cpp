// Each rank scans its own rows. The fold of the earlier ranks' last rows then joins them as pending elementwise work.
#include <array>

#include <lazy_array/mpi/algorithms.hpp>

#include "lib/core/extents.hpp"
#include "lib/mpi/agreement.hpp"
#include "lib/mpi/exchange.hpp"
#include "lib/mpi/partials.hpp"
#include "lib/mpi/partition.hpp"

namespace lazy::detail {
namespace {

using scan_function = std::function<any_array(any_array, std::int64_t axis)>;
using combine_function = std::function<any_array(any_array, any_array)>;

shard flattened(shard array) {
    const std::int64_t row_size = with_rows(array.local.shape(), 1).elements();
    const partition& rows = *array.rows;
    check_shape("scan", whole_shape(rows, array.local), 1);
    if (array.local.ndim() == 1) return array;
    return {make_partition(rows.ranks, [&](int rank) { return rows.count(rank) * row_size; }),
            std::move(array.local).reshape(own_rows(rows).count * row_size)};
}

shard scan_across(std::string_view name, shard array, optional_integer axis, const scan_function& scan,
                  const combine_function& combine) {
    if (!axis) array = flattened(std::move(array));
    const partition& rows = *array.rows;
    const shape whole = whole_shape(rows, array.local);
    const std::size_t along = normalize_axis(name, axis.value_or(0), whole.size());
    any_array scanned = scan(std::move(array.local), static_cast<std::int64_t>(along));
    if (along > 0 || whole.elements() == 0) return {array.rows, verified(std::move(scanned))};

    const row_range own = own_rows(rows);
    const any_array last =
        own.count > 0 ? slice_rows(scanned, {own.count - 1, 1}) : lazy::zeros(with_rows(whole, 1), scanned.dtype());
    const any_array totals = share_partials(name, rows, {last})[0];
    std::int64_t earlier = 0;
    for (int rank = 0; rank < rows.ranks.rank(); ++rank) earlier += rows.count(rank) > 0 ? 1 : 0;
    if (earlier == 0 || own.count == 0) return {array.rows, std::move(scanned)};
    return {array.rows, combine(slice_rows(evaluated(scan(totals, 0)), {earlier - 1, 1}), std::move(scanned))};
}

}  // namespace

shard cumulate_shards(op operation, shard array, optional_integer axis, std::optional<dtype> type) {
    return collectively(array.rows->ranks, [&]() -> shard {
        const dtype result = cumulate(operation, lazy::zeros(0, array.local.dtype()), {}, type).dtype();
        const auto scan = [&](any_array values, std::int64_t along) {
            return any_array(unchecked,
                             cumulate(operation, std::move(values), {.axis = along}, accumulator_for(result)));
        };
        const auto combine = [&](any_array before, any_array values) {
            operand operands[] = {std::move(before), std::move(values)};
            return any_array(unchecked, apply(operation, operands));
        };
        array = scan_across(operation == op::add ? "cumsum" : "cumprod", std::move(array), axis, scan, combine);
        return {array.rows, std::move(array.local).astype(result)};
    });
}

shard scan_shards(const traced_function& combine, shard array, optional_integer axis) {
    return collectively(array.rows->ranks, [&] {
        const auto scan = [&](any_array values, std::int64_t along) {
            return any_array(unchecked, scan_with(combine, std::move(values), {}, false, {.axis = along}));
        };
        return scan_across("inclusive_scan", std::move(array), axis, scan, [&](any_array before, any_array values) {
            const std::array<any_array, 2> both{std::move(before), std::move(values)};
            const handle* const scanned = &both[1];
            return any_array(unchecked,
                             broadcast_with(apply_traced(combine, both).astype(both[1].dtype()), {&scanned, 1}));
        });
    });
}

}  // namespace lazy::detail
