#pragma once

#include <cstdint>

// What the CPU schedule assumes of a processor. The numbers come from measurements, and are the same for every CPU, so
// that kernels and the order of sums are too. A cost counts additions, as in the op table. Those marked "order" shape
// the order of a sum, so changing one changes the last bits of results.
namespace lazy::detail {

struct cpu_tuning_table {
    // Sharing work among cores.

    /// Less work than this is done before another core would wake.
    std::int64_t least_work_per_item = 1 << 17;
    /// Moving an element costs this much, however little is computed.
    int least_element_cost = 2;
    /// Several work-items for each core let cores of unequal speed finish together,
    std::int64_t items_per_core = 16;
    /// and large arrays can afford more, of this many elements each.
    std::int64_t fine_items_per_core = 64;
    std::int64_t fine_item_elements = 1 << 18;

    // Vectors and memory.

    /// A vector fills a cache line, of floats or of doubles. The compiler splits it to suit narrower registers. Order.
    int lanes = 16;
    int narrow_lanes = 8;
    std::int64_t cache_line_bytes = 64;
    /// Outputs this large would not stay in the cache anyway, so their stores pass it by.
    std::int64_t streamed_bytes = 16 << 20;
    /// More spools would slow compiling, and the processor combines only a few streams of writes anyway.
    int most_spools = 4;
    /// A kernel that costs no more for each element waits for memory alone. Order.
    int light_cost = 8;
    /// Plain streams do best with a short lead; with more work on each line, the hardware's prefetcher falls behind.
    std::int64_t light_prefetch_bytes = 256;
    std::int64_t heavy_prefetch_bytes = 2048;
    /// The loads of an algorithm's kernel, whose work varies, take a lead between the two.
    std::int64_t algorithm_prefetch_bytes = 1024;
    /// Up to this cost, a loop's own tests take a share of the time that is worth compiling the body twice.
    int cheap_body_cost = 48;
    /// The same for a stencil, each of whose loads has a test too.
    int cheap_cost_per_load = 10;

    // Tiles of a map.

    /// Rows are cut into parts until each work-item has this many, so that the shares come out nearly equal.
    std::int64_t parts_per_item = 4;
    /// A part is whole cache lines of any type.
    std::int64_t part_columns = 64;
    /// A tile of an array that lies across the lanes stays in the first cache. Few rows leave room for more columns.
    std::int64_t tile_rows = 128;
    struct tile_width {
        std::int64_t most_rows;
        std::int64_t columns;
    } tile_widths[4] = {{4, 512}, {8, 64}, {63, 128}, {INT64_MAX, 32}};
    /// Each staged tile takes stack, so they are few.
    int most_staged_loads = 4;
    /// Runs of 4 KiB read nearly as fast as one stream, and a tile of them, 600 KiB of the stack, fits the second
    /// cache. With runs of 512 bytes it takes 150 KiB.
    int staged_run_bytes = 4096;
    int small_stack_staged_run_bytes = 512;
    int staged_columns = 128;
    /// Shorter runs lose more than sharing them among further cores gains.
    std::int64_t least_staged_rows = 64;
    /// A prefetch further ahead than a row of this size helps nothing, and could overflow a 32-bit index.
    std::int64_t longest_prefetched_row_bytes = 1 << 24;

    // Reductions along the lanes.

    /// A block is added up vector by vector, and blocks are merged pairwise: merges cost little, and errors stay small.
    /// Order.
    int block_vectors = 32;
    /// Rows that are woven into one another take turns at a stretch of memory that the second cache holds,
    std::int64_t woven_stretch_bytes = 256 << 10;
    /// which is likely once their elements are further apart than floats. Order.
    std::int64_t unwoven_stride_bytes = 4;
    /// A core reads fastest from about this many places at once. Order.
    std::int64_t memory_streams = 4;
    /// That pays in rows that are long enough for the prefetcher to settle, of arrays that the cache does not hold.
    /// Order.
    std::int64_t long_row_bytes = 256 << 10;
    std::int64_t uncached_bytes = 8 << 20;
    /// Rows up to this long stay in the cache, and their values on the stack, between the passes over them.
    int kept_elements = 32768;
    int small_stack_kept_elements = 4096;
    /// A cheaper value is computed again in a later pass as quickly as it is stored and loaded.
    int least_kept_cost = 8;

    // Reductions across the lanes.

