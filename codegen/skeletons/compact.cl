// Keeps the elements whose flag is set, in order.

//: compact cpu_schedule
#define BLOCK 256
#define STAGED_MEMBER(m, S, T, I) S m[BLOCK + 2 * LANES] __attribute__((aligned(64)));
#define TAKE_ONE(m, S, T, I) one.m = staged.m[i];
#define TAKE_LANES(m, S, T, I) lanes.m = ((const T*)staged.m)[vector];
#define MOVE_REST(m, S, T, I) *(T*)staged.m = ((const T*)staged.m)[fill / LANES];
#define APPEND(m, S, T, I) append_eight(staged.m + fill, (const S*)&elements[vector + i / 2].m + i % 2 * 8, order);

// Writes eight elements in the order of the nibbles of `order`: no branch to mispredict.
#define APPEND_ONE_BY_ONE(to, from, order) for (int k = 0; k < 8; ++k) (to)[k] = (from)[(order) >> 4 * k & 7];
#if defined(__clang__) && defined(__AVX2__)
typedef int words __attribute__((vector_size(32), aligned(4), may_alias));
#define bits_of_eight(flags) __builtin_ia32_movmskps256(as_float8((flags) << 31))
#define bits_of(flags) (bits_of_eight((flags).lo) | bits_of_eight((flags).hi) << 8)
#define append_eight(to, from, order) \
    if (sizeof *(to) == 4) { \
        *(words*)(to) = __builtin_ia32_permvarsi256(*(const words*)(from), (words)((uint8)(order) >> NIBBLES)); \
    } else { \
        APPEND_ONE_BY_ONE(to, from, order) \
    }
#define NIBBLES (uint8)(0, 4, 8, 12, 16, 20, 24, 28)
#else
INLINE uint bits_of(int16 flags) {
    uint bits = 0;
    for (int lane = 0; lane < LANES; ++lane) bits |= ((const int*)&flags)[lane] << lane;
    return bits;
}
#define append_eight APPEND_ONE_BY_ONE
#endif

// One launch counts each work-item's share, and the next writes it. Staged element 0 belongs at `base`, a multiple of
// LANES, so that all but the ends of a share are written in whole, aligned vectors.
KERNEL(compact) {
    const index_t first = item * p.share, last = first + min(p.share, p.size - first);
    if (first >= last) return;
    index_t start = 0, total = 0;
    for (index_t other = 0; p.writes && other < item; ++other) start += totals[other];
    // For each set of eight flags, the numbers of those that are set.
    uint orders[256];
    orders[0] = 0;
    for (int i = 1; p.writes && i < 256; ++i) orders[i] = (orders[i / 2] + 0x11111111) << 4 * (i & 1);
    struct { element_MEMBERS(STAGED_MEMBER) } staged;
    index_t base = start & -LANES;
    uint fill = start - base;
    for (index_t block = first; block < last; block += BLOCK) {
        const index_t block_end = min(block + BLOCK, last);
        // A block's flags are all found before any element moves: an address that is known late holds up the loads
        // behind it.
        element_lanes elements[BLOCK / LANES];
        ulong kept[BLOCK / 64];
        for (int i = 0; i < BLOCK / 64; ++i) kept[i] = 0;
        uint vectors = 0;
        for (index_t column = block; column < block_end; column += LANES, ++vectors) {
            const int count = min((index_t)LANES, block_end - column);
            flag_lanes flags;
            elements[vectors] = load(column, count, &flags);
            const ulong bits = bits_of(flags.m0) & ((1 << count) - 1);
            kept[vectors / 4] |= bits << vectors % 4 * LANES;
        }
        if (!p.writes) {
            for (int i = 0; i < BLOCK / 64; ++i) total += popcount(kept[i]);
            continue;
        }
        for (uint vector = 0; vector < vectors; vector += 4) {
            const ulong word = kept[vector / 4];
            if (word == 0) continue;
#pragma unroll
            for (int i = 0; i < 8; ++i) {
                const uint flags = word >> 8 * i & 255, order = orders[flags];
                element_MEMBERS(APPEND)
                fill += popcount(flags);
            }
        }
        for (uint vector = 0; vector < (fill + (block_end == last ? LANES - 1 : 0)) / LANES; ++vector) {
            const uint from = vector * LANES;
            if (USUALLY(base + from >= start && from + LANES <= fill)) {
                element_lanes lanes;
                element_MEMBERS(TAKE_LANES)
                store_lanes(base + from, LANES, lanes);
                continue;
            }
#pragma nounroll
            for (uint i = max(start - base, (index_t)from); i < min(from + LANES, fill); ++i) {
                element one;
                element_MEMBERS(TAKE_ONE)
                store(base + i, one);
            }
        }
        element_MEMBERS(MOVE_REST)
        base += fill / LANES * LANES;
        fill %= LANES;
    }
    if (!p.writes) totals[item] = total;
}

