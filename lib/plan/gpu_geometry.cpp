// Deals work out to work-groups, so that neighbouring work-items touch neighbouring memory.
#include <algorithm>
#include <bit>

#include "lib/core/gpu_tuning.hpp"
#include "lib/core/loop_tuning.hpp"
#include "lib/plan/geometry.hpp"

namespace lazy::detail {
namespace {

std::int64_t power_of_two_for(std::int64_t count) {
    return static_cast<std::int64_t>(std::bit_ceil<std::uint64_t>(count));
}
std::int64_t shift_of(std::int64_t power) { return std::countr_zero<std::uint64_t>(power); }

/// Long rows that cannot be split get wider groups, which keep more of a row between passes, and of which fewer fill
/// the device.
std::int64_t group_for(const draft& kernel, const loop_layout& layout, const work_shape& work,
                       const device_traits& device) {
    if (!device.is_nvidia || kernel.is_general || layout.kind != skeleton::rows || !work.has_several_passes)
        return device.group_size;
    const std::int64_t vectors = divide_up(work.columns, layout.lanes) * work.reduced;
    return std::clamp<std::int64_t>(power_of_two_for(divide_up(vectors, gpu_tuning.kept_vectors_when_wide)),
                                    device.group_size, gpu_tuning.widest_group);
}

class gpu_dealer {
public:
    gpu_dealer(const draft& kernel, const loop_layout& layout, const device_traits& device)
        : layout_(layout),
          work_(kernel, layout),
          group_(group_for(kernel, layout, work_, device)),
          is_wide_(group_ > device.group_size),
          resident_(gpu_tuning.resident_per_unit * device.compute_units),
          vectors_(divide_up(work_.columns, layout.lanes)),
          has_lines_(kernel.extents.size() - layout.kept_loops > 1) {}

    geometry map() const {
        const std::int64_t tall = layout_.tiled ? std::min(power_of_two_for(work_.kept), gpu_tuning.tile_rows) : 1;
        const std::int64_t narrowest =
            layout_.interleaved ? gpu_tuning.least_interleaved_tile_width : gpu_tuning.items_per_line;
        const std::int64_t widest = !layout_.tiled || work_.lane_stride <= gpu_tuning.access_bytes
                                        ? group_
                                        : std::max(group_ / tall, narrowest);
        const std::int64_t width = std::min({power_of_two_for(vectors_), widest, group_});
        const std::int64_t span = lane_span(width);
        const std::int64_t column_tiles = divide_up(slots_for(span), width);
        const std::int64_t repeats = std::clamp<std::int64_t>(work_.kept * vectors_ / (gpu_tuning.waves * resident_), 1,
                                                              layout_.tiled ? 1 : gpu_tuning.most_rows_per_item);
        const std::int64_t tile_rows = std::max(group_ / width * repeats, tall);
        const gpu_map_arguments arguments{.rows = work_.kept,
                                          .columns = work_.columns,
                                          .tile_rows = tile_rows,
                                          .column_tiles = column_tiles,
                                          .width_shift = shift_of(width),
                                          .lane_shift = shift_of(span)};
        return {{{column_tiles * divide_up(work_.kept, tile_rows), arguments.numbers()}}};
    }

    geometry rows() const {
        const std::int64_t team = team_for(vectors_ * work_.reduced);
        const std::int64_t span = lane_span(team);
        const std::int64_t slots_per_line = slots_for(span);
        const std::int64_t slots = slots_per_line * work_.reduced;
        const std::int64_t per_split =
            team * serial_share(divide_up(slots, team), work_.kept * team, gpu_tuning.most_row_splits);
        const std::int64_t splits = divide_up(slots, per_split);
        const auto launch = [&](std::int64_t units, std::int64_t size, std::int64_t finishing) {
            const gpu_rows_arguments arguments{.columns = work_.columns,
                                               .slots = finishing != 0 ? 0 : slots,
                                               .slots_per_line = slots_per_line,
                                               .whole_slots = work_.columns / (span * layout_.lanes) * span,
                                               .slots_per_split = per_split,
                                               .splits = splits,
                                               .finishing = finishing,
                                               .units = units,
                                               .team_shift = shift_of(size),
                                               .lane_shift = shift_of(span)};
            return launch_shape{divide_up(units, group_ / size), arguments.numbers()};
        };
        geometry result{{launch(work_.kept * splits, team, 0)}, !work_.has_several_passes};
        if (splits > 1) {
            result.launches.push_back(launch(work_.kept, team_for(splits), 1));
            result.partial_bytes = work_.kept * splits * work_.state_bytes;
        }
        // Spare vectors cost loads, which only a large array would notice.
        const std::int64_t fewest =
            work_.kept >= loop_tuning.many_rows && slots <= team ? 1 : gpu_tuning.least_kept_vectors;
        const std::int64_t kept_vectors = std::max(power_of_two_for(divide_up(slots, team)), fewest);
        const bool has_registers = kept_vectors * layout_.lanes <= gpu_tuning.most_kept_elements &&
                                   (!is_wide_ || kept_vectors <= gpu_tuning.kept_vectors_when_wide);
        const bool has_whole_vectors = layout_.interleaved || work_.columns % layout_.lanes == 0;
        if (work_.has_several_passes && !has_lines_ && has_registers && has_whole_vectors)
            result.kept_vectors = static_cast<int>(kept_vectors);
        if (is_wide_) result.group_size = static_cast<int>(group_);
        return result;
    }

