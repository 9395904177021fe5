// Sorts many short rows on a CPU: a vector's lanes take one row each through Batcher's merge exchange, which never
// branches on the data. What moves is each key and its position, and positions break ties, so the sort is stable.
//
// With COMPARES, keys are ordered by `precedes`; otherwise they are unsigned integers. With RESTORES, `element_of` gives
// an element back from its key unless it `is_ambiguous`, and rows without such an element need no positions.

//: sort_network cpu_schedule
#if KEY_BYTES == 8
typedef long word;
typedef long8 words;
#else
typedef int word;
typedef int8 words;
#endif

#if COMPARES
typedef sort_key_lanes keys;
#define PUT_KEY(all, lane, x) sort_key_put(all, lane, key_of(x))
#define SWAP_MEMBER(m, S, T, I) first->m = convert_##I(swaps) ? b.m : a.m, second->m = convert_##I(swaps) ? a.m : b.m;

INLINE words put_in_order(keys* first, keys* second, words a_position, words b_position, PARAMETERS) {
    const keys a = *first, b = *second;
    const words swaps = precedes(b, a).m0 != 0 || (precedes(a, b).m0 == 0 && a_position > b_position);
    sort_key_MEMBERS(SWAP_MEMBER)
    return swaps;
}
#else
typedef words keys;
// Vectors compare as signed.
#define SIGN (1ul << (8 * KEY_BYTES - 1))
#define PUT_KEY(all, lane, x) ((word*)(all))[lane] = key_of(x).m0 ^ SIGN

INLINE words put_in_order(keys* first, keys* second, words a_position, words b_position, PARAMETERS) {
    const keys a = *first, b = *second;
    *first = a < b ? a : b;
    *second = a < b ? b : a;
    return a == b ? a_position > b_position : a > b;
}
#endif

// `positions` may be null.
INLINE void exchange_all(keys* all, words* positions, int length, PARAMETERS) {
    const int top = 1 << (31 - clz(length - 1));
    for (int run = top; run > 0; run /= 2) {
        for (int reach = top, distance = run, offset = 0; distance > 0; distance = reach - run, reach /= 2, offset = run) {
            // Every other run of entries, from `offset` on.
            for (int k = 0, i = offset; i + distance < length; ++k, i = 2 * k - (k & (run - 1)) + offset) {
                const words a = positions ? positions[i] : (words)0, b = positions ? positions[i + distance] : (words)0;
                const words swaps = put_in_order(all + i, all + i + distance, a, b, ARGUMENTS);
                if (positions) positions[i] = swaps ? b : a, positions[i + distance] = swaps ? a : b;
            }
        }
    }
}

// A unit is eight rows. The last repeats its last row, and does not store the repeats.
KERNEL(sort_network) {
    // The gap keeps a key and its position in different sets of the cache.
    struct { keys all[LONGEST + 11]; words positions[LONGEST]; } own;
    const int length = p.length;
    for (index_t unit = item * p.share; unit < min((item + 1) * p.share, p.units); ++unit) {
        const int rows = min((index_t)8, p.rows - 8 * unit);
        int ambiguous = 0;
        for (int i = 0; i < length; ++i) {
#pragma unroll
            for (int lane = 0; lane < 8; ++lane) {
                const element x = load((8 * unit + min(lane, rows - 1)) * length + i);
                PUT_KEY(own.all + i, lane, x);
#if RESTORES
                ambiguous |= is_ambiguous(x).m0;
#endif
            }
        }
#if RESTORES
        if (!ambiguous) {
            exchange_all(own.all, 0, length, ARGUMENTS);
            for (int lane = 0; lane < rows; ++lane) {
                for (int i = 0; i < length; ++i) {
                    const sort_key key = {((word*)(own.all + i))[lane] ^ SIGN};
                    store((8 * unit + lane) * length + i, element_of(key));
                }
            }
            continue;
        }
#endif
        for (int i = 0; i < length; ++i) own.positions[i] = (words)(i);
        exchange_all(own.all, own.positions, length, ARGUMENTS);
        for (int lane = 0; lane < rows; ++lane) {
            const index_t start = (8 * unit + lane) * length;
            for (int i = 0; i < length; ++i) store(start + i, load(start + ((word*)(own.positions + i))[lane]));
        }
    }
}
