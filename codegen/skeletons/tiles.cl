// Scanning across a work-group and across tiles, for a type `state` and an associative `combine` with no identity.
//
// A tile is VECTORS rows of GROUP vectors. The tiles' totals form a tree with 32 children to a node, and what precedes
// a tile is the fold of the earlier siblings of it and of each of its ancestors. So the order of additions is fixed,
// errors grow with the logarithm of the size, and no chain of waits runs from tile to tile.
//
// `p.level` is -1 in the launch that gives the result. Without a single pass, one launch for each level comes first.

//: group_scan nvidia
#define WARPS (GROUP / 32)
#define STATE_WORDS ((int)(sizeof(state) + 3) / 4)
typedef union { state value; uint words[STATE_WORDS]; } state_words;
typedef struct { state warps[WARPS]; } group_memory;

INLINE state from_lane(state x, int source) {
    state_words parts = {x};
    UNROLL for (int i = 0; i < STATE_WORDS; ++i) {
        uint word = parts.words[i];
        asm volatile("shfl.sync.idx.b32 %0, %0, %1, 31, -1;" : "+r"(word) : "r"(source));
        parts.words[i] = word;
    }
    return parts.value;
}

INLINE state warp_scan(state x, PARAMETERS) {
    const int lane = get_local_id(0) & 31;
    UNROLL for (int distance = 1; distance < 32; distance *= 2) {
        const state earlier = from_lane(x, lane - distance);
        if (lane >= distance) x = combine(earlier, x);
    }
    return x;
}

// The fold over the earlier work-items, which is arbitrary for the first.
INLINE state group_scan(state x, state* total, local group_memory* memory, PARAMETERS) {
    const int lane = get_local_id(0) & 31, warp = get_local_id(0) >> 5;
    x = warp_scan(x, ARGUMENTS);
    if (lane == 31) memory->warps[warp] = x;
    x = from_lane(x, lane - 1);
    barrier(CLK_LOCAL_MEM_FENCE);
    state sum = memory->warps[0];
    UNROLL for (int other = 1; other < WARPS; ++other) {
        if (other == warp) x = lane > 0 ? combine(sum, x) : sum;
        sum = combine(sum, memory->warps[other]);
    }
    *total = sum;
    return x;
}

//: group_scan
#define STRIP (GROUP < 16 ? GROUP : 16)
typedef struct { state sums[GROUP]; } group_memory;

