#pragma once

#include <optional>

#include "lib/plan/draft.hpp"

// Arrays such as points, pixels and complex numbers run at full speed only if one vector step takes all the parts
// of its elements, so that memory is passed over once and, on a CPU, written in whole vectors.
namespace lazy::detail {

/// Whether the kernel has so many rows along `loop`, of at most `longest`, that it may be specialised on that.
bool has_many_short_rows(const draft& kernel, std::size_t loop, std::int64_t longest);
/// A loop of at most four rounds that is better written out, if there is one.
std::optional<std::size_t> loop_to_write_out(const draft& kernel, const device_traits& device);
/// Repeats the values and stores for each round of `loop`, which nothing depends on afterwards.
void write_out_loop(draft& kernel, std::size_t loop);
/// Lines up and marks each set of stores that take turns at the elements of one buffer along `lane_loop`.
void weave_stores(draft& kernel, std::size_t lane_loop);

}  // namespace lazy::detail
