// One pass of a radix sort: a stable partition of each row by `digit_of`. A unit is one of a row's chunks or tiles.

//: radix_pass cpu_schedule
#define BLOCK 256

INLINE void count_digits(index_t first, index_t last, index_t* tally, PARAMETERS) {
    // Two tables, so that a run of equal digits does not wait on one counter.
    index_t odd[DIGITS];
    for (int i = 0; i < DIGITS; ++i) tally[i] = odd[i] = 0;
    for (index_t column = first; column < last; column += LANES) {
        const int count = min((index_t)LANES, last - column);
        const digit_lanes digits = digit_of(load(column, count));
        if (count == LANES) {
#pragma unroll
            for (int lane = 0; lane < LANES; ++lane) ++(lane & 1 ? odd : tally)[digit_at(&digits, lane).m0];
        } else {
            for (int lane = 0; lane < count; ++lane) ++tally[digit_at(&digits, lane).m0];
        }
    }
    for (int i = 0; i < DIGITS; ++i) tally[i] += odd[i];
}

// Writes the staged elements from position `first` up to `last`, which lie within one vector.
static __attribute__((noinline)) void write_part(const element_lanes* staged, index_t first, index_t last, PARAMETERS) {
    for (index_t at = first; at < last; ++at) store(at, element_at(staged, at & (LANES - 1)));
}

// Each digit gathers a whole vector before it writes, so that no cache line is read only to be overwritten.
INLINE void move_elements(index_t first, index_t last, const index_t* starts, PARAMETERS) {
    element_lanes staged[DIGITS];
    index_t next[DIGITS];
    for (int i = 0; i < DIGITS; ++i) next[i] = starts[i];
    for (index_t block = first; block < last; block += BLOCK) {
        const int size = min((index_t)BLOCK, last - block);
        element_lanes elements[BLOCK / LANES];
        digit_lanes digits[BLOCK / LANES];
        for (int i = 0; i * LANES < size; ++i) {
            elements[i] = load(block + i * LANES, min(LANES, size - i * LANES));
            digits[i] = digit_of(elements[i]);
        }
#pragma unroll 4
        for (uint i = 0; i < size; ++i) {
            const uint bucket = digit_at(digits + i / LANES, i % LANES).m0;
            const index_t at = next[bucket]++;
            element_put(staged + bucket, at & (LANES - 1), element_at(elements + i / LANES, i % LANES));
            if ((at & (LANES - 1)) < LANES - 1) continue;
            if (at - (LANES - 1) >= starts[bucket]) {
                store_lanes(at - (LANES - 1), LANES, staged[bucket]);
            } else {
                write_part(staged + bucket, starts[bucket], at + 1, ARGUMENTS);
            }
        }
    }
    for (int i = 0; i < DIGITS; ++i) write_part(staged + i, max(starts[i], next[i] & -LANES), next[i], ARGUMENTS);
}

// A row in one chunk is counted and moved in one launch.
KERNEL(radix_pass) {
    for (index_t unit = item * p.share; unit < min((item + 1) * p.share, p.units); ++unit) {
        const index_t row = unit / p.chunks, chunk = unit % p.chunks;
        const index_t first = row * p.length + chunk * p.chunk, last = first + min(p.chunk, p.length - chunk * p.chunk);
        index_t tally[DIGITS];
        if (!p.moves || p.chunks == 1) count_digits(first, last, tally, ARGUMENTS);
        if (!p.moves) {
            for (int i = 0; i < DIGITS; ++i) counts[unit * DIGITS + i] = tally[i];
            continue;
        }
        index_t sum = row * p.length;
        for (int i = 0; i < DIGITS; ++i) {
            for (index_t other = 0; other < p.chunks; ++other) {
                const index_t count = p.chunks == 1 ? tally[i] : counts[(unit - chunk + other) * DIGITS + i];
                if (other == chunk) tally[i] = sum;
                sum += count;
            }
        }
        move_elements(first, last, tally, ARGUMENTS);
    }
}

//: radix_unit
// A group takes one tile. Groups that run together then write neighbouring stretches, which the cache joins.
// There are as many digits as work-items. Counts lie by row, digit and tile: the order of the result.
#define TILE (ITEMS * GROUP)
#define UNIT_BOUNDS \
    const int thread = get_local_id(0); \
    const index_t row = (index_t)GROUP_ID / max(p.tiles, (index_t)1), tile = GROUP_ID - row * p.tiles; \
    const index_t first = row * p.length + tile * TILE, entry = (row * GROUP + thread) * p.tiles + tile; \
    const int live = min((index_t)TILE, p.length - tile * TILE);

//: radix_count gpu_schedule
${radix_unit}