// The fold over the earlier work-items, which is arbitrary for the first.
INLINE state group_scan(state x, state* total, local group_memory* memory, PARAMETERS) {
    const int thread = get_local_id(0);
    memory->sums[thread] = x;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (thread < GROUP / STRIP) {
        local state* const strip = memory->sums + thread * STRIP;
        for (int i = 1; i < STRIP; ++i) strip[i] = combine(strip[i - 1], strip[i]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    const int previous = max(thread - 1, 0);
    x = memory->sums[previous];
    state sum = memory->sums[STRIP - 1];
    for (int strip = 1; strip < GROUP / STRIP; ++strip) {
        if (strip == previous / STRIP) x = combine(sum, x);
        sum = combine(sum, memory->sums[strip * STRIP + STRIP - 1]);
    }
    *total = sum;
    return x;
}

//: tile_scan
${group_scan}

#define TILE (VECTORS * GROUP * LANES)
// The gaps keep the work-items of a warp on different banks.
#define SPREAD(slot) ((slot) + ((slot) >> 5))
typedef struct { state sums[VECTORS > 1 ? SPREAD(VECTORS * GROUP) : 1]; } tile_memory;

// Replaces the total of each vector with the fold of the tile's earlier vectors, and gives the tile's total.
INLINE state tile_scan(state* sums, local tile_memory* memory, local group_memory* group, PARAMETERS) {
    state total;
#if VECTORS == 1
    sums[0] = group_scan(sums[0], &total, group, ARGUMENTS);
#else
    const int thread = get_local_id(0);
    UNROLL for (int i = 0; i < VECTORS; ++i) memory->sums[SPREAD(i * GROUP + thread)] = sums[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    local state* const own = memory->sums + SPREAD(thread * VECTORS);
    sums[0] = own[0];
    UNROLL for (int i = 1; i < VECTORS; ++i) sums[i] = combine(sums[i - 1], own[i]);
    const state before = group_scan(sums[VECTORS - 1], &total, group, ARGUMENTS);
    own[0] = before;
    UNROLL for (int i = 1; i < VECTORS; ++i) own[i] = thread > 0 ? combine(before, sums[i - 1]) : sums[i - 1];
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLL for (int i = 0; i < VECTORS; ++i) sums[i] = memory->sums[SPREAD(i * GROUP + thread)];
#endif
    return total;
}

// Where a level of the tree starts.
INLINE index_t level_start(index_t tiles, int level) {
    index_t start = 0;
    for (; level > 0; --level, tiles = (tiles + 31) >> 5) start += tiles;
    return start;
}

${look_back}

#define START_TILE \
    local group_memory group; \
    local look_back_memory earlier; \
    if (p.size == 0 || builds_level(ARGUMENTS)) return; \
    const int thread = get_local_id(0); \
    const index_t tile = take_tile(&earlier, ARGUMENTS);

//: look_back nvidia
#define SINGLE_PASS 1
typedef struct { state levels[WARPS]; uint tile; } look_back_memory;

INLINE bool builds_level(PARAMETERS) { return false; }

// Tiles are dealt in the order that groups start, so a group only ever waits for groups that are running.
INLINE index_t take_tile(local look_back_memory* memory, PARAMETERS) {
    if (get_local_id(0) == 0) memory->tile = atomic_inc((global uint*)totals);
    barrier(CLK_LOCAL_MEM_FENCE);
    return memory->tile;
}

// Each word travels with its own mark in one 64-bit access, so no fence is needed.
INLINE void publish(index_t entry, state x, PARAMETERS) {
    const state_words parts = {x};
    volatile global ulong* const words = (global ulong*)totals + 2 + (long)entry * STATE_WORDS;
    UNROLL for (int i = 0; i < STATE_WORDS; ++i) words[i] = upsample(1u, parts.words[i]);
}

INLINE state await(index_t entry, PARAMETERS) {
    state_words parts;
    volatile global ulong* const words = (global ulong*)totals + 2 + (long)entry * STATE_WORDS;
    for (uint ready = 0; !ready;) {
        ready = 1;
        UNROLL for (int i = 0; i < STATE_WORDS; ++i) {
            const ulong word = words[i];
            parts.words[i] = (uint)word;
            ready &= (uint)(word >> 32);
        }
    }
    return parts.value;
}

INLINE void offer_total(index_t tile, state total, PARAMETERS) {
    if (get_local_id(0) == 0) publish(tile, total, ARGUMENTS);
}

// The fold of the earlier tiles, which is arbitrary for the first. Each warp takes one level.
INLINE state look_back(index_t tile, state total, local look_back_memory* memory, PARAMETERS) {
    const int lane = get_local_id(0) & 31, warp = get_local_id(0) >> 5;
    const index_t ancestor = (long)tile >> 5 * warp;
    const int earlier = ancestor & 31;
    if (earlier > 0) {
        const index_t first = level_start(p.tiles, warp) + ancestor - earlier;
        const state sum = warp_scan(await(first + min(lane, earlier - 1), ARGUMENTS), ARGUMENTS);
        if (lane == earlier - 1) memory->levels[warp] = sum;
        // This cannot wait for the barrier, where each node of level 1 would wait for the one before.
        if (warp == 0 && earlier == 31 && lane == 30) publish(p.tiles + (tile >> 5), combine(sum, total), ARGUMENTS);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    state before = total;
    bool is_known = false, is_last_child = get_local_id(0) == 0;
    int level = 0;
    for (index_t at = tile; at > 0; at >>= 5, ++level) {
        if ((at & 31) > 0) before = is_known ? combine(memory->levels[level], before) : memory->levels[level];
        is_known = is_known || (at & 31) > 0;
        is_last_child = is_last_child && (at & 31) == 31;
        if (is_last_child && level > 0) {
            publish(level_start(p.tiles, level + 1) + (at >> 5), combine(before, total), ARGUMENTS);
        }
    }
    return before;
}

//: look_back
#define SINGLE_PASS 0
#define TREE ((global state*)(totals + 2))
typedef struct { state before; } look_back_memory;

INLINE index_t take_tile(local look_back_memory* memory, PARAMETERS) { return GROUP_ID; }

INLINE state fold_entries(index_t first, index_t count, PARAMETERS) {
    state sum = TREE[first];
    for (index_t i = 1; i < count; ++i) sum = combine(sum, TREE[first + i]);
    return sum;
}

// Fills `p.level` of the tree from the level below, if this launch is for that. REPORTS_ROOT copies it to totals[1].
INLINE bool builds_level(PARAMETERS) {
    if (p.level <= 0) return false;
    const index_t below = level_start(p.tiles, p.level - 1), own = level_start(p.tiles, p.level);
    const index_t entry = get_global_id(0), first = below + entry * 32;
    if (first < own) TREE[own + entry] = fold_entries(first, min((index_t)32, own - first), ARGUMENTS);
#ifdef REPORTS_ROOT
    if (entry == 0 && own - below <= 32) totals[1] = TREE[own];
#endif
    return true;
}

INLINE void offer_total(index_t tile, state total, PARAMETERS) {
    if (p.level == 0 && get_local_id(0) == 0) TREE[tile] = total;
}

// The fold of the earlier tiles, which is arbitrary for the first, and until the tree is built.
INLINE state look_back(index_t tile, state total, local look_back_memory* memory, PARAMETERS) {
    if (get_local_id(0) == 0) {
        state before = total;
        bool is_known = false;
        int level = 0;
        for (index_t at = p.level < 0 ? tile : 0; at > 0; at >>= 5, ++level) {
            if ((at & 31) == 0) continue;
            const state sum = fold_entries(level_start(p.tiles, level) + (at & ~31), at & 31, ARGUMENTS);
            before = is_known ? combine(sum, before) : sum;
            is_known = true;
        }
        memory->before = before;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    return memory->before;
}
