#pragma once

#include "lib/algorithms/executor.hpp"

// The one table from each primitive to its lowering.
namespace lazy::detail {

/// Throws `error`, starting with `name` and saying what to install, if the primitive needs a library that is missing.
void require_lowering(std::string_view name, const primitive_attributes& attributes);
/// Whether the job could be given a store.
bool takes_store(const primitive_job& job);
/// Carries the job out, and gives its results stored, or null for one that is not wanted.
node_list lower(executor& place, const primitive_job& job);

}  // namespace lazy::detail
