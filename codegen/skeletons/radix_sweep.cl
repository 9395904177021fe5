// A radix sort whose passes read each element once. All digits are counted first, and in a pass a tile learns where its
// elements go from the tiles before it. There are as many digits as work-items, and positions fit an int.

// Counts the digits of every pass at once, by pass, row and digit. A group takes `p.span` elements of a row.
//: radix_totals nvidia
KERNEL(radix_totals) {
    local uint tally[PASSES][GROUP];
    if (p.length == 0) return;
    const int thread = get_local_id(0), bits = 31 - clz(GROUP);
    const index_t row = (index_t)GROUP_ID / p.spans, column = (index_t)GROUP_ID % p.spans * p.span;
    const index_t first = row * p.length + column, live = min(p.span, p.length - column);
    UNROLL for (int pass = 0; pass < PASSES; ++pass) tally[pass][thread] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
#define COUNT(key) UNROLL for (int pass = 0; pass < PASSES; ++pass) { \
        if (pass < p.passes) atomic_inc(&tally[pass][(key).m0 >> pass * bits & (GROUP - 1)]); }
    index_t slot = thread;
    for (; slot + 15 * GROUP < live; slot += 16 * GROUP) {
        sort_key keys[16];
        UNROLL for (int i = 0; i < 16; ++i) keys[i] = load(first + slot + i * GROUP);
        UNROLL for (int i = 0; i < 16; ++i) COUNT(keys[i])
    }
    for (; slot < live; slot += GROUP) {
        const sort_key key = load(first + slot);
        COUNT(key)
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int pass = 0; pass < p.passes; ++pass) atomic_add(totals + (pass * p.rows + row) * GROUP + thread, tally[pass][thread]);
}

//: radix_sweep nvidia
#define TILE (ITEMS * GROUP)
typedef int state;
#define combine(a, b) ((a) + (b))
${group_scan}

${take_rank}

// A tile's state for a digit is 0 at first, then the complement of its count, and then one more than where its elements
// end. Gives where those of the tile before end. Several states are loaded at once, since each load takes long.
INLINE int look_back_for_digit(volatile global int* state, int earlier) {
    int sum = 0;
    for (bool is_done = false; !is_done;) {
        int seen[WINDOW], taken = 0;
        UNROLL for (int i = 0; i < WINDOW; ++i) seen[i] = state[-min(i + 1, earlier) * GROUP];
        bool goes_on = true;
        UNROLL for (int i = 0; i < WINDOW; ++i) {
            if (goes_on && seen[i] > 0) sum += seen[i] - 1, is_done = true;
            goes_on = goes_on && seen[i] < 0;
            if (goes_on) sum += ~seen[i], ++taken;
        }
        state -= taken * GROUP;
        earlier -= taken;
    }
    return sum;
}

// `states` holds a ticket, and then a row for each tile. A tile's counts are published before it is ordered, so that
// later tiles seldom have to wait for them. Digits are kept four to a register.
KERNEL(radix_sweep) {
    local int tallies[WARPS][GROUP];
    local element staged[TILE];
    local int shifts[GROUP], ticket;
    local group_memory group;
    if (p.length == 0) return;
    const int thread = get_local_id(0), warp = thread / 32, own = warp * 32 * ITEMS + thread % 32;
    // Tiles are dealt in the order that groups start, so a group only ever waits for groups that are running.
    if (thread == 0) ticket = atomic_inc(states);
    UNROLL for (int other = 0; other < WARPS; ++other) tallies[other][thread] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    const int row = ticket / (int)p.tiles, tile = ticket - row * (int)p.tiles;
    const index_t first = row * p.length + (index_t)tile * TILE;
    const int live = min((index_t)TILE, p.length - (index_t)tile * TILE);
    element elements[ITEMS];
    uint digits[(ITEMS + 3) / 4] = {0};
#define KEEP_DIGIT(i, value) { const int found = value; digits[i / 4] |= (uint)found << i % 4 * 8; atomic_inc(tallies[warp] + found); }
    if (live == TILE) {
        UNROLL for (int i = 0; i < ITEMS; ++i) elements[i] = load(first + own + i * 32);
        UNROLL for (int i = 0; i < ITEMS; ++i) KEEP_DIGIT(i, digit_of(elements[i]).m0)
    } else {
        // Slots past the end take the highest digit, which puts them last.
        UNROLL for (int i = 0; i < ITEMS; ++i) elements[i] = load(first + min(own + i * 32, live - 1));
        UNROLL for (int i = 0; i < ITEMS; ++i) KEEP_DIGIT(i, own + i * 32 < live ? digit_of(elements[i]).m0 : GROUP - 1)
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    int count = 0, target = 0, total;
    UNROLL for (int other = 0; other < WARPS; ++other) count += tallies[other][thread];
    if (thread == GROUP - 1) count -= TILE - live;
    if (tile == 0) {
        const int lower = group_scan(totals[(p.pass * p.rows + row) * GROUP + thread], &total, &group, ARGUMENTS);
        target = first + (thread > 0 ? lower : 0);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    volatile global int* const published = states + ((long)ticket + 1) * GROUP + thread;
    *published = tile == 0 ? target + count + 1 : ~count;
    const int before = group_scan(count, &total, &group, ARGUMENTS), lowest = thread > 0 ? before : 0;
    int start = lowest;
    UNROLL for (int other = 0; other < WARPS; ++other) {
        const int seen = tallies[other][thread];
        tallies[other][thread] = start;
        start += seen;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLL for (int i = 0; i < ITEMS; ++i) staged[take_rank(digits[i / 4] >> i % 4 * 8 & 255, tallies[warp], 0)] = elements[i];
    if (tile > 0) *published = (target = look_back_for_digit(published, tile)) + count + 1;
    shifts[thread] = target - lowest;
    barrier(CLK_LOCAL_MEM_FENCE);
#define WRITE_SLOT(slot) store(shifts[digit_of(staged[slot]).m0] + (slot), staged[slot])
    if (live == TILE) {
        UNROLL for (int i = 0; i < ITEMS; ++i) WRITE_SLOT(i * GROUP + thread);
    } else {
        for (int slot = thread; slot < live; slot += GROUP) WRITE_SLOT(slot);
    }
}
