#pragma once

#include "lib/plan/draft.hpp"

namespace lazy::detail {

/// How a kernel walks its loops.
struct loop_layout {
    skeleton kind = skeleton::map;
    std::size_t kept_loops = 0;
    int lanes = 1;
    bool interleaved = false;
    row_class rows = row_class::any;
    /// On a CPU only vectors of indices gain from 32 bits; a scalar one has to be widened for every address.
    bool prefers_wide_indices = false;
    /// Whether some array lies across the lanes, so that the work should go tile by tile.
    bool tiled = false;
    /// Under the CPU schedule, the loads of such arrays that are copied aside a tile at a time.
    std::vector<int> staged = {};
};

/// Reorders and merges the draft's loops to follow memory, the kept ones first, and picks the one for the lanes.
loop_layout arrange_loops(draft& kernel, const device_traits& device);

/// Whether an arranged reduction would keep its layout, and so the order of its sums, at the extents that it has now.
bool keeps_layout(const draft& kernel, const loop_layout& layout, const device_traits& device);

/// Whether the kernel only copies or fills a short line. All such lines share one kernel, whatever their strides.
bool is_short_copy(const draft& kernel);

}  // namespace lazy::detail
