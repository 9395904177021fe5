// Deals work out to work-groups, so that neighbouring work-items touch neighbouring memory.
#include <algorithm>
#include <bit>

#include "lib/plan/geometry.hpp"
#include "lib/plan/short_loops.hpp"

namespace lazy::detail {
namespace {

constexpr std::int64_t warp = 32;

std::int64_t power_of_two_for(std::int64_t count) {
    return static_cast<std::int64_t>(std::bit_ceil<std::uint64_t>(count));
}
std::int64_t shift_of(std::int64_t power) { return std::countr_zero<std::uint64_t>(power); }

/// The vectors that each work-item of a wider group has registers to keep.
constexpr std::int64_t kept_when_wide = 8;

/// Long rows that cannot be split get wider groups, which keep more of a row between passes, and of which fewer fill
/// the device.
std::int64_t group_for(const draft& kernel, const loop_layout& layout, const work_shape& work,
                       const device_traits& device) {
    if (!device.is_nvidia || kernel.is_general || layout.kind != skeleton::rows || !work.has_several_passes)
        return device.group_size;
    const std::int64_t vectors = divide_up(work.columns, layout.lanes) * work.reduced;
    return std::clamp<std::int64_t>(power_of_two_for(divide_up(vectors, kept_when_wide)), device.group_size, 1024);
}

class gpu_dealer {
public:
    gpu_dealer(const draft& kernel, const loop_layout& layout, const device_traits& device)
        : layout_(layout),
          work_(kernel, layout),
          group_(group_for(kernel, layout, work_, device)),
          is_wide_(group_ > device.group_size),
          resident_(std::int64_t{2048} * device.compute_units),
          vectors_(divide_up(work_.columns, layout.lanes)),
          has_lines_(kernel.extents.size() - layout.kept_loops > 1) {}

    geometry map() const {
        // A tile of an array that lies across the lanes must be tall enough to use the cache lines that it touches.
        const std::int64_t tall = layout_.tiled ? std::min<std::int64_t>(power_of_two_for(work_.kept), 64) : 1;
        const std::int64_t widest = !layout_.tiled || work_.lane_stride <= 16
                                        ? group_
                                        : std::max<std::int64_t>(group_ / tall, layout_.interleaved ? 16 : 8);
        const std::int64_t width = std::min({power_of_two_for(vectors_), widest, group_});
        const std::int64_t span = lane_span(width);
        const std::int64_t column_tiles = divide_up(slots_for(span), width);
        // Several rows for each work-item spread the cost of finding its tile, and share a stencil's loads.
        const std::int64_t repeats =
            std::clamp<std::int64_t>(work_.kept * vectors_ / (4 * resident_), 1, layout_.tiled ? 1 : 4);
        const std::int64_t tile_rows = std::max(group_ / width * repeats, tall);
        return {{{column_tiles * divide_up(work_.kept, tile_rows),
                  {{"rows", work_.kept},
                   {"columns", work_.columns},
                   {"tile_rows", tile_rows},
                   {"column_tiles", column_tiles},
                   {"width_shift", shift_of(width)},
                   {"lane_shift", shift_of(span)}}}}};
    }

    geometry rows() const {
        const std::int64_t team = team_for(vectors_ * work_.reduced);
        const std::int64_t span = lane_span(team);
        const std::int64_t slots_per_line = slots_for(span);
        const std::int64_t slots = slots_per_line * work_.reduced;
        const std::int64_t per_split = team * serial_share(divide_up(slots, team), work_.kept * team, 16384);
        const std::int64_t splits = divide_up(slots, per_split);
        const auto launch = [&](std::int64_t units, std::int64_t size, std::int64_t finishing) {
            return launch_shape{divide_up(units, group_ / size),
                                {{"columns", work_.columns},
                                 {"slots", finishing != 0 ? 0 : slots},
                                 {"slots_per_line", slots_per_line},
                                 {"whole_slots", work_.columns / (span * layout_.lanes) * span},
                                 {"slots_per_split", per_split},
                                 {"splits", splits},
                                 {"finishing", finishing},
                                 {"units", units},
                                 {"team_shift", shift_of(size)},
                                 {"lane_shift", shift_of(span)}}};
        };
        geometry result{{launch(work_.kept * splits, team, 0)}, !work_.has_several_passes};
        if (splits > 1) {
            result.launches.push_back(launch(work_.kept, team_for(splits), 1));
            result.partial_bytes = work_.kept * splits * work_.state_bytes;
        }
        // Spare vectors cost loads, which only a large array would notice.
        const std::int64_t fewest = work_.kept >= many_rows && slots <= team ? 1 : 4;
        const std::int64_t kept_vectors = std::max(power_of_two_for(divide_up(slots, team)), fewest);
        const bool has_registers = kept_vectors * layout_.lanes <= 64 && (!is_wide_ || kept_vectors <= kept_when_wide);
        const bool has_whole_vectors = layout_.interleaved || work_.columns % layout_.lanes == 0;
        if (work_.has_several_passes && !has_lines_ && has_registers && has_whole_vectors)
            result.kept_vectors = static_cast<int>(kept_vectors);
        if (is_wide_) result.group_size = static_cast<int>(group_);
        return result;
    }