//: compact gpu_schedule
typedef index_t state;
#define combine(a, b) ((a) + (b))
#define REPORTS_ROOT
${tile_scan}

// Visits every `p.step`th tile, writes at most `p.room` elements, and leaves the count in totals[1].
KERNEL(compact) {
    local union { tile_memory scan; element staged[TILE]; } memory;
    START_TILE
    const index_t first = tile * p.step * TILE;
    element_lanes elements[VECTORS];
    uint kept = 0;
    if (SINGLE_PASS && p.size - first >= TILE) {
        UNROLL for (int i = 0; i < VECTORS; ++i) {
            flag_lanes flags;
            elements[i] = load(first + (i * GROUP + thread) * LANES, LANES, &flags);
            UNROLL for (int lane = 0; lane < LANES; ++lane) {
                kept |= (uint)flag_at(&flags, lane).m0 << (i * LANES + lane);
            }
        }
    } else {
        UNROLL for (int i = 0; i < VECTORS; ++i) {
            const index_t column = first + (i * GROUP + thread) * LANES;
            const int count = min((index_t)LANES, p.size - column);
            if (count <= 0) continue;
            flag_lanes flags;
            elements[i] = load(column, count, &flags);
            UNROLL for (int lane = 0; lane < LANES; ++lane) {
                kept |= (uint)(lane < count ? flag_at(&flags, lane).m0 : 0) << (i * LANES + lane);
            }
        }
    }
    state ranks[VECTORS];
    UNROLL for (int i = 0; i < VECTORS; ++i) ranks[i] = popcount(kept >> i * LANES & ((1 << LANES) - 1));
    const int total = tile_scan(ranks, &memory.scan, &group, ARGUMENTS);
#if SINGLE_PASS
    // A sample only counts, and leaves the tree and the tickets as it found them.
    if (p.step > 1) {
        if (thread == 0) atomic_add((global int*)(totals + 1), total);
        if (thread == 0 && tile == p.tiles - 1) atomic_xchg((global int*)totals, 0);
        return;
    }
#endif
    offer_total(tile, total, ARGUMENTS);
    if (thread == 0) ranks[0] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    // Through local memory, so that neighbouring work-items write neighbouring elements.
    UNROLL for (int i = 0; i < VECTORS; ++i) {
        int rank = ranks[i];
        UNROLL for (int lane = 0; lane < LANES; ++lane) {
            if (kept >> (i * LANES + lane) & 1) memory.staged[rank++] = element_at(&elements[i], lane);
        }
    }
    const state found = look_back(tile, total, &earlier, ARGUMENTS), before = tile > 0 ? found : 0;
    if (thread == 0 && tile == p.tiles - 1 && (p.level < 0 || tile == 0)) totals[1] = before + total;
    const int written = clamp(p.room - before, (index_t)0, (index_t)total);
    // A warp's stores start at a multiple of 32, so that they fill whole cache lines.
    UNROLL for (int round = 0; round <= VECTORS * LANES; ++round) {
        const int i = round * GROUP + thread - (int)(before & 31);
        if (i >= 0 && i < written) store(before + i, memory.staged[i]);
    }
    CONVERGE();
}
