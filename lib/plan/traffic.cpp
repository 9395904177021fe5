#include "lib/plan/traffic.hpp"

#include <algorithm>
#include <map>

namespace lazy::detail {

std::vector<access_traffic> traffic_of(const draft& kernel) {
    const std::vector<axis_set> loops = loop_dependencies(kernel.values, ~kernel.reduced);
    const std::vector<std::int64_t> largest = largest_indices(kernel);
    std::vector<access_traffic> list;
    for (const access& each : accesses_of(kernel)) {
        const auto size = static_cast<std::int64_t>(size_of(each.type));
        const std::int64_t count = extents_in(kernel.extents, loop_dependencies(*each.place, loops)).elements();
        const interval reach = reach_of(*each.place, kernel, largest);
        const symbolic_offset start = offset_of(*each.place);
        list.push_back(
            {each.buffer, each.is_store, count * size, (start + reach.low) * size, (start + (reach.high + 1)) * size});
    }
    return list;
}

bytes_moved total_of(std::span<const access_traffic> accesses, const guarded_offsets& offsets) {
    struct buffer_traffic {
        std::int64_t bytes = 0;
        interval span{INT64_MAX, 0};
    };
    std::map<std::pair<int, bool>, buffer_traffic> buffers;
    for (const access_traffic& each : accesses) {
        buffer_traffic& moved = buffers[{each.slot, each.is_store}];
        moved.bytes += each.bytes;
        moved.span = {std::min(moved.span.low, offsets.value_of(each.begin)),
                      std::max(moved.span.high, offsets.value_of(each.end))};
    }
    // Loads that overlap, as a stencil's do, come from the cache.
    bytes_moved total;
    for (const auto& [which, moved] : buffers)
        (which.second ? total.written : total.read) += std::min(moved.bytes, moved.span.high - moved.span.low);
    return total;
}

}  // namespace lazy::detail
