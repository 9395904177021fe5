// Deals work out to a few work-items for each core, each looping over a contiguous share. The order of a sum follows
// sizes alone: the cores decide only which work-item takes which part.
#include <algorithm>
#include <bit>
#include <cstdlib>
#include <set>

#include "codegen/generate.hpp"
#include "lib/core/cpu_tuning.hpp"
#include "lib/plan/geometry.hpp"

namespace lazy::detail {
namespace {

std::int64_t round_up(std::int64_t count, std::int64_t step) { return divide_up(count, step) * step; }

/// How many work-items the kernel has enough work for.
std::int64_t worthwhile_items(const draft& kernel) {
    const std::int64_t elements =
        cpu_tuning.least_work_per_item / std::max(kernel.cost(), cpu_tuning.least_element_cost) + 1;
    return std::max<std::int64_t>(kernel.extents.elements() / elements, 1);
}

std::int64_t items_for(const draft& kernel, const loop_layout& layout, const device_traits& device) {
    const std::int64_t items = std::min(worthwhile_items(kernel), cpu_tuning.items_per_core * device.compute_units);
    // Columns would pay for finer shares with narrower panels.
    if (layout.kind == skeleton::columns) return items;
    return std::clamp(kernel.extents.elements() / cpu_tuning.fine_item_elements, items,
                      cpu_tuning.fine_items_per_core * device.compute_units);
}

bool is_light(const draft& kernel) {
    const int cost = kernel.reduced == 0 ? kernel.cost() : cost_within(kernel, kernel.reduced | depends_on_parameter);
    return cost <= cpu_tuning.light_cost;
}

std::int64_t stored_bytes(const draft& kernel) {
    std::int64_t bytes = 0;
    for (const access& each : accesses_of(kernel)) {
        if (!each.is_store) continue;
        const axis_set loops = loop_dependencies(*each.place, std::vector<axis_set>(kernel.values.size()));
        bytes += extents_in(kernel.extents, loops).elements() * static_cast<std::int64_t>(size_of(each.type));
    }
    return bytes;
}

/// Whether stored rows are unaligned, and moving their parts of a tile would mend that.
bool may_shift_rows(const draft& kernel, const loop_layout& layout) {
    const affine& stored = kernel.stores.front().place;
    const std::size_t last_loop = kernel.extents.size() - 1;
    // A moved row's spare lanes mix staged elements with repeated ones, which an index or a user's code would notice.
    const bool minds_spare_lanes = std::ranges::any_of(kernel.values, [](const value& each) {
        return each.code == opcode::checked || each.code == opcode::loop || each.code == opcode::foreign;
    });
    return !minds_spare_lanes && layout.lanes > 1 && (last_loop == 1 || !layout.staged.empty()) &&
           factor_of(stored, loop_source(last_loop)) == 1 && !is_aligned(stored, kernel, last_loop, layout.lanes);
}

/// The distance from one stored row to the next, in a kernel of at least two loops.
std::int64_t stored_row_bytes(const draft& kernel) {
    const store& first = kernel.stores.front();
    const std::int64_t step = std::abs(factor_of(first.place, loop_source(kernel.extents.size() - 2)));
    return step * static_cast<std::int64_t>(size_of(kernel.values[first.source].type));
}

/// The buffers that the last loop moves through.
std::int64_t streams_of(const draft& kernel) {
    std::set<int> buffers;
    for (const access& each : accesses_of(kernel)) {
        if (factor_of(*each.place, loop_source(kernel.extents.size() - 1)) != 0) buffers.insert(each.buffer);
    }
    return std::ssize(buffers);
}

class cpu_dealer {
public:
    cpu_dealer(const draft& kernel, const loop_layout& layout, const device_traits& device, bool in_place)
        : kernel_(kernel),
          layout_(layout),
          device_(device),
          work_(kernel, layout),
          items_(items_for(kernel, layout, device)),
          is_light_(is_light(kernel)),
          ahead_(is_light_ ? cpu_tuning.light_prefetch_bytes : cpu_tuning.heavy_prefetch_bytes),
          stream_(stored_bytes(kernel) >= cpu_tuning.streamed_bytes && !in_place ? 1 : 0) {}

    geometry map() const {
        const bool is_staged = !layout_.staged.empty();
        const std::int64_t rows = is_staged ? kernel_.extents[kernel_.extents.size() - 2] : work_.kept;
        const tile each = is_staged ? staged_tile(rows) : plain_tile();
        const bool shifts =
            stream_ != 0 && layout_.tiled && each.columns < work_.columns && may_shift_rows(kernel_, layout_);
        const std::int64_t slack = shifts ? layout_.lanes - 1 : 0;
        const std::int64_t column_tiles = divide_up(work_.columns + slack, each.columns);
        const std::int64_t row_tiles = divide_up(rows, each.rows);
        const std::int64_t tiles = column_tiles * row_tiles * (work_.kept / rows);
        const cpu_map_arguments arguments{
            .rows = rows,
            .columns = work_.columns,
            .row_tiles = row_tiles,
            .tile_rows = each.rows,
            .tile_columns = each.columns,
            .column_tiles = column_tiles,
            .tiles = tiles,
            .tiles_per_item = divide_up(tiles, items_),
            .slack = slack,
            // A tile's next columns are those of a later row.
            .ahead = is_staged && column_tiles > 1
                         ? 2 * std::min(stored_row_bytes(kernel_), cpu_tuning.longest_prefetched_row_bytes)
                         : ahead_,
            .padding = shifts || work_.columns % layout_.lanes != 0 ? layout_.lanes : 0,
            .stream = stream_};
        return {{{divide_up(tiles, arguments.tiles_per_item), arguments.numbers()}}};
    }

