#include "lib/mpi/agreement.hpp"

#include <array>
#include <cstdint>
#include <exception>
#include <new>
#include <system_error>
#include <utility>

#include <fmt/format.h>
#include <lazy_array/error.hpp>

namespace lazy::detail {
namespace {

enum class progress { outside, running, failed_on_all };

/// Of this thread's collective operation.
thread_local progress current = progress::outside;

struct error_kind {
    bool (*describes)(const std::exception*);
    void (*raise)(const std::string&);
};

/// An `Error` stands on the other ranks for a `Cause`.
template <class Error, class Cause = Error>
constexpr error_kind kind_of_error{
    [](const std::exception* failure) { return dynamic_cast<const Cause*>(failure) != nullptr; },
    [](const std::string& message) { throw Error(message); }};

constexpr std::array error_kinds{
    kind_of_error<shape_error>,
    kind_of_error<type_error>,
    kind_of_error<index_error>,
    kind_of_error<value_error>,
    kind_of_error<io_error>,
    kind_of_error<device_error>,
    kind_of_error<compile_error>,
    kind_of_error<out_of_memory>,
    kind_of_error<out_of_memory, std::bad_alloc>,
    kind_of_error<io_error, std::system_error>,
    kind_of_error<error, std::exception>,
};

/// The lowest rank that gives true, or the number of ranks.
int first_rank_where(const mpi::communicator& ranks, bool holds) {
    int first = holds ? ranks.rank() : ranks.size();
    MPI_Allreduce(MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN, ranks.internal());
    return first;
}

struct meeting {
    bool is_in_step;
    bool has_failure;
};

meeting meet(const mpi::communicator& ranks, std::string_view step, bool has_failed) {
    // The bits that all ranks have set and those that all have clear cover the word only if the hashes are equal.
    const std::uint64_t hash = std::hash<std::string_view>{}(step);
    std::array<std::uint64_t, 3> common{hash, ~hash, has_failed ? 0U : 1U};
    MPI_Allreduce(MPI_IN_PLACE, common.data(), common.size(), MPI_UINT64_T, MPI_BAND, ranks.internal());
    return {common[0] == ~common[1], common[2] == 0};
}

/// Tells every rank of the first failure. Those that have none of their own, and give null, throw it.
void spread_failure(const mpi::communicator& ranks, const std::exception* own) {
    const int failed = first_rank_where(ranks, own != nullptr);
    int kind = 0;
    while (own != nullptr && !error_kinds[kind].describes(own)) ++kind;
    MPI_Bcast(&kind, 1, MPI_INT, failed, ranks.internal());
    const std::string message = broadcast_text(ranks, own != nullptr ? own->what() : "", failed);
    if (own == nullptr) error_kinds[kind].raise(fmt::format("{} (on rank {})", message, failed));
}

void report_failure(const mpi::communicator& ranks, const std::exception& failure) {
    if (std::exchange(current, progress::outside) == progress::failed_on_all) return;
    meet(ranks, {}, true);
    spread_failure(ranks, &failure);
}

}  // namespace

void agree(const mpi::communicator& ranks, std::string_view step) {
    const meeting outcome = meet(ranks, step, false);
    if (outcome.is_in_step && !outcome.has_failure) return;
    if (current == progress::running) current = progress::failed_on_all;
    if (outcome.has_failure) spread_failure(ranks, nullptr);

    const std::string expected = broadcast_text(ranks, std::string(step), 0);
    const int other = first_rank_where(ranks, step != expected) % ranks.size();
    throw value_error(fmt::format("the ranks are out of step: rank 0 is at {}, but rank {} is at {}", expected, other,
                                  broadcast_text(ranks, std::string(step), other)));
}

void run_collectively(const mpi::communicator& ranks, const std::function<void()>& body) {
    if (current != progress::outside) return body();
    current = progress::running;
    try {
        body();
    } catch (const std::exception& failure) {
        report_failure(ranks, failure);
        throw;
    } catch (...) {
        report_failure(ranks, error("something that is not a std::exception was thrown"));
        throw;
    }
    current = progress::outside;
    // A rank can also fail after the last message, as when it has no room for what it has received.
    agree(ranks, "the end of a collective operation");
}

std::string broadcast_text(const mpi::communicator& ranks, std::string text, int root) {
    auto length = static_cast<int>(text.size());
    MPI_Bcast(&length, 1, MPI_INT, root, ranks.internal());
    text.resize(static_cast<std::size_t>(length));
    MPI_Bcast(text.data(), length, MPI_CHAR, root, ranks.internal());
    return text;
}

}  // namespace lazy::detail
