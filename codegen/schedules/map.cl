// Elementwise kernels. The iteration space is rows by columns, cut into tiles; the rows are all the outer loops.

//: map cpu_schedule
KERNEL(map) {
    const index_t first_tile = item * p.tiles_per_item;
    const index_t last_tile = min(first_tile + p.tiles_per_item, p.tiles);
    if (first_tile >= last_tile) return;
    ${uniform}
    for (index_t tile = first_tile; tile < last_tile; ++tile) {
        const index_t first_column = tile % p.column_tiles * p.tile_columns;
        const index_t last_column = min(first_column + p.tile_columns, p.columns);
        const index_t first_row = tile / p.column_tiles * p.tile_rows;
        const index_t last_row = min(first_row + p.tile_rows, p.rows);
        ${stage}
        for (index_t row = first_row; row < last_row; ++row) {
            ${row}
            index_t column = first_column;
$if first_store
            // A short first step aligns the stores, so that they can stream.
            index_t room = p.stream ? LANES - ((${first_store}) & (LANES - 1)) : LANES;
$else
            index_t room = LANES;
$end
            for (; column < last_column; column += room, room = LANES) {
                const int count = min(room, last_column - column);
                ${body}
            }
        }
    }
}

//: map gpu_schedule
KERNEL(map) {
$if rows
    if (p.columns == 0) return;
    const index_t tile = get_group_id(0);
    const int thread = get_local_id(0);
    const index_t slot = (tile % p.column_tiles << p.width_shift) + (thread & ((1 << p.width_shift) - 1));
$else
    const index_t slot = get_global_id(0);
$end
    const index_t column = COLUMN_OF(slot);
    const int count = COUNT_AT(column);
    if (count <= 0) return;
    ${uniform}
$if rows
    const index_t first_row = tile / p.column_tiles * p.tile_rows;
    const index_t last_row = min(first_row + p.tile_rows, p.rows);
    for (index_t row = first_row + (thread >> p.width_shift); row < last_row; row += GROUP >> p.width_shift) {
        ${row}
        ${body}
    }
$else
    ${body}
$end
}
