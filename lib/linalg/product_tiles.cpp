#include "lib/linalg/product_tiles.hpp"

#include <algorithm>
#include <bit>
#include <limits>

namespace lazy::detail {
namespace {

struct candidate {
    std::string_view name;
    tile_shape shape;
    /// Measured on a full H200: its speed as a share of that of the first, and the terms that starting and storing
    /// cost.
    double speed, overhead;
};

constexpr candidate candidates[] = {
    {"tiles of 128 by 128", {256, 2, 8, 8}, 1, 52},   {"tiles of 64 by 64", {128, 2, 4, 8}, 0.85, 28},
    {"tiles of 32 by 32", {128, 2, 2, 4}, 0.52, 28},  {"tiles of 128 by 16", {128, 4, 4, 4}, 0.5, 28},
    {"tiles of 16 by 128", {128, 1, 2, 8}, 0.55, 28},
};
/// The first for floats on NVIDIA. With 8 by 8, a few more registers for the work around it would halve the groups that
/// run.
constexpr tile_shape wide_shape{128, 2, 8, 16};

// Times are counted in terms of the largest tiles on one compute unit.
constexpr double time_of_part = 0.7;
constexpr double time_of_launch = 6e5;
/// A compute unit needs this many work-items to hide their waits.
constexpr double busy_items = 256;
constexpr std::int64_t least_span = 64;
/// A longer sum is split however full the device is, which bounds its error.
constexpr std::int64_t longest_span = 1 << 16;

/// OpenCL promises the first.
std::int64_t local_bytes_of(const device_traits& device) {
    return device.has_tensor_cores ? 72 << 10 : device.is_nvidia ? 48 << 10 : 32 << 10;
}

double time_of(const product_size& size, const tiling& tried, const candidate& rates, const device_traits& device) {
    const product_tiles& tiles = tried.tiles;
    const std::int64_t parts = divide_up(size.depth, tried.span);
    const std::int64_t groups =
        size.count() * divide_up(size.rows, tiles.height()) * divide_up(size.columns, tiles.width()) * parts;
    const double rounds =
        std::max(static_cast<double>(divide_up(groups, device.compute_units)), busy_items / tiles.shape.group);
    const double each = static_cast<double>(tiles.height() * tiles.width()) *
                        (static_cast<double>(tried.span) / rates.speed + rates.overhead);
    const double adding = time_of_launch + time_of_part * static_cast<double>(size.extents().elements() * parts);
    return rounds * each + (parts > 1 ? adding : 0);
}

/// The quickest span for some tiles, and its time.
std::pair<std::int64_t, double> best_span(const product_size& size, const product_tiles& tiles, const candidate& rates,
                                          const device_traits& device, bool may_split) {
    const std::int64_t count =
        size.count() * divide_up(size.rows, tiles.height()) * divide_up(size.columns, tiles.width());
    std::pair best(size.depth, std::numeric_limits<double>::infinity());
    for (const std::int64_t groups_per_unit : {0, 1, 2, 4, 8}) {
        const std::int64_t parts =
            std::max(groups_per_unit * device.compute_units / count, divide_up(size.depth, longest_span));
        const std::int64_t even = std::max(divide_up(size.depth, parts * tiles.depth) * tiles.depth, least_span);
        const std::int64_t span = may_split ? std::min(even, size.depth) : size.depth;
        if (const double time = time_of(size, {tiles, span}, rates, device); time < best.second) best = {span, time};
    }
    return best;
}

}  // namespace

product_tiles::product_tiles(const device_traits& device, type_id element, bool may_round, tile_shape wanted,
                             std::int64_t other_bytes)
    : type(element),
      uses_tensor_cores(device.has_tensor_cores && (element == type_id::float64 || may_round)),
      shape(wanted),
      depth(16) {
    shape.group = std::min(shape.group, device.group_size);
    shape.down = std::min(shape.down, shape.group / 32);
    const auto fits = [&] {
        return local_elements() * static_cast<std::int64_t>(size_of(type)) + other_bytes * shape.group <=
               local_bytes_of(device);
    };
    if (!fits()) depth /= 2;
    while (!fits() && shape.rows > 2) shape.rows /= 2;
}

std::int64_t product_tiles::slice_rows() const {
    const auto room =
        static_cast<std::int64_t>(std::bit_floor<std::uint64_t>(local_elements() / (width() + padding())));
    return std::min({room, height(), std::int64_t{shape.group}});
}

skeleton_call product_tiles::call(executor& place, std::string_view kernel) const {
    skeleton_call made = skeleton_call::for_matrices(place, kernel, shape.group);
    made.option("WIDE", type == type_id::float64 ? 1 : 0);
    made.option("TENSOR", uses_tensor_cores ? 1 : 0);
    made.option("DOWN", shape.down);
    made.option("ROWS", shape.rows);
    made.option("COLUMNS", shape.columns);
    made.option("DEPTH", depth);
    made.option("SLICE_ROWS", slice_rows());
    return made;
}

tiling choose_tiling(executor& place, const product_size& size, type_id type, bool may_round,
                     std::int64_t state_bytes) {
    std::vector<tiling> tilings;
    std::vector<double> times;
    for (const candidate& each : candidates) {
        const bool is_wide = &each == candidates && place.traits().is_nvidia && type == type_id::float32 && !may_round;
        const product_tiles tiles(place.traits(), type, may_round, is_wide ? wide_shape : each.shape, state_bytes);
        const auto [span, time] = best_span(size, tiles, each, place.traits(), state_bytes == 0);
        tilings.push_back({tiles, span});
        times.push_back(time);
    }
    // Each is asked about in turn, so that prewarming builds them all.
    const auto best = static_cast<std::size_t>(std::ranges::min_element(times) - times.begin());
    for (std::size_t i = 0; i < tilings.size(); ++i) {
        if (i != best && place.by_size(candidates[i].name, false)) return tilings[i];
    }
    return tilings[best];
}

}  // namespace lazy::detail