    geometry rows() const {
        const std::int64_t block = std::int64_t{cpu_tuning.block_vectors} * layout_.lanes;
        const std::int64_t blocks_per_line = divide_up(work_.columns, block);
        const std::int64_t blocks = blocks_per_line * work_.reduced;
        const std::int64_t per_split = blocks_per_split(blocks, block * work_.lane_stride);
        const std::int64_t splits = divide_up(blocks, per_split);
        const std::int64_t runs = runs_per_block(blocks * block * work_.lane_stride);
        const int kept_elements =
            device_.has_large_stack ? cpu_tuning.kept_elements : cpu_tuning.small_stack_kept_elements;
        const auto launch = [&](std::int64_t units, std::int64_t items, bool finishing) {
            const cpu_rows_arguments arguments{.rows = work_.kept,
                                               .columns = work_.columns,
                                               .blocks_per_line = blocks_per_line,
                                               .runs = runs,
                                               .run_columns = block / runs,
                                               .ahead = ahead_,
                                               .next_row = work_.columns <= kept_elements ? work_.columns : 0,
                                               .blocks = finishing ? splits : blocks,
                                               .blocks_per_split = finishing ? splits : per_split,
                                               .splits = splits,
                                               .finishing = finishing ? 1 : 0,
                                               .units = units,
                                               .units_per_item = divide_up(units, items),
                                               .stream = stream_};
            return launch_shape{divide_up(units, arguments.units_per_item), arguments.numbers()};
        };
        // Rounding splits down to a power of two may double their number.
        const std::int64_t items = splits > 1 ? 2 * items_ : items_;
        geometry result =
            split_into(splits, work_.kept, launch(work_.kept * splits, items, false), launch(work_.kept, 1, true));
        const bool has_lines = kernel_.extents.size() - layout_.kept_loops > 1;
        if (work_.has_several_passes && !has_lines && work_.columns <= kept_elements)
            result.kept_vectors = kept_elements / layout_.lanes;
        return result;
    }

    geometry columns() const {
        const std::int64_t slots = divide_up(work_.columns, layout_.lanes);
        const std::int64_t block_rows = rows_per_block();
        // Splits shape the order of these sums, so they may not follow the cores. The width of a panel may.
        const std::int64_t shares = std::min(worthwhile_items(kernel_), cpu_tuning.column_shares);
        const std::int64_t items = std::min(items_, shares);
        std::int64_t panel = widest_panel(block_rows);
        const std::int64_t per_split = rows_per_split(divide_up(shares, work_.kept * divide_up(slots, panel)));
        const std::int64_t splits = divide_up(work_.reduced, per_split);
        if (splits < items) panel = std::min(panel, divide_up(slots, divide_up(items, work_.kept * splits)));
        const std::int64_t panels = divide_up(slots, panel);
        const std::int64_t ahead = work_.last_stride <= cpu_tuning.short_row_bytes
                                       ? std::max(block_rows * work_.last_stride, cpu_tuning.least_block_prefetch_bytes)
                                       : cpu_tuning.light_prefetch_bytes;
        const auto launch = [&](std::int64_t units, std::int64_t takers, bool finishing) {
            const cpu_columns_arguments arguments{
                .rows = finishing ? splits : work_.reduced,
                .columns = work_.columns,
                .lines = work_.kept,
                .slots = slots,
                .panels = panels,
                .panel_vectors = panel,
                .ahead = ahead,
                .block_rows = finishing ? cpu_tuning.finishing_block_rows : block_rows,
                .rows_per_split = finishing ? splits : per_split,
                .splits = splits,
                .finishing = finishing ? 1 : 0,
                .units = units,
                .units_per_item = divide_up(units, takers),
                .stream = stream_};
            return launch_shape{divide_up(units, arguments.units_per_item), arguments.numbers()};
        };
        const std::int64_t units = work_.kept * panels;
        return split_into(splits, work_.kept * slots, launch(units * splits, items_, false),
                          launch(units, divide_up(items_, cpu_tuning.items_per_finishing_item), true));
    }

private:
    struct tile {
        std::int64_t rows;
        std::int64_t columns;
    };