KERNEL(radix_count) {
    local uint tally[GROUP];
    if (p.length == 0) return;
    UNIT_BOUNDS
    tally[thread] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (live == TILE) {
        int digits[ITEMS];
        UNROLL for (int i = 0; i < ITEMS; ++i) digits[i] = digit_of(load(first + thread + i * GROUP)).m0;
        UNROLL for (int i = 0; i < ITEMS; ++i) atomic_inc(tally + digits[i]);
    } else {
        for (int slot = thread; slot < live; slot += GROUP) atomic_inc(tally + digit_of(load(first + slot)).m0);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    counts[entry] = tally[thread];
    CONVERGE();
}

//: take_rank nvidia
#define MAY_BRANCH 1

// How many times the warp has met this digit so far, in lower lanes too. Adds this round to `tally`.
INLINE int take_rank(int digit, local int* tally, local int* digits) {
    uint peers = ~0u;
    UNROLL for (uint bit = 1; bit < GROUP; bit *= 2) {
        uint alike;
        asm volatile("{ .reg .pred set; and.b32 %0, %1, %2; setp.ne.u32 set, %0, 0;"
                     "vote.sync.ballot.b32 %0, set, -1; @!set not.b32 %0, %0; }" : "=r"(alike) : "r"(digit), "r"(bit));
        peers &= alike;
    }
    const uint lower = (1u << (get_local_id(0) & 31)) - 1;
    const int rank = tally[digit] + popcount(peers & lower);
    asm volatile("bar.warp.sync -1;" ::: "memory");
    // The highest of the peers counts for all of them.
    if (peers <= 2 * lower + 1) tally[digit] = rank + 1;
    asm volatile("bar.warp.sync -1;" ::: "memory");
    return rank;
}

//: take_rank
// If a branch decides which barrier comes first, PoCL 5 starts only the first work-item; and it puts its own barriers
// into short loops. So every tile takes one path, and an idle launch runs through with no live slot.
#define MAY_BRANCH 0

// How many times the warp has met this digit so far, in lower lanes too. Adds this round to `tally`.
INLINE int take_rank(int digit, local int* tally, local int* digits) {
    const int thread = get_local_id(0);
    digits[thread] = digit;
    barrier(CLK_LOCAL_MEM_FENCE);
    int lower = 0, higher = 0;
    for (int other = thread & -WARP; other < (thread & -WARP) + WARP; ++other) {
        lower += digits[other] == digit && other < thread;
        higher += digits[other] == digit && other > thread;
    }
    const int rank = tally[digit] + lower;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (higher == 0) tally[digit] = rank + 1;
    CONVERGE();
    return rank;
}

//: radix_move gpu_schedule
#define WARP (GROUP < 32 ? GROUP : 32)
typedef int state;
#define combine(a, b) ((a) + (b))
${group_scan}

${take_rank}

${radix_unit}

// `counts` has been scanned. A tile is ordered in local memory, so that neighbours write neighbouring elements.
KERNEL(radix_move) {
    local int tallies[GROUP / WARP][GROUP];
    local int digits[GROUP];
    local element staged[TILE];
    local index_t shifts[GROUP];
    local group_memory group;
    if (MAY_BRANCH && p.length == 0) return;
    UNIT_BOUNDS
    const int warp = thread / WARP, own = warp * WARP * ITEMS + thread % WARP;
    const index_t target = entry > 0 ? counts[entry - 1] : 0;
    element elements[ITEMS];
    int ranks[ITEMS];
    if (MAY_BRANCH && live == TILE) {
        UNROLL for (int i = 0; i < ITEMS; ++i) elements[i] = load(first + own + i * WARP);
        UNROLL for (int i = 0; i < ITEMS; ++i) ranks[i] = digit_of(elements[i]).m0;
    } else {
        // Slots past the end take the highest digit, which puts them last.
        UNROLL for (int i = 0; i < ITEMS; ++i) {
            element x = {0};
            if (MAY_BRANCH || own + i * WARP < live) x = load(first + min(own + i * WARP, live - 1));
            elements[i] = x;
            ranks[i] = own + i * WARP < live ? digit_of(x).m0 : GROUP - 1;
        }
    }
    UNROLL for (int other = 0; other < GROUP / WARP; ++other) tallies[other][thread] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    // A rank keeps its digit in the low byte.
    UNROLL for (int i = 0; i < ITEMS; ++i) ranks[i] += take_rank(ranks[i], tallies[warp], digits) * 256;
    barrier(CLK_LOCAL_MEM_FENCE);
    int count = 0, total;
    UNROLL for (int other = 0; other < GROUP / WARP; ++other) count += tallies[other][thread];
    const int before = group_scan(count, &total, &group, ARGUMENTS);
    int start = thread > 0 ? before : 0;
    shifts[thread] = target - start;
    UNROLL for (int other = 0; other < GROUP / WARP; ++other) {
        const int seen = tallies[other][thread];
        tallies[other][thread] = start;
        start += seen;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLL for (int i = 0; i < ITEMS; ++i) staged[tallies[warp][ranks[i] & 255] + (ranks[i] >> 8)] = elements[i];
    barrier(CLK_LOCAL_MEM_FENCE);
#define WRITE_SLOT(slot) store(shifts[digit_of(staged[slot]).m0] + (slot), staged[slot])
    if (MAY_BRANCH && live == TILE) {
        UNROLL for (int i = 0; i < ITEMS; ++i) WRITE_SLOT(i * GROUP + thread);
    } else {
        for (int slot = thread; slot < live; slot += GROUP) WRITE_SLOT(slot);
    }
    CONVERGE();
}
