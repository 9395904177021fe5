#include "lib/mpi/agreement.hpp"

#include <array>
#include <cstdint>
#include <exception>

#include <fmt/format.h>
#include <lazy_array/error.hpp>

namespace lazy::detail {
namespace {

/// The lowest rank that gives true, or the number of ranks.
int first_rank_where(const mpi::communicator& ranks, bool holds) {
    int first = holds ? ranks.rank() : ranks.size();
    MPI_Allreduce(MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN, ranks.internal());
    return first;
}

}  // namespace

void agree(const mpi::communicator& ranks, std::string_view step) {
    // The bits that all ranks have set and those that all have clear cover the word only if the hashes are equal.
    const std::uint64_t hash = std::hash<std::string_view>{}(step);
    std::array common{hash, ~hash};
    MPI_Allreduce(MPI_IN_PLACE, common.data(), 2, MPI_UINT64_T, MPI_BAND, ranks.internal());
    if (common[0] == ~common[1]) return;

    const std::string expected = broadcast_text(ranks, std::string(step), 0);
    const int other = first_rank_where(ranks, step != expected) % ranks.size();
    throw value_error(fmt::format("the ranks are out of step: rank 0 is at {}, but rank {} is at {}", expected, other,
                                  broadcast_text(ranks, std::string(step), other)));
}

void fail_together(const mpi::communicator& ranks, const std::function<void()>& action) {
    std::exception_ptr failure;
    std::string message;
    try {
        action();
    } catch (const std::exception& thrown) {
        failure = std::current_exception();
        message = thrown.what();
    }
    const int failed = first_rank_where(ranks, failure != nullptr);
    if (failed == ranks.size()) return;
    message = broadcast_text(ranks, message, failed);
    if (failure) std::rethrow_exception(failure);
    throw io_error(fmt::format("{} (on rank {})", message, failed));
}

std::string broadcast_text(const mpi::communicator& ranks, std::string text, int root) {
    auto length = static_cast<int>(text.size());
    MPI_Bcast(&length, 1, MPI_INT, root, ranks.internal());
    text.resize(static_cast<std::size_t>(length));
    MPI_Bcast(text.data(), length, MPI_CHAR, root, ranks.internal());
    return text;
}

}  // namespace lazy::detail