    tile staged_tile(std::int64_t rows) const {
        const std::int64_t shared = work_.kept * divide_up(work_.columns, cpu_tuning.staged_columns) / items_;
        const std::int64_t most =
            std::min<std::int64_t>(staged_rows(element_bytes(kernel_.values, layout_.staged), device_),
                                   std::max(shared / strip_rows * strip_rows, cpu_tuning.least_staged_rows));
        return {round_up(divide_up(rows, divide_up(rows, most)), strip_rows), cpu_tuning.staged_columns};
    }

    tile plain_tile() const {
        if (layout_.tiled) {
            const auto fits = [&](const auto& width) { return work_.kept <= width.most_rows; };
            return {cpu_tuning.tile_rows, std::ranges::find_if(cpu_tuning.tile_widths, fits)->columns};
        }
        if (work_.kept >= cpu_tuning.parts_per_item * items_) return {divide_up(work_.kept, items_), work_.columns};
        const std::int64_t parts = work_.kept > 1 ? divide_up(cpu_tuning.parts_per_item * items_, work_.kept) : items_;
        return {1, round_up(divide_up(work_.columns, parts), cpu_tuning.part_columns)};
    }

    bool can_split() const {
        return !work_.has_several_passes && (layout_.kind != skeleton::rows || layout_.rows == row_class::any);
    }

    /// Whether the rows may lie between one another's elements.
    bool has_woven_rows() const { return work_.kept > 1 && work_.lane_stride > cpu_tuning.unwoven_stride_bytes; }

    /// It follows the cores, which changes no bit as long as it is a power of two; rows.cl says why.
    std::int64_t blocks_per_split(std::int64_t blocks, std::int64_t block_bytes) const {
        if (!can_split()) return blocks;
        std::int64_t share = divide_up(blocks, divide_up(items_, work_.kept));
        if (has_woven_rows() && items_ > 1)
            share = std::min(share, std::max<std::int64_t>(cpu_tuning.woven_stretch_bytes / block_bytes, 2));
        return share == blocks ? blocks : static_cast<std::int64_t>(std::bit_floor<std::uint64_t>(share));
    }

    /// A power of two.
    std::int64_t runs_per_block(std::int64_t row_bytes) const {
        const bool is_long =
            row_bytes >= cpu_tuning.long_row_bytes && row_bytes >= divide_up(cpu_tuning.uncached_bytes, work_.kept);
        if (!can_split() || has_woven_rows() || !is_long) return 1;
        return std::max<std::int64_t>(cpu_tuning.memory_streams / std::max<std::int64_t>(streams_of(kernel_), 1), 1);
    }

    std::int64_t rows_per_block() const {
        if (work_.last_stride < cpu_tuning.cache_line_bytes) return cpu_tuning.packed_block_rows;
        if (is_light_ && !work_.has_several_passes) return cpu_tuning.light_block_rows;
        return work_.last_stride >= cpu_tuning.far_row_bytes ? cpu_tuning.far_block_rows : cpu_tuning.near_block_rows;
    }

    std::int64_t widest_panel(std::int64_t block_rows) const {
        if (work_.has_several_passes) {
            return std::clamp(cpu_tuning.reread_panel_size / work_.reduced, cpu_tuning.least_reread_panel_vectors,
                              cpu_tuning.most_reread_panel_vectors);
        }
        if (work_.reduced <= block_rows) return cpu_tuning.one_block_panel_vectors;
        // Where memory runs along the rows, each lane is a stream, and one vector's are enough.
        const bool reads_along_rows =
            work_.lane_stride >= cpu_tuning.far_row_bytes && work_.last_stride < cpu_tuning.cache_line_bytes;
        return reads_along_rows ? 1 : cpu_tuning.panel_vectors;
    }

    std::int64_t rows_per_split(std::int64_t wanted_splits) const {
        if (!can_split()) return work_.reduced;
        const std::int64_t accurate =
            std::min(cpu_tuning.most_split_blocks * rows_per_block(), cpu_tuning.most_split_rows);
        return std::clamp(divide_up(work_.reduced, wanted_splits), cpu_tuning.least_split_rows,
                          std::max(accurate, work_.reduced / cpu_tuning.most_column_splits));
    }

    geometry split_into(std::int64_t splits, std::int64_t states, launch_shape first, launch_shape finishing) const {
        geometry result{{std::move(first)}, can_split()};
        if (splits > 1) {
            result.launches.push_back(std::move(finishing));
            result.partial_bytes = splits * states * work_.state_bytes * layout_.lanes;
        }
        return result;
    }

    const draft& kernel_;
    const loop_layout& layout_;
    const device_traits& device_;
    work_shape work_;
    /// The one number here that depends on the cores.
    std::int64_t items_;
    bool is_light_;
    /// As in the kernels' arguments.
    std::int64_t ahead_;
    std::int64_t stream_;
};

}  // namespace

geometry cpu_geometry(const draft& kernel, const loop_layout& layout, const device_traits& device, bool in_place) {
    const cpu_dealer dealer(kernel, layout, device, in_place);
    return layout.kind == skeleton::map    ? dealer.map()
           : layout.kind == skeleton::rows ? dealer.rows()
                                           : dealer.columns();
}

}  // namespace lazy::detail