    geometry columns() const {
        // If memory runs along the rows, neighbouring work-items take short neighbouring stretches of one column.
        const bool runs_down = layout_.lanes == 1 && (work_.columns == 1 || work_.last_stride < work_.lane_stride);
        const bool has_enough_columns =
            !runs_down && work_.kept * vectors_ >= resident_ && vectors_ >= 8 && work_.reduced <= 256;
        const std::int64_t width =
            runs_down ? 1 : std::min(power_of_two_for(vectors_), has_enough_columns ? group_ : warp);
        const std::int64_t height =
            has_enough_columns ? 1 : std::min(group_ / width, power_of_two_for(divide_up(work_.reduced, 8)));
        const std::int64_t span = lane_span(width);
        const std::int64_t slots = slots_for(span);
        const std::int64_t steps = divide_up(work_.reduced, height);
        std::int64_t share = serial_share(steps, work_.kept * slots * height, 4096);
        if (runs_down && !work_.has_several_passes)
            share = std::min(share, std::max<std::int64_t>(8, divide_up(steps, 65536)));
        const std::int64_t per_split = height * share;
        const std::int64_t splits = divide_up(work_.reduced, per_split);
        const auto launch = [&](std::int64_t across, std::int64_t down, std::int64_t finishing) {
            const std::int64_t panels = divide_up(slots, across);
            const std::int64_t units = work_.kept * panels * (finishing != 0 ? 1 : splits);
            return launch_shape{divide_up(units, group_ / (across * down)),
                                {{"rows", finishing != 0 ? splits : work_.reduced},
                                 {"columns", work_.columns},
                                 {"lines", work_.kept},
                                 {"slots", slots},
                                 {"panels", panels},
                                 {"rows_per_split", finishing != 0 ? splits : per_split},
                                 {"splits", splits},
                                 {"finishing", finishing},
                                 {"units", units},
                                 {"width_shift", shift_of(across)},
                                 {"height_shift", shift_of(down)},
                                 {"lane_shift", shift_of(span)}}};
        };
        geometry result{{launch(width, height, 0)}, !work_.has_several_passes};
        if (splits > 1) {
            const std::int64_t across = std::min<std::int64_t>(width, 8);
            result.launches.push_back(
                launch(across, std::min(group_ / across, power_of_two_for(divide_up(splits, 4))), 1));
            result.partial_bytes = splits * work_.kept * slots * work_.state_bytes * layout_.lanes;
        }
        return result;
    }

private:
    /// The distance between the lanes of a work-item, when this many work side by side.
    std::int64_t lane_span(std::int64_t width) const {
        return layout_.interleaved ? std::min({warp, width, power_of_two_for(vectors_)}) : 1;
    }
    std::int64_t slots_for(std::int64_t span) const { return divide_up(vectors_, span) * span; }

    /// Four slots for each work-item, but no fewer work-items than read whole cache lines.
    std::int64_t team_for(std::int64_t slots) const {
        return std::min(group_, std::max(power_of_two_for(divide_up(slots, 4)),
                                         std::min<std::int64_t>(power_of_two_for(slots), 8)));
    }

    /// How many of its `steps` one of `threads` work-items takes before the rest go to other splits: few enough to
    /// fill the device and to keep a sum accurate, and enough to be worth a second launch.
    std::int64_t serial_share(std::int64_t steps, std::int64_t threads, std::int64_t most_splits) const {
        if (work_.has_several_passes || steps <= (threads >= resident_ ? 256 : 32)) return steps;
        const std::int64_t filling = power_of_two_for(steps * threads / (4 * resident_));
        return std::max(std::clamp<std::int64_t>(filling, 8, 64), divide_up(steps, 4 * most_splits) * 4);
    }

    loop_layout layout_;
    work_shape work_;
    std::int64_t group_;
    bool is_wide_;
    /// Work-items that the device runs at once.
    std::int64_t resident_;
    std::int64_t vectors_;
    bool has_lines_;
};

}  // namespace

geometry gpu_geometry(const draft& kernel, const loop_layout& layout, const device_traits& device) {
    const gpu_dealer dealer(kernel, layout, device);
    return layout.kind == skeleton::map    ? dealer.map()
           : layout.kind == skeleton::rows ? dealer.rows()
                                           : dealer.columns();
}

}  // namespace lazy::detail
