// Stacks of matrix products. `finish` does the work that follows on an element, and gives its `outcome`.

// Each group takes a tile, and `p.span` of its terms. The parts of a split sum are stored as further matrices.
//: product
${product_tiles}

#if FOLDS
// A team of neighbours folds each row of a slice, and stores the state for this tile's columns.
#define TEAM (GROUP / SLICE_ROWS)
INLINE void finish_slice(local const real* from, int slice, corner at, local state* states, PARAMETERS) {
    const index_t row = at.row + ROW_IN_SLICE(slice, ID / TEAM);
    state own = load_identity(0, 0, 0);
    SOMEWHAT_UNROLLED for (int place = ID % TEAM; place < TILE_COLUMNS; place += TEAM) {
        const number element = {from[ID / TEAM * RIGHT_PITCH + place]};
        if (row < p.rows && at.column + place < p.columns) own = fold(own, finish(at.batch, row, at.column + place, element));
    }
    states[ID] = own;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (ID < SLICE_ROWS && at.row + ROW_IN_SLICE(slice, ID) < p.rows) {
        state all = states[ID * TEAM];
        SOMEWHAT_UNROLLED for (int member = 1; member < TEAM; ++member) all = merge(all, states[ID * TEAM + member]);
        store(at.batch, at.row + ROW_IN_SLICE(slice, ID), at.column / TILE_COLUMNS, all);
    }
}
#else
// The loads for several elements come before their stores, which for all that the compiler knows change what they read.
#define TOGETHER (COLUMNS < 8 ? COLUMNS : 8)
INLINE void finish_slice(local const real* from, int slice, corner at, PARAMETERS) {
#define LINE(e) (ID / TILE_COLUMNS + (first + (e)) * GROUP / TILE_COLUMNS)
#define PLACE(e) (ID % TILE_COLUMNS + (first + (e)) * GROUP % TILE_COLUMNS)
#define FOR_EACH_INSIDE(statement) \
    UNROLL for (int e = 0; e < TOGETHER; ++e) { \
        const index_t row = at.row + ROW_IN_SLICE(slice, LINE(e)), column = at.column + PLACE(e); \
        if (row < p.rows && column < p.columns) statement; \
    }
    ROLLED for (int first = 0; first < COLUMNS; first += TOGETHER) {
        outcome values[TOGETHER];
        FOR_EACH_INSIDE(values[e] = finish(at.batch, row, column, (number){from[LINE(e) * RIGHT_PITCH + PLACE(e)]}))
        FOR_EACH_INSIDE(store(at.batch, row, column, values[e]))
    }
}
#endif

KERNEL(product) {
    DECLARE_STAGES(stages);
#if FOLDS
    local state states[GROUP];
#endif
    // An idle launch.
    if (p.rows == 0) return;
    const index_t group = GROUP_ID, band = group / p.across, matrix = band / p.down;
    corner at = {matrix % p.count, band % p.down * TILE_ROWS, group % p.across * TILE_COLUMNS};
    const index_t first = matrix / p.count * p.span;
    real sums[ROWS][COLUMNS];
    multiply_tile(sums, stages, at, first, first + min(p.span, p.depth - first), ARGUMENTS);
    at.batch = matrix;
    ROLLED for (int slice = 0; slice < ROWS; ++slice) {
        lay_out_slice(stages, sums, slice);
#if FOLDS
        finish_slice(stages, slice, at, states, ARGUMENTS);
#else
        finish_slice(stages, slice, at, ARGUMENTS);
#endif
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    CONVERGE();
}

// Adds up the parts of a split sum, in their order.
//: product_parts
${for_each_unit}

KERNEL(product_parts) {
    FOR_EACH_UNIT(unit) {
        const index_t column = unit % p.columns, row = unit / p.columns % p.rows, batch = unit / p.columns / p.rows;
        number sum = load_part(batch, row, column);
        for (index_t part = 1; part < p.parts; ++part) sum.m0 += load_part(part * p.count + batch, row, column).m0;
        store(batch, row, column, finish(batch, row, column, sum));
    }
}
