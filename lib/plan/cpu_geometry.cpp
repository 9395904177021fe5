// Deals work out to a few work-items for each core, each looping over a contiguous share.
#include <algorithm>
#include <cstdlib>
#include <set>

#include "codegen/generate.hpp"
#include "lib/core/cpu_tuning.hpp"
#include "lib/plan/geometry.hpp"

namespace lazy::detail {
namespace {

/// Less work than this, in additions, is done before another core would wake.
constexpr std::int64_t least_work_per_item = 1 << 17;

class cpu_dealer {
public:
    cpu_dealer(const draft& kernel, const loop_layout& layout, const device_traits& device, bool in_place)
        : layout_(layout),
          work_(kernel, layout),
          has_lines_(kernel.extents.size() - layout.kept_loops > 1),
          is_light_(
              (kernel.reduced == 0 ? kernel.cost() : cost_within(kernel, kernel.reduced | depends_on_parameter)) <= 8),
          staged_rows_(staged_rows(element_bytes(kernel.values, layout.staged), device)),
          kept_elements_(device.has_large_stack ? 32768 : 4096) {
        const std::int64_t elements = kernel.extents.elements();
        const std::int64_t elements_per_item = least_work_per_item / std::max(kernel.cost(), 2) + 1;
        items_ = std::clamp<std::int64_t>(elements / elements_per_item, 1, std::int64_t{16} * device.compute_units);
        // Finer shares let cores of unequal speed finish together. Columns would pay for them in partial results.
        if (layout.kind != skeleton::columns)
            items_ = std::clamp(elements >> 18, items_, std::int64_t{64} * device.compute_units);
        std::int64_t stored = 0;
        for (const access& each : accesses_of(kernel)) {
            const axis_set loops = loop_dependencies(*each.place, std::vector<axis_set>(kernel.values.size()));
            if (factor_of(*each.place, loop_source(kernel.extents.size() - 1)) != 0) streams_.insert(each.buffer);
            if (each.is_store)
                stored += extents_in(kernel.extents, loops).elements() * static_cast<std::int64_t>(size_of(each.type));
        }
        const store& first = kernel.stores.front();
        const std::size_t last_loop = kernel.extents.size() - 1;
        const std::int64_t row_step = last_loop > 0 ? factor_of(first.place, loop_source(last_loop - 1)) : 0;
        rows_ = layout.staged.empty() ? work_.kept : kernel.extents[last_loop - 1];
        const auto itemsize = static_cast<std::int64_t>(size_of(kernel.values[first.source].type));
        stored_row_bytes_ = std::min<std::int64_t>(std::abs(row_step) * itemsize, 1 << 24);
        // A moved row's spare lanes mix staged elements with repeated ones, which an index or a user's code would
        // notice.
        const bool minds_spare_lanes = std::ranges::any_of(kernel.values, [](const value& each) {
            return each.code == opcode::checked || each.code == opcode::loop || each.code == opcode::foreign;
        });
        const bool is_unaligned = std::ranges::any_of(first.place, [&](const term& part) {
            return part.source != loop_source(last_loop) && part.factor % layout.lanes != 0;
        });
        may_shift_rows_ = !minds_spare_lanes && layout.lanes > 1 && (last_loop == 1 || !layout.staged.empty()) &&
                          factor_of(first.place, loop_source(last_loop)) == 1 && is_unaligned;
        // Plain streams do best with a short lead; with more work on each line, the hardware's prefetcher falls behind.
        ahead_ = is_light_ ? 256 : 2048;
        stream_ = stored >= cpu_tuning.streamed_bytes && !in_place ? 1 : 0;
    }