    geometry columns() const {
        // If memory runs along the rows, neighbouring work-items take short neighbouring stretches of one column.
        const bool runs_down = layout_.lanes == 1 && (work_.columns == 1 || work_.last_stride < work_.lane_stride);
        const bool has_enough_columns = !runs_down && work_.kept * vectors_ >= resident_ &&
                                        vectors_ >= gpu_tuning.items_per_line &&
                                        work_.reduced <= gpu_tuning.longest_whole_column;
        const std::int64_t width =
            runs_down ? 1 : std::min(power_of_two_for(vectors_), has_enough_columns ? group_ : gpu_tuning.warp);
        const std::int64_t height =
            has_enough_columns
                ? 1
                : std::min(group_ / width, power_of_two_for(divide_up(work_.reduced, gpu_tuning.rows_per_item)));
        const std::int64_t span = lane_span(width);
        const std::int64_t slots = slots_for(span);
        const std::int64_t steps = divide_up(work_.reduced, height);
        std::int64_t share = serial_share(steps, work_.kept * slots * height, gpu_tuning.most_column_splits);
        if (runs_down && !work_.has_several_passes)
            share = std::min(
                share, std::max(gpu_tuning.least_split_steps, divide_up(steps, gpu_tuning.most_splits_along_memory)));
        const std::int64_t per_split = height * share;
        const std::int64_t splits = divide_up(work_.reduced, per_split);
        const auto launch = [&](std::int64_t across, std::int64_t down, std::int64_t finishing) {
            const std::int64_t panels = divide_up(slots, across);
            const std::int64_t units = work_.kept * panels * (finishing != 0 ? 1 : splits);
            const gpu_columns_arguments arguments{.rows = finishing != 0 ? splits : work_.reduced,
                                                  .columns = work_.columns,
                                                  .lines = work_.kept,
                                                  .slots = slots,
                                                  .panels = panels,
                                                  .rows_per_split = finishing != 0 ? splits : per_split,
                                                  .splits = splits,
                                                  .finishing = finishing,
                                                  .units = units,
                                                  .width_shift = shift_of(across),
                                                  .height_shift = shift_of(down),
                                                  .lane_shift = shift_of(span)};
            return launch_shape{divide_up(units, group_ / (across * down)), arguments.numbers()};
        };
        geometry result{{launch(width, height, 0)}, !work_.has_several_passes};
        if (splits > 1) {
            const std::int64_t across = std::min(width, gpu_tuning.items_per_line);
            result.launches.push_back(launch(
                across, std::min(group_ / across, power_of_two_for(divide_up(splits, gpu_tuning.slots_per_item))), 1));
            result.partial_bytes = splits * work_.kept * slots * work_.state_bytes * layout_.lanes;
        }
        return result;
    }

private:
    /// The distance between the lanes of a work-item, when this many work side by side.
    std::int64_t lane_span(std::int64_t width) const {
        return layout_.interleaved ? std::min({gpu_tuning.warp, width, power_of_two_for(vectors_)}) : 1;
    }
    std::int64_t slots_for(std::int64_t span) const { return divide_up(vectors_, span) * span; }

    /// A few slots for each work-item, but no fewer work-items than read whole cache lines.
    std::int64_t team_for(std::int64_t slots) const {
        return std::min(group_, std::max(power_of_two_for(divide_up(slots, gpu_tuning.slots_per_item)),
                                         std::min(power_of_two_for(slots), gpu_tuning.items_per_line)));
    }

    /// How many of its `steps` one of `threads` work-items takes before the rest go to other splits: few enough to
    /// fill the device and to keep a sum accurate, and enough to be worth a second launch.
    std::int64_t serial_share(std::int64_t steps, std::int64_t threads, std::int64_t most_splits) const {
        const std::int64_t unsplit =
            threads >= resident_ ? gpu_tuning.unsplit_steps_when_full : gpu_tuning.unsplit_steps_when_idle;
        if (work_.has_several_passes || steps <= unsplit) return steps;
        const std::int64_t filling = power_of_two_for(steps * threads / (gpu_tuning.waves * resident_));
        return std::max(std::clamp(filling, gpu_tuning.least_split_steps, gpu_tuning.most_split_steps),
                        divide_up(steps, gpu_tuning.unrolled_rounds * most_splits) * gpu_tuning.unrolled_rounds);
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
