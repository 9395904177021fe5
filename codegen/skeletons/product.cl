// Stacks of matrix products. `finish` does the work that follows on an element, and gives its `outcome`.

// Each group takes a tile, and `p.span` of its terms. The parts of a split sum are stored as further matrices.
//: product
${product_tiles}

// The tile leaves through the stages, in slices of SLICE_ROWS. Neighbours then take neighbouring columns, and the code
// for an element stands only a few times.
#if FOLDS
// A team of neighbours folds each row, and stores the state for this tile's columns.
#define TEAM (GROUP / SLICE_ROWS)
INLINE void finish_slice(local const real* slice, corner at, local state* states, PARAMETERS) {
    const index_t row = at.row + ID / TEAM;
    const int columns = row < p.rows ? min(p.columns - at.column, (index_t)TILE_COLUMNS) : 0;
    state own = load_identity(0, 0, 0);
    _Pragma("unroll 4") for (int place = ID % TEAM; place < columns; place += TEAM)
        own = fold(own, finish(at.batch, row, at.column + place, (number){slice[ID / TEAM * RIGHT_PITCH + place]}));
    states[ID] = own;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (ID < SLICE_ROWS && at.row + ID < p.rows) {
        state all = states[ID * TEAM];
        ROLLED for (int member = 1; member < TEAM; ++member) all = merge(all, states[ID * TEAM + member]);
        store(at.batch, at.row + ID, at.column / TILE_COLUMNS, all);
    }
}
#else
// The loads for several elements come before their stores, which for all that the compiler knows change what they read.
#define STEP (GROUP / TILE_COLUMNS)
#define TOGETHER (SLICE_ROWS / STEP < 8 ? SLICE_ROWS / STEP : 8)
INLINE void finish_slice(local const real* slice, corner at, PARAMETERS) {
    const index_t column = at.column + ID % TILE_COLUMNS;
    const int lines = column < p.columns ? min(p.rows - at.row, (index_t)SLICE_ROWS) : 0;
#define FINISH(line) finish(at.batch, at.row + (line), column, (number){slice[(line) * RIGHT_PITCH + ID % TILE_COLUMNS]})
    int line = ID / TILE_COLUMNS;
    ROLLED for (; line + (TOGETHER - 1) * STEP < lines; line += TOGETHER * STEP) {
        outcome values[TOGETHER];
        UNROLL for (int e = 0; e < TOGETHER; ++e) values[e] = FINISH(line + e * STEP);
        UNROLL for (int e = 0; e < TOGETHER; ++e) store(at.batch, at.row + line + e * STEP, column, values[e]);
    }
    ROLLED for (; line < lines; line += STEP) store(at.batch, at.row + line, column, FINISH(line));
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
    ROLLED for (int slice = 0; slice < TILE_ROWS / SLICE_ROWS; ++slice, at.row += SLICE_ROWS) {
        FOR_EACH_OWN(i, j) {
            if (OWN_ROW(i) / SLICE_ROWS == slice) stages[OWN_ROW(i) % SLICE_ROWS * RIGHT_PITCH + OWN_COLUMN(j)] = sums[i][j];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
#if FOLDS
        finish_slice(stages, at, states, ARGUMENTS);
#else
        finish_slice(stages, at, ARGUMENTS);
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