    geometry map() const {
        std::int64_t tile_columns = work_.columns;
        std::int64_t tile_rows = divide_up(work_.kept, items_);
        if (!layout_.staged.empty()) {
            tile_columns = staged_columns;
            const std::int64_t shared = work_.kept * divide_up(work_.columns, tile_columns) / items_;
            const std::int64_t most = std::min(staged_rows_, std::max<std::int64_t>(shared / 8 * 8, 64));
            tile_rows = divide_up(rows_, divide_up(rows_, most) * 8) * 8;
        } else if (layout_.tiled) {
            tile_columns = work_.kept <= 4 ? 512 : work_.kept <= 8 ? 64 : work_.kept < 64 ? 128 : 32;
            tile_rows = 128;
        } else if (work_.kept < 4 * items_) {
            tile_columns =
                divide_up(divide_up(work_.columns, divide_up(work_.kept > 1 ? 4 * items_ : items_, work_.kept)), 64) *
                64;
            tile_rows = 1;
        }
        // How far a row's part of a tile may move back to align its stores.
        const bool shifts = stream_ != 0 && layout_.tiled && tile_columns < work_.columns && may_shift_rows_;
        const std::int64_t slack = shifts ? layout_.lanes - 1 : 0;
        const std::int64_t column_tiles = divide_up(work_.columns + slack, tile_columns);
        const std::int64_t row_tiles = divide_up(rows_, tile_rows);
        const std::int64_t tiles = column_tiles * row_tiles * (work_.kept / rows_);
        const std::int64_t share = divide_up(tiles, items_);
        return {{{divide_up(tiles, share),
                  {{"rows", rows_},
                   {"columns", work_.columns},
                   {"row_tiles", row_tiles},
                   {"tile_rows", tile_rows},
                   {"tile_columns", tile_columns},
                   {"column_tiles", column_tiles},
                   {"tiles", tiles},
                   {"tiles_per_item", share},
                   {"slack", slack},
                   {"ahead", layout_.staged.empty() || column_tiles == 1 ? ahead_ : 2 * stored_row_bytes_},
                   {"padding", shifts || work_.columns % layout_.lanes != 0 ? layout_.lanes : 0},
                   {"stream", stream_}}}}};
    }

    geometry rows() const {
        const std::int64_t block = std::int64_t{block_vectors} * layout_.lanes;
        const std::int64_t blocks_per_line = divide_up(work_.columns, block);
        const std::int64_t blocks = blocks_per_line * work_.reduced;
        std::int64_t per_split = blocks;
        if (can_split()) {
            per_split = divide_up(blocks, divide_up(items_, work_.kept));
            // Rows that are woven into one another take turns at a stretch of memory that the cache holds.
            const std::int64_t cached_blocks = std::max<std::int64_t>((256 << 10) / (block * work_.lane_stride + 1), 2);
            if (work_.lane_stride > 8 || (work_.lane_stride > 4 && work_.kept > 1)) {
                per_split = work_.kept > 1 && items_ > 1 ? std::min(per_split, cached_blocks) : per_split;
            }
        }
        const std::int64_t splits = divide_up(blocks, per_split);
        // A core reads fastest from about four places at once, if each is long enough for the prefetcher to settle.
        const bool is_long = can_split() && per_split * block * work_.lane_stride >= 256 << 10;
        const std::int64_t runs = !is_long || streams_.size() > 2 ? 1 : streams_.size() == 2 ? 2 : 4;
        const auto launch = [&](std::int64_t units, std::int64_t items, std::int64_t finishing) {
            const std::int64_t share = divide_up(units, items);
            return launch_shape{divide_up(units, share),
                                {{"rows", work_.kept},
                                 {"columns", work_.columns},
                                 {"blocks_per_line", blocks_per_line},
                                 {"runs", runs},
                                 {"run_columns", block / runs},
                                 {"ahead", ahead_},
                                 {"next_row", work_.columns <= kept_elements_ ? work_.columns : 0},
                                 {"blocks", finishing != 0 ? splits : blocks},
                                 {"blocks_per_split", finishing != 0 ? splits : per_split},
                                 {"splits", splits},
                                 {"finishing", finishing},
                                 {"units", units},
                                 {"units_per_item", share},
                                 {"stream", stream_}}};
        };
        geometry result =
            split_into(splits, work_.kept, launch(work_.kept * splits, items_, 0), launch(work_.kept, 1, 1));
        if (work_.has_several_passes && !has_lines_ && work_.columns <= kept_elements_)
            result.kept_vectors = kept_elements_ / layout_.lanes;
        return result;
    }