    /// A panel's states, 16 KiB of floats, stay in the first cache while its rows stream past.
    int panel_vectors = 256;
    /// If one block finishes a result, narrow panels let its store overlap the work on the next.
    std::int64_t one_block_panel_vectors = 8;
    /// A panel that is passed over several times holds about this many vectors in all, so that the first cache keeps
    /// it, within these widths.
    std::int64_t reread_panel_size = 256;
    std::int64_t least_reread_panel_vectors = 4;
    std::int64_t most_reread_panel_vectors = 16;
    /// The rows in a block. The prefetcher follows only a few distant rows at once, but each block ends in a merge. So
    /// rows within a cache line get the most, and light work the fewest. Order.
    std::int64_t packed_block_rows = 32;
    std::int64_t near_block_rows = 16;
    std::int64_t far_block_rows = 8;
    std::int64_t light_block_rows = 4;
    std::int64_t far_row_bytes = 512;
    /// Columns are split as if for this many work-items, whatever the cores: enough for 64 of them, and no burden on 2.
    /// Order.
    std::int64_t column_shares = 256;
    /// A split writes a row of partial states, which should be under 1% of what it reads. Order.
    std::int64_t least_split_rows = 128;
    /// A split adds its blocks one after another, so few of them keep the rounding errors small, until the splits
    /// themselves become too many. Order.
    std::int64_t most_split_blocks = 64;
    std::int64_t most_split_rows = 1024;
    std::int64_t most_column_splits = 4096;
    /// The finishing launch has little to read, so it takes long blocks (order) and fewer work-items.
    std::int64_t finishing_block_rows = 64;
    std::int64_t items_per_finishing_item = 8;
    /// What is read next is the same columns of the next block, unless rows are longer than this.
    std::int64_t short_row_bytes = 8192;
    /// A nearer prefetch would come too late.
    std::int64_t least_block_prefetch_bytes = 1024;

    // The choice of the loop for the lanes, in units of a contiguous access. Order.

    /// A strided vector is put together lane by lane, and takes more cache lines as its stride grows.
    double strided_price = 3;
    double price_per_stride = 0.5;
    /// What a partial vector adds, for each of its lanes: a strided one goes lane by lane.
    double partial_load_price = 1;
    double partial_store_price = 4;
    double partial_strided_price = 10;
    /// A kernel that is specialised on short rows handles partial vectors this many times faster.
    double short_row_speedup = 4;
    /// Setting up a row's blocks, and folding the lanes for each addition in a merge.
    int row_price = 300;
    int fold_price = 16;

    // Algorithms: scans, sorts, counts, selections and scatters.

    /// The fewest elements that are worth a work-item, and the work-items for each core. One with a table of counts
    /// of its own costs more to start.
    std::int64_t least_algorithm_share = 1 << 15;
    std::int64_t algorithm_items_per_core = 8;
    std::int64_t counting_items_per_core = 4;
    /// Sharing a line of a scan reads it twice, so a share should be this many times larger.
    std::int64_t scanned_per_share_element = 4;
    /// Fewer columns than this leave most lanes idle, so they are scanned as lines. Order.
    std::int64_t least_scanned_columns = 8;
    /// A radix sort's digit. A wide one pays in long rows, if what is staged still fits the second cache.
    std::int64_t digit_bits = 8;
    std::int64_t wide_digit_bits = 11;
    std::int64_t least_wide_digit_row = 1 << 20;
    std::int64_t most_wide_digit_bytes = 8;
    /// A sorting network takes eight rows at once. These stay in the second cache, and these beat two radix passes.
    std::int64_t longest_network_row = 4096;
    std::int64_t longest_two_pass_network_row = 1024;
    /// A merge searches for its start once for this many elements.
    std::int64_t merged_per_unit = 4096;
    /// A work-item's table of counts is worth clearing and adding up for this many elements in each slot.
    std::int64_t least_counted_per_slot = 4;
    /// Equal neighbours wait for each other's count, so a table that the first cache holds is kept several times.
    std::int64_t most_copied_slots = 2048;
    std::int64_t slot_copies = 4;
    /// Each work-item of a scatter reads all the positions. That pays only among several cores, and for a target
    /// so large that writes miss the cache.
    std::int64_t least_scatter_cores = 4;
    std::int64_t scattered_extent_per_element = 8;
    /// Rows this long are scattered as vectors, and shorter ones element by element.
    std::int64_t least_scattered_row = 8;
    /// All cores can share a scatter whose positions are sorted. Sorting takes about as long as this many scatters, so
    /// it is done once they have had the same positions, if there are enough to share.
    std::int64_t scatters_before_sorting = 2;
    std::int64_t least_sorted_scatter = 1 << 17;
    /// A longer segment is too much for one core, and for two levels of blocks. Order.
    std::int64_t longest_direct_segment = 1 << 18;
};

inline constexpr cpu_tuning_table cpu_tuning;

}  // namespace lazy::detail
