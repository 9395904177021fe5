// Elementwise kernels. The iteration space is rows by columns, cut into tiles; the rows are all the outer loops.
// Where tiles are staged, the rows are one loop, and those outside it count planes.
// The fields of `p` are declared in codegen/schedule_arguments.hpp.

//: map cpu_schedule
KERNEL(map) {
    const index_t first_tile = item * p.tiles_per_item;
    const index_t last_tile = min(first_tile + p.tiles_per_item, p.tiles);
    if (first_tile >= last_tile) return;
    ${uniform}
    ${spools}
    for (index_t tile = first_tile; tile < last_tile; ++tile) {
        const index_t first_column = tile % p.column_tiles * p.tile_columns;
        const index_t last_column = min(first_column + p.tile_columns, p.columns);
$if plane
        const index_t plane = tile / p.column_tiles / p.row_tiles;
        const index_t first_row = tile / p.column_tiles % p.row_tiles * p.tile_rows;
        ${plane}
$else
        const index_t first_row = tile / p.column_tiles * p.tile_rows;
$end
        const index_t last_row = min(first_row + p.tile_rows, p.rows);
$if stage
        const index_t first_staged = max(first_column - p.slack, (index_t)0);
        const int lines = last_column - first_staged;
        ${stage}
$end
        for (index_t row = first_row; row < last_row; ++row) {
$if stage
            if ((row & 7) == 0) {
                ${strips}
            }
$end
            ${row}
$if first_store
            // Each row's part of a tile moves back to where its stores are aligned.
            index_t column = 0;
            const index_t back = (${first_store}) & p.slack;
            const index_t first = max(first_column - back, (index_t)0);
            const index_t last = min(first_column + p.tile_columns - back, p.columns);
$else
            const index_t first = first_column, last = last_column;
$end
            ${column_loop}
        }
    }
    ${empty_spools}
    ${edges}
}

//: map gpu_schedule
KERNEL(map) {
    ${edges}
$if rows
    if (p.columns == 0) return;
    const index_t tile = GROUP_ID${past_edges};
    const int thread = get_local_id(0);
    const index_t slot = (tile % p.column_tiles << p.width_shift) + (thread & ((1 << p.width_shift) - 1));
$else
$if edges
    const index_t slot = (index_t)(GROUP_ID${past_edges}) * GROUP + get_local_id(0);
$else
    const index_t slot = get_global_id(0);
$end
$end
    const index_t column = COLUMN_OF(slot);
    const int count = COUNT_AT(column);
    if (count <= 0) return;
    ${uniform}
$if rows
    const index_t first_row = tile / p.column_tiles * p.tile_rows;
    const index_t last_row = min(first_row + p.tile_rows, p.rows);
$if stencil
    // Whole vectors need one address for each access, which spares registers. The rest go element by element.
    if (count < LANES || LANE_STEP != ${warp}) {
#pragma unroll 1
        for (index_t row = first_row + (thread >> p.width_shift); row < last_row; row += GROUP >> p.width_shift) {
#pragma unroll 1
            for (index_t column = COLUMN_OF(slot), left = count; left > 0; column += LANE_STEP, --left) {
                ${element}
            }
        }
        return;
    }
#pragma unroll 1
$end
    for (index_t row = first_row + (thread >> p.width_shift); row < last_row; row += GROUP >> p.width_shift) {
$if stencil
        const int count = LANES;
$end
        ${row}
        ${body}
    }
$else
    ${body}
$end
}
