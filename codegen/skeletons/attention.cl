// Two products with a normalisation between them; see `attention_attributes`. A group takes a band of rows through all
// the columns of the first product, a tile at a time, so the scores stay in registers. It is one warp wide, and keeps
// PANELS tiles of the second product.
//
// With SHIFTS, the weights are relative to the greatest score so far. When that rises, the sums are scaled down to it.

//: attention
${product_tiles}

#define TEAM_SLOT(i, member) (((ID / 32 * 8 + PLACE_DOWN) * ROWS + (i)) * 4 + (member))

INLINE real greater_of(real a, real b) { return a > b || a != a ? a : b; }

// Gives each work-item the greatest, or the sum, of the values that the four of its rows have.
INLINE void share_in_rows(real values[ROWS], local real* slots, bool adds) {
    UNROLL for (int i = 0; i < ROWS; ++i) slots[TEAM_SLOT(i, PLACE_ACROSS)] = values[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLL for (int i = 0; i < ROWS; ++i) {
        values[i] = slots[TEAM_SLOT(i, 0)];
        UNROLL for (int member = 1; member < 4; ++member) {
            const real other = slots[TEAM_SLOT(i, member)];
            values[i] = adds ? values[i] + other : greater_of(values[i], other);
        }
    }
}

// Adds the product of a tile of weights with the values for its columns. The weights go through the stages too.
INLINE void add_weighted(real sums[ROWS][COLUMNS], real weights[ROWS][COLUMNS], local real* stages, corner at,
                         index_t first_output, PARAMETERS) {
    real values[SHARE_OF(TILE_COLUMNS)];
#define FETCH_VALUES(chunk) \
    FETCH(values, load_values, TILE_COLUMNS, VALUES_SEGMENT, at.batch, first_output, p.outputs, \
          at.column + (chunk) * DEPTH, p.columns, true)
    FETCH_VALUES(0)
    ROLLED for (int chunk = 0; chunk < TILE_COLUMNS / DEPTH; ++chunk) {
        local real* stage = stages + chunk % 2 * STAGE;
        UNROLL for (int first = 0; first < COLUMNS; first += DEPTH / 4) {
            if (first != chunk * (DEPTH / 4)) continue;
            UNROLL for (int j = 0; j < DEPTH / 4; ++j) {
                UNROLL for (int i = 0; i < ROWS; ++i)
                    stage[OWN_COLUMN(j) * LEFT_PITCH + OWN_ROW(i)] = as_factor(weights[i][first + j]);
            }
        }
        PUT(stage + RIGHT_START, values, TILE_COLUMNS, VALUES_SEGMENT)
        barrier(CLK_LOCAL_MEM_FENCE);
        if (chunk + 1 < TILE_COLUMNS / DEPTH) {
            FETCH_VALUES(chunk + 1)
        }
        multiply_lines(sums, stage, 0, DEPTH);
    }
}

KERNEL(attention) {
    DECLARE_STAGES(stages);
    local real slots[GROUP * ROWS];
    // An idle launch.
    if (p.rows == 0) return;
    corner at = {GROUP_ID / p.down, GROUP_ID % p.down * TILE_ROWS, 0};
    real sums[PANELS][ROWS][COLUMNS], most[ROWS], total[ROWS];
    UNROLL for (int panel = 0; panel < PANELS; ++panel) FOR_EACH_OWN(i, j) sums[panel][i][j] = 0;
    UNROLL for (int i = 0; i < ROWS; ++i) most[i] = -INFINITY, total[i] = 0;
    // Places past the matrix repeat its last, which changes no greatest score, and then get no weight.
#define OF_OWN(function, i, j, x) \
    function(at.batch, min(at.row + OWN_ROW(i), p.rows - 1), min(at.column + OWN_COLUMN(j), p.columns - 1), (number){x}).m0
    ROLLED for (; at.column < p.columns; at.column += TILE_COLUMNS) {
        real tile[ROWS][COLUMNS];
        multiply_tile(tile, stages, at, 0, p.depth, ARGUMENTS);
        FOR_EACH_OWN(i, j) tile[i][j] = OF_OWN(score, i, j, tile[i][j]);
#if SHIFTS
        real raised[ROWS];
        UNROLL for (int i = 0; i < ROWS; ++i) raised[i] = most[i];
        FOR_EACH_OWN(i, j) raised[i] = greater_of(raised[i], tile[i][j]);
        share_in_rows(raised, slots, false);
        UNROLL for (int i = 0; i < ROWS; ++i) {
            // A row may begin with masked scores only.
            const real shift = raised[i] == -INFINITY ? 0 : raised[i];
            const real scale = exponential((number){most[i] - shift}).m0;
            most[i] = raised[i];
            total[i] *= scale;
            UNROLL for (int j = 0; j < COLUMNS; ++j) {
                UNROLL for (int panel = 0; panel < PANELS; ++panel) sums[panel][i][j] *= scale;
                tile[i][j] = exponential((number){tile[i][j] - shift}).m0;
            }
        }
#endif
        UNROLL for (int i = 0; i < ROWS; ++i) {
            real added = 0;
            UNROLL for (int j = 0; j < COLUMNS; ++j) {
                const bool is_inside = at.column + OWN_COLUMN(j) < p.columns;
                const real weight = OF_OWN(weight_of, i, j, tile[i][j]), used = OF_OWN(applied, i, j, weight);
                added += is_inside ? weight : 0;
                tile[i][j] = is_inside ? used : 0;
            }
            total[i] += added;
        }
        // The chunks are even in number, so the last one is not in the stage that is filled next.
        UNROLL for (int panel = 0; panel < PANELS; ++panel)
            add_weighted(sums[panel], tile, stages, at, panel * TILE_COLUMNS, ARGUMENTS);
    }
    share_in_rows(total, slots, true);
    UNROLL for (int i = 0; i < ROWS; ++i) {
        const index_t row = at.row + OWN_ROW(i);
        // In a row that is all masked, each score less the greatest is NaN.
        const real spoilt = SHIFTS && most[i] == -INFINITY ? NAN : 0;
        const number row_total = {total[i] + spoilt}, row_most = {most[i]};
        if (row < p.rows && PLACE_ACROSS == 0) {
            store_total(at.batch, row, 0, row_total);
            store_most(at.batch, row, 0, row_most);
        }
        UNROLL for (int j = 0; j < PANELS * COLUMNS; ++j) {
            const index_t column = j / COLUMNS * TILE_COLUMNS + OWN_COLUMN(j % COLUMNS);
            const row_sums all = {sums[j / COLUMNS][i][j % COLUMNS] + spoilt, row_total.m0, row_most.m0};
            if (row < p.rows && column < p.outputs) store(at.batch, row, column, all);
        }
    }
    CONVERGE();
}
