#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include <lazy_array/mpi/communicator.hpp>

// What keeps ranks from waiting for each other for ever. A collective operation runs inside `collectively`, and calls
// `agree` right before each exchange of messages. A rank that fails meets the others at their next `agree`.
namespace lazy::detail {

/// Returns once every rank has called this. Throws on all if one has failed, or unless they give the same `step`.
void agree(const mpi::communicator& ranks, std::string_view step);

/// Runs one collective operation. If `body` throws on any rank, this throws an error of that type on all.
void run_collectively(const mpi::communicator& ranks, const std::function<void()>& body);

/// The same for an operation with a result. `ranks` is a copy, since `body` may give up the array that it came from.
template <class Body>
auto collectively(mpi::communicator ranks, const Body& body) {  // NOLINT(performance-unnecessary-value-param)
    std::optional<decltype(body())> result;
    run_collectively(ranks, [&] { result.emplace(body()); });
    return std::move(*result);  // NOLINT(bugprone-unchecked-optional-access)
}

/// The text that `root` gives.
std::string broadcast_text(const mpi::communicator& ranks, std::string text, int root);

}  // namespace lazy::detail
