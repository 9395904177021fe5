#include "lib/algorithms/tiles.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "lib/core/gpu_tuning.hpp"

namespace lazy::detail {

tile_tree::tile_tree(executor& place, std::int64_t tiles, std::int64_t state_bytes) : levels_{tiles} {
    // As in the kernel.
    constexpr std::int64_t fan_in = 32;
    while (levels_.back() > 1) levels_.push_back(divide_up(levels_.back(), fan_in));
    const std::int64_t entries = std::accumulate(levels_.begin(), levels_.end(), std::int64_t{0});
    // A single pass marks every 4 bytes of an entry as ready, and has a ticket and the count in front.
    memory_ = is_single_pass(place.traits())
                  ? place.allocate_zeros(type_id::int64, 2 + entries * divide_up(state_bytes, 4))
                  : place.allocate(type_id::int64, 2 + entries * divide_up(state_bytes, 8));
}

std::int64_t tile_tree::vectors_for(const device_traits& device, std::int64_t bytes) {
    const std::int64_t budget = device.is_nvidia ? gpu_tuning.nvidia_scan_lane_bytes : gpu_tuning.scan_lane_bytes;
    return static_cast<std::int64_t>(
        std::bit_floor<std::uint64_t>(std::max<std::int64_t>(budget / std::max<std::int64_t>(bytes, 4), 1)));
}

std::int64_t tile_tree::read_count(executor& place, std::int64_t dry) const {
    place.read(slice_axis(memory_, 0, 1, 1), std::as_writable_bytes(std::span(&dry, 1)));
    return dry;
}

}  // namespace lazy::detail
