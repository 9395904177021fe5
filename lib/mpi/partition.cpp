#include "lib/mpi/partition.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <lazy_array/mpi/movement.hpp>

#include "lib/mpi/agreement.hpp"

namespace lazy::detail {
namespace {

std::string describe(const partition& rows) {
    return fmt::format("{} rows split at [{}]", rows.rows(),
                       fmt::join(rows.starts.begin() + 1, rows.starts.end() - 1, ", "));
}

}  // namespace

partition_ref make_partition(const mpi::communicator& ranks, const std::function<std::int64_t(int)>& count) {
    std::vector<std::int64_t> starts{0};
    for (int rank = 0; rank < ranks.size(); ++rank) {
        std::int64_t next = 0;
        if (__builtin_add_overflow(starts.back(), count(rank), &next)) {
            throw shape_error("the ranks together have too many rows for any array");
        }
        starts.push_back(next);
    }
    return std::make_shared<const partition>(partition{ranks, std::move(starts)});
}

partition_ref even_partition(const mpi::communicator& ranks, std::int64_t rows) {
    return make_partition(ranks, [&](int rank) { return rows / ranks.size() + (rank < rows % ranks.size() ? 1 : 0); });
}

row_range rows_of(const partition& rows, int rank) { return {rows.first(rank), rows.count(rank)}; }

void require_same_split(std::string_view name, const partition& first, const partition& second) {
    if (&first == &second) return;
    if (first.ranks != second.ranks) throw shape_error(fmt::format("{}: the arrays' communicators differ", name));
    if (first.starts == second.starts) return;
    throw shape_error(fmt::format("{}: {} do not match {}{}", name, describe(first), describe(second),
                                  first.rows() == second.rows() ? "; rebalance the arrays" : ""));
}

void require_first_axis(std::string_view name, const handle& array) {
    if (array.ndim() == 0) throw shape_error(fmt::format("{}: an array of shape () has no axis to split", name));
}

shape with_rows(shape extents, std::int64_t rows) {
    extents[0] = rows;
    return extents;
}

any_array slice_rows(any_array array, row_range rows) {
    if (rows.count == array.shape()[0]) return array;
    return std::move(array)(slice(rows.first, rows.first + rows.count));
}

any_array broadcast_part(any_array whole, int ndim, row_range rows) {
    if (whole.ndim() < ndim || whole.shape()[0] == 1) return whole;
    return slice_rows(std::move(whole), rows);
}

shape whole_shape(const partition& rows, const handle& local) {
    const shape extents = local.shape();
    if (extents.empty() || extents[0] != own_rows(rows).count) {
        throw shape_error(fmt::format("rank {} has {} rows of this sharded array, which shape {} does not",
                                      rows.ranks.rank(), own_rows(rows).count, to_string(extents)));
    }
    return with_rows(extents, rows.rows());
}

std::string step_on(std::string_view operation, const shard& array) {
    return fmt::format("{} of {} {}, with {}", operation, array.local.dtype().name(),
                       to_string(whole_shape(*array.rows, array.local)), describe(*array.rows));
}

shard join_shards(std::string_view name, any_array local, const mpi::communicator& ranks) {
    return collectively(ranks, [&]() -> shard {
        require_first_axis(name, local);
        const shape extents = local.shape();
        agree(ranks, fmt::format("{} of {} rows of shape {}", name, local.dtype().name(),
                                 to_string(std::span(extents.begin() + 1, extents.end()))));
        std::vector<std::int64_t> counts(static_cast<std::size_t>(ranks.size()));
        MPI_Allgather(extents.data(), 1, MPI_INT64_T, counts.data(), 1, MPI_INT64_T, ranks.internal());
        return {make_partition(ranks, [&](int rank) { return counts[static_cast<std::size_t>(rank)]; }),
                std::move(local)};
    });
}

shard split_whole(any_array whole, const mpi::communicator& ranks) {
    require_first_axis("shard", whole);
    const partition_ref rows = even_partition(ranks, whole.shape()[0]);
    return {rows, slice_rows(std::move(whole), own_rows(*rows))};
}

}  // namespace lazy::detail
