#include <algorithm>
#include <array>

#include <fmt/format.h>
#include <lazy_array/mpi/elementwise.hpp>

#include "lib/core/extents.hpp"
#include "lib/mpi/partition.hpp"

namespace lazy::detail {
namespace {

/// Checks the operands as whole arrays, so that every rank finds the same fault, and cuts them to this rank's rows.
partition_ref align(std::string_view name, std::span<sharded_operand> operands) {
    partition_ref rows =
        std::ranges::find_if(operands, [](const sharded_operand& each) { return each.rows != nullptr; })->rows;
    shape result;
    for (const auto& [split, value] : operands) {
        if (!value.weak) broadcast_into(name, result, split ? whole_shape(*split, value.array) : value.array.shape());
    }
    const auto ndim = static_cast<int>(result.size());
    for (auto& [split, value] : operands) {
        if (split) {
            require_same_split(name, *rows, *split);
            if (value.array.ndim() == ndim && split->rows() == result[0]) continue;
            throw shape_error(fmt::format("{}: a sharded array of shape {} cannot broadcast to {}; allgather it", name,
                                          to_string(whole_shape(*split, value.array)), to_string(result)));
        }
        if (!value.weak) value.array = broadcast_part({unchecked, std::move(value.array)}, ndim, own_rows(*rows));
    }
    return rows;
}

}  // namespace

shard apply_to_shards(op operation, std::span<sharded_operand> operands) {
    partition_ref rows = align(info(operation).name, operands);
    std::vector<operand> local;
    for (sharded_operand& each : operands) local.push_back(std::move(each.value));
    return {std::move(rows), {unchecked, detail::apply(operation, local)}};
}

void update_shard(const partition_ref& rows, handle& local, op operation, sharded_operand value) {
    std::array operands{sharded_operand(local), std::move(value)};
    operands[0].rows = rows;
    align(info(operation).name, operands);
    // A second reference would keep the write from going in place.
    operands[0].value = false;
    update_whole(local, operation, std::move(operands[1].value));
}

}  // namespace lazy::detail
