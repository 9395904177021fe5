// Inclusive scans with an associative `combine`. No identity is needed, and earlier elements stay on the left.

//: scan_store
// With ONLY_TOTAL, the scan is a reduction in order: nothing but its last element is written.
#ifdef ONLY_TOTAL
INLINE void store_if_last(index_t column, int count, state_lanes x, PARAMETERS) {
    if (p.size - column > LANES) return;
    state last = state_at(&x, 0);
    UNROLL for (int lane = 1; lane < LANES; ++lane) {
        if (lane < count) last = state_at(&x, lane);
    }
    store_total(0, last);
}
#define store(column, count, x) store_if_last(column, count, x, ARGUMENTS)
#endif

//: scan cpu_schedule
${scan_store}
#define BLOCK 1024
#define RUN (64 * BLOCK)
#define RUNS_PER_SPAN 64

// In a step, each lane in the upper half of a group of lanes takes in the last lane of the lower half.
// These are not swizzles, which Oclgrind takes for uninitialised.
#define PAIRS(a, b, c, d) a, a, b, b, c, c, d, d
#define QUADS(a, b) PAIRS(a, a, b, b)
#define FROM_1(m, S, T, I) \
    earlier.m = (T)(PAIRS(x.m.s0, x.m.s2, x.m.s4, x.m.s6), PAIRS(x.m.s8, x.m.sa, x.m.sc, x.m.se));
#define FROM_2(m, S, T, I) earlier.m = (T)(QUADS(x.m.s1, x.m.s5), QUADS(x.m.s9, x.m.sd));
#define FROM_4(m, S, T, I) earlier.m = (T)(QUADS(x.m.s3, x.m.s3), QUADS(x.m.sb, x.m.sb));
#define FROM_8(m, S, T, I) earlier.m = (T)(x.m.s7);
#define LANE_NUMBERS 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
#define TAKE_UPPER(m, S, T, I) x.m = ((I)(LANE_NUMBERS) & (I)(span)) != (I)(0) ? both.m : x.m;
#define SCAN_STEP(distance) { \
    const int span = distance; \
    state_lanes earlier = x; \
    state_MEMBERS(FROM_##distance) \
    const state_lanes both = combine_lanes(earlier, x); \
    state_MEMBERS(TAKE_UPPER) }
#define SPREAD_LAST(m, S, T, I) carry.m = (T)(x.m.sf);
#define SPREAD_BASE(m, S, T, I) spread.m = (T)(base.m);

// Scans one run, on from `before` unless it starts its line, and gives the run's own total.
INLINE state scan_run(index_t first, index_t last, bool writes, bool follows, state before, PARAMETERS) {
    state base = before, blocks = before;
    for (index_t block = first; block < last; block += BLOCK) {
        const index_t block_end = min(block + BLOCK, last);
        state_lanes spread = {0}, carry = {0};
        state_MEMBERS(SPREAD_BASE)
        for (index_t column = block; column < block_end; column += LANES) {
            const int count = min((index_t)LANES, block_end - column);
            state_lanes x = load(column, count);
            SCAN_STEP(1) SCAN_STEP(2) SCAN_STEP(4) SCAN_STEP(8)
            if (column > block) x = combine_lanes(carry, x);
            state_MEMBERS(SPREAD_LAST)
            if (writes) store(column, count, follows || block > first ? combine_lanes(spread, x) : x);
        }
        blocks = block > first ? combine(blocks, state_at(&carry, 0)) : state_at(&carry, 0);
        base = follows ? combine(before, blocks) : blocks;
    }
    return blocks;
}

// With n cores a line has n + 1 shares, of whole runs. The first launch scans the first share and totals the runs of
// all the others but the last, and the second scans the rest. Sums are carried in blocks, runs and spans, which keeps
// rounding errors small. Those are counted from the start of the line, so the bits are the same for any shares.
INLINE void scan_share(index_t line, index_t first, index_t last, PARAMETERS) {
    global state* const run_totals = (global state*)totals;
    const bool writes = first == line || p.first_part > 0;
    const index_t first_run = (first - line) / RUN, last_run = (last - 1 - line) / RUN;
    state spans = {0}, runs = {0}, before = {0};
    for (index_t run = writes ? 0 : first_run; run <= last_run; ++run) {
        const index_t start = line + run * RUN;
        const state total = run < first_run
            ? run_totals[run]
            : scan_run(start, start + min((index_t)RUN, last - start), writes, writes && run > 0, before, ARGUMENTS);
        if (p.first_part == 0 && p.lines == 0) run_totals[run] = total;
        if (!writes) continue;
        runs = run % RUNS_PER_SPAN > 0 ? combine(runs, total) : total;
        before = run >= RUNS_PER_SPAN ? combine(spans, runs) : runs;
        if (run % RUNS_PER_SPAN == RUNS_PER_SPAN - 1) spans = before;
    }
}

