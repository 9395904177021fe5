#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include <lazy_array/mpi/sharded_array.hpp>

#include "lib/io/host_array.hpp"

// Rows travel through host memory: MPI cannot read an OpenCL buffer.
namespace lazy::detail {

/// The rows that a rank wants, in order.
using row_wishes = std::function<std::vector<row_range>(int rank)>;

/// The rows that this rank wants, end to end; those outside the array are zeros. Collective.
host_array fetch_rows(std::string_view operation, const shard& array, const row_wishes& wanted);
/// The whole array on every rank. Collective.
any_array replicate(std::string_view operation, const shard& array);
/// Queues the work for `array`, so that a lack of memory or of a kernel is thrown here.
any_array evaluated(any_array array);
/// Also waits, so that whatever is wrong with it, such as a bad index, is thrown here.
any_array verified(any_array array);
/// `values` on the device that `neighbour` is on.
any_array upload_beside(const handle& neighbour, const host_array& values);

}  // namespace lazy::detail
