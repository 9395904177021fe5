// Scatter, gather and rebalancing: each says which rows every rank wants.
#include <algorithm>
#include <array>

#include <fmt/format.h>
#include <lazy_array/creation.hpp>
#include <lazy_array/mpi/movement.hpp>

#include "lib/mpi/agreement.hpp"
#include "lib/mpi/exchange.hpp"
#include "lib/mpi/partition.hpp"

namespace lazy::detail {
namespace {

void require_rank(std::string_view name, const mpi::communicator& ranks, int root) {
    if (root < 0 || root >= ranks.size()) {
        throw value_error(fmt::format("{}: there is no rank {} among {}", name, root, ranks.size()));
    }
}

partition_ref all_on(const mpi::communicator& ranks, int root, std::int64_t rows) {
    return make_partition(ranks, [&](int rank) { return rank == root ? rows : 0; });
}

shard repartition(std::string_view operation, const shard& array, const partition_ref& target) {
    if (target->starts == array.rows->starts) {
        agree(target->ranks, step_on(operation, array));
        return {array.rows, verified(array.local)};
    }
    const auto wanted = [&](int rank) { return std::vector{rows_of(*target, rank)}; };
    return {target, upload_beside(array.local, fetch_rows(operation, array, wanted))};
}

}  // namespace

shard scatter_rows(any_array whole, int root, const mpi::communicator& ranks) {
    return collectively(ranks, [&] {
        require_rank("scatter", ranks, root);
        shape extents = whole.shape();
        const std::string operation = fmt::format("scatter from rank {}", root);
        agree(ranks, operation);
        std::array<std::int64_t, 1 + max_rank> description{std::ssize(extents)};
        std::ranges::copy(extents, description.begin() + 1);
        MPI_Bcast(description.data(), static_cast<int>(description.size()), MPI_INT64_T, root, ranks.internal());

        extents = std::span(description).subspan(1, static_cast<std::size_t>(description[0]));
        if (extents.empty()) throw shape_error("scatter: an array of shape () has no axis to split");
        if (ranks.rank() != root) whole = lazy::zeros(with_rows(extents, 0), whole.dtype());
        return repartition(operation, {all_on(ranks, root, extents[0]), std::move(whole)},
                           even_partition(ranks, extents[0]));
    });
}

handle gather_rows(const shard& array, int root) {
    return collectively(array.rows->ranks, [&]() -> handle {
        require_rank("gather", array.rows->ranks, root);
        const partition_ref target = all_on(array.rows->ranks, root, array.rows->rows());
        return repartition(fmt::format("gather to rank {}", root), array, target).local;
    });
}

handle allgather_rows(const shard& array) {
    return collectively(array.rows->ranks, [&] { return replicate("allgather", array); });
}

shard rebalance(const shard& array) {
    return collectively(array.rows->ranks, [&] {
        return repartition("rebalance", array, even_partition(array.rows->ranks, array.rows->rows()));
    });
}

}  // namespace lazy::detail