// If there are lines enough for all cores, each work-item takes `p.lines` whole ones instead.
KERNEL(scan) {
    const index_t each = max(p.lines, (index_t)1);
    for (index_t share = item * each + p.first_part; share < (item + 1) * each + p.first_part; ++share) {
        const index_t first = p.start + share * p.share, last = first + min(p.share, p.size - first);
        if (first >= last) return;
        scan_share(p.lines > 0 ? first : p.start, first, last, ARGUMENTS);
    }
}

//: scan gpu_schedule
${scan_store}
${tile_scan}

KERNEL(scan) {
    local tile_memory memory;
    START_TILE
    const index_t first = tile * TILE + thread * LANES;
    state_lanes elements[VECTORS];
    if (SINGLE_PASS && p.size - tile * TILE >= TILE) {
        UNROLL for (int i = 0; i < VECTORS; ++i) elements[i] = load(first + i * GROUP * LANES, LANES);
    } else {
        // Vectors past the end repeat the last one.
        UNROLL for (int i = 0; i < VECTORS; ++i) {
            const index_t column = min(first + i * GROUP * LANES, (p.size - 1) / LANES * LANES);
            elements[i] = load(column, min((index_t)LANES, p.size - column));
        }
    }
    state sums[VECTORS];
    UNROLL for (int i = 0; i < VECTORS; ++i) {
        sums[i] = state_at(&elements[i], 0);
        UNROLL for (int lane = 1; lane < LANES; ++lane) {
            sums[i] = combine(sums[i], state_at(&elements[i], lane));
            state_put(&elements[i], lane, sums[i]);
        }
    }
    const state total = tile_scan(sums, &memory, &group, ARGUMENTS);
    offer_total(tile, total, ARGUMENTS);
    const state before = look_back(tile, total, &earlier, ARGUMENTS);
    UNROLL for (int i = 0; i < VECTORS; ++i) {
        const index_t column = first + i * GROUP * LANES;
        if (column >= p.size || p.level >= 0) continue;
        const state prefix = i == 0 && thread == 0 ? before : tile > 0 ? combine(before, sums[i]) : sums[i];
        UNROLL for (int lane = 0; lane < LANES; ++lane) {
            if (column > 0) state_put(&elements[i], lane, combine(prefix, state_at(&elements[i], lane)));
        }
        store(column, min((index_t)LANES, p.size - column), elements[i]);
    }
    CONVERGE();
}

//: scan_columns cpu_schedule
#define PANEL 32
#define BLOCK 256

// The array is layers of `p.rows` by `p.columns`. A unit walks down a panel of columns.
KERNEL(scan_columns) {
    state_lanes bases[PANEL], sums[PANEL];
    for (index_t unit = item * p.share; unit < min((item + 1) * p.share, p.units); ++unit) {
        const index_t left = unit % p.panels * PANEL * LANES, width = min((index_t)PANEL * LANES, p.columns - left);
        for (index_t row = 0; row < p.rows; ++row) {
            const index_t first = (unit / p.panels * p.rows + row) * p.columns + left;
            for (int i = 0; i * LANES < width; ++i) {
                const int count = min((index_t)LANES, width - i * LANES);
                state_lanes x = load(first + i * LANES, count);
                if (row % BLOCK > 0) x = combine_lanes(sums[i], x);
                sums[i] = x;
                if (row >= BLOCK) x = combine_lanes(bases[i], x);
                if (row % BLOCK == BLOCK - 1) bases[i] = x;
                store(first + i * LANES, count, x);
            }
        }
    }
}

//: scan_columns gpu_schedule
#define BATCH 16
#define BLOCK 256

// The array is layers of `p.rows` by `p.columns`. A work-item walks down one chunk of one column. If there are
// several chunks, a first launch finds their totals.
KERNEL(scan_columns) {
    const index_t unit = get_global_id(0);
    if (unit >= p.units) return;
    global state* const chunk_totals = (global state*)totals;
    const index_t layer = unit / p.columns / p.chunks, chunk = unit / p.columns % p.chunks;
    const index_t first = (layer * p.rows + chunk * p.chunk) * p.columns + unit % p.columns;
    const index_t rows = min(p.chunk, p.rows - chunk * p.chunk), earlier = p.writes ? chunk : 0;
    state base = {0}, sum = {0}, x = {0};
    if (earlier > 0) base = chunk_totals[unit - earlier * p.columns];
    for (index_t back = earlier - 1; back > 0; --back) base = combine(base, chunk_totals[unit - back * p.columns]);
    for (index_t top = 0; top < rows; top += BATCH) {
        // A load cannot pass a store, so a batch of them comes first.
        state batch[BATCH];
        UNROLL for (int i = 0; i < BATCH; ++i) batch[i] = load(first + min(top + i, rows - 1) * p.columns);
        UNROLL for (int i = 0; i < BATCH; ++i) {
            if (top + i >= rows) continue;
            sum = i > 0 || top % BLOCK > 0 ? combine(sum, batch[i]) : batch[i];
            x = top >= BLOCK || earlier > 0 ? combine(base, sum) : sum;
            if (p.writes) store(first + (top + i) * p.columns, x);
        }
        if ((top + BATCH) % BLOCK == 0) base = x;
    }
    if (!p.writes) chunk_totals[unit] = x;
}