    geometry columns() const {
        const std::int64_t slots = divide_up(work_.columns, layout_.lanes);
        // The prefetcher follows only a few distant rows at once, but each block ends in a merge.
        const std::int64_t few_rows = is_light_ && !work_.has_several_passes ? 4 : work_.last_stride >= 512 ? 8 : 16;
        const std::int64_t block_rows = work_.last_stride >= 64 ? few_rows : 32;
        // If one block finishes a result, narrow panels let its store overlap the work on the next.
        std::int64_t panel = work_.has_several_passes      ? std::clamp<std::int64_t>(256 / work_.reduced, 4, 16)
                             : work_.reduced <= block_rows ? 8
                                                           : panel_vectors;
        std::int64_t per_split = work_.reduced;
        if (!work_.has_several_passes) {
            const std::int64_t wanted = divide_up(items_, work_.kept * divide_up(slots, panel));
            // A split adds its blocks one after another, so few of them keep the rounding errors small.
            const std::int64_t most = std::max(std::min<std::int64_t>(64 * block_rows, 1024), work_.reduced >> 12);
            per_split = std::clamp<std::int64_t>(divide_up(work_.reduced, wanted), 128, most);
        }
        const std::int64_t splits = divide_up(work_.reduced, per_split);
        if (splits < items_) panel = std::min(panel, divide_up(slots, divide_up(items_, work_.kept * splits)));
        const std::int64_t panels = divide_up(slots, panel);
        // What is read next is the same columns of the next block, unless the rows are long.
        const std::int64_t ahead =
            work_.last_stride <= 8192 ? std::max<std::int64_t>(block_rows * work_.last_stride, 1024) : 256;
        const auto launch = [&](std::int64_t units, std::int64_t items, std::int64_t finishing) {
            const std::int64_t share = divide_up(units, items);
            return launch_shape{divide_up(units, share),
                                {{"rows", finishing != 0 ? splits : work_.reduced},
                                 {"columns", work_.columns},
                                 {"lines", work_.kept},
                                 {"slots", slots},
                                 {"panels", panels},
                                 {"panel_vectors", panel},
                                 {"ahead", ahead},
                                 {"block_rows", finishing != 0 ? 64 : block_rows},
                                 {"rows_per_split", finishing != 0 ? splits : per_split},
                                 {"splits", splits},
                                 {"finishing", finishing},
                                 {"units", units},
                                 {"units_per_item", share},
                                 {"stream", stream_}}};
        };
        const std::int64_t units = work_.kept * panels;
        return split_into(splits, work_.kept * slots, launch(units * splits, items_, 0),
                          launch(units, divide_up(items_, 8), 1));
    }

private:
    bool can_split() const {
        return !work_.has_several_passes && (layout_.kind != skeleton::rows || layout_.rows == row_class::any);
    }

    geometry split_into(std::int64_t splits, std::int64_t states, launch_shape first, launch_shape finishing) const {
        geometry result{{std::move(first)}, can_split()};
        if (splits > 1) {
            result.launches.push_back(std::move(finishing));
            result.partial_bytes = splits * states * work_.state_bytes * layout_.lanes;
        }
        return result;
    }

    loop_layout layout_;
    work_shape work_;
    bool has_lines_;
    bool is_light_;
    /// The rows of a map, in one plane.
    std::int64_t rows_;
    std::int64_t staged_rows_;
    /// Rows up to this long stay in the cache, and their values on the stack, between the passes over them.
    int kept_elements_;
    /// Whether stored rows are unaligned, and moving their parts of a tile would mend that.
    bool may_shift_rows_;
    std::int64_t stored_row_bytes_;
    /// How many bytes ahead loads prefetch.
    std::int64_t ahead_;
    /// The buffers that the last loop moves through.
    std::set<int> streams_;
    std::int64_t items_;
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
