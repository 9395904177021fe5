// One pass of a merge sort: in each row, merges neighbouring runs of `p.width`. A unit makes one chunk of the result.

//: for_each_unit cpu_schedule
#define FOR_EACH_UNIT(unit) for (index_t unit = item * p.share; unit < min((item + 1) * p.share, p.units); ++unit)

//: for_each_unit gpu_schedule
#define FOR_EACH_UNIT(unit) for (index_t unit = get_global_id(0); unit < p.units; unit = p.units)

//: merge_pass
${for_each_unit}

// How many of the first `taken` elements of a merge come from the left run.
INLINE index_t split(index_t left, index_t right, index_t end, index_t taken, PARAMETERS) {
    index_t low = max(taken - (end - right), (index_t)0), high = min(taken, right - left);
    while (low < high) {
        const index_t middle = low + (high - low) / 2;
        const bool right_first = precedes(load(right + taken - 1 - middle), load(left + middle)).m0;
        low = right_first ? low : middle + 1;
        high = right_first ? middle : high;
    }
    return low;
}

// A comparison that is no ordering can make splits cross, which would lose elements. The pass then marks itself
// in `broken`, and a second launch replaces it with a copy.
KERNEL(merge_pass) {
    if (p.repairs && broken[0] != p.pass) return;
    FOR_EACH_UNIT(unit) {
        const index_t row = unit / p.chunks * p.length, row_end = row + p.length;
        index_t at = row + unit % p.chunks * p.chunk;
        const index_t last = at + min(p.chunk, row_end - at);
        for (; p.repairs && at < last; ++at) store(at, load(at));
        while (at < last) {
            const index_t left = row + ((at - row) & -p.width & ~p.width), right = left + min(p.width, row_end - left);
            const index_t end = right + min(p.width, row_end - right), stop = min(end, last);
            index_t a = left + split(left, right, end, at - left, ARGUMENTS), b = right + (at - a);
            const index_t a_end = left + split(left, right, end, stop - left, ARGUMENTS);
            const index_t b_end = right + (stop - a_end);
            if (a_end < a || b_end < b) {
                atomic_max(broken, (int)p.pass);
                break;
            }
            for (; a < a_end && b < b_end; ++at) {
                const int right_first = precedes(load(b), load(a)).m0;
                store(at, load(right_first ? b : a));
                a += 1 - right_first;
                b += right_first;
            }
            for (index_t rest = a < a_end ? a : b; at < stop; ++at) store(at, load(rest++));
        }
    }
}

// Sorts pieces of rows in local memory. A piece is a whole row, of which a group takes `p.rows_each`, or one of a longer
// row's `p.pieces` runs. A work-item sorts ITEMS neighbours, and then makes as many elements of each merge. ITEMS is odd,
// which keeps the work-items of a warp on different banks.
//: sort_tile gpu_schedule
#define TILE (ITEMS * GROUP)

// As `split` above.
INLINE int split_in_tile(local const element* tile, int left, int right, int end, int taken, PARAMETERS) {
    int low = max(taken - (end - right), 0), high = min(taken, right - left);
    while (low < high) {
        const int middle = (low + high) >> 1;
        const bool right_first = precedes(tile[right + taken - 1 - middle], tile[left + middle]).m0;
        low = right_first ? low : middle + 1;
        high = right_first ? middle : high;
    }
    return low;
}

KERNEL(sort_tile) {
    local element tile[TILE + 1];
    local int splits[GROUP + 1], broken[GROUP];
    if (p.length == 0) return;
    const int thread = get_local_id(0), piece = thread / (int)p.team, own = thread % (int)p.team * ITEMS;
    const index_t row = (index_t)GROUP_ID / p.pieces * p.rows_each, column = (index_t)GROUP_ID % p.pieces * p.run;
    const index_t first = row * p.length + column;
    const int length = min(p.run, p.length - column), live = min(p.rows_each, p.rows - row) * length;
    const int start = piece * length, count = start < live ? clamp(length - own, 0, ITEMS) : 0;
    const int at = count > 0 ? start + own : 0;
    element x[ITEMS];
    UNROLL for (int i = 0; i < ITEMS; ++i) x[i] = load(first + min(i * GROUP + thread, live - 1));
    UNROLL for (int i = 0; i < ITEMS; ++i) tile[i * GROUP + thread] = x[i];
    if (thread == 0) tile[TILE] = x[0];
    broken[thread] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLL for (int i = 0; i < ITEMS; ++i) x[i] = tile[at + min(i, max(count - 1, 0))];
    UNROLL for (int round = 0; round < ITEMS; ++round) {
        UNROLL for (int i = round & 1; i < ITEMS - 1; i += 2) {
            const element a = x[i], b = x[i + 1];
            if (i + 1 < count && precedes(b, a).m0) x[i] = b, x[i + 1] = a;
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLL for (int i = 0; i < ITEMS; ++i) {
        if (i < count) tile[at + i] = x[i];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int members = 1; members < p.team; members *= 2) {
        const int left = count > 0 ? at - (own / ITEMS & (2 * members - 1)) * ITEMS : 0, last = count > 0 ? start + length : 0;
        const int right = min(left + members * ITEMS, last), end = min(right + members * ITEMS, last);
        int a = splits[thread] = left + split_in_tile(tile, left, right, end, at - left, ARGUMENTS), b = right + (at - a);
        barrier(CLK_LOCAL_MEM_FENCE);
        const int a_end = at + count < end ? splits[thread + 1] : right, b_end = right + (at + count - a_end);
        // As in `merge_pass`, a row whose splits cross skips the merge.
        if (a_end < a || b_end < b) atomic_max(broken + piece, members);
        element from_left = tile[a], from_right = tile[b];
        UNROLL for (int i = 0; i < ITEMS; ++i) {
            const bool right_first = b < b_end && (a >= a_end || precedes(from_right, from_left).m0);
            x[i] = right_first ? from_right : from_left;
            const element next = tile[min(right_first ? ++b : ++a, TILE)];
            from_left = right_first ? from_left : next;
            from_right = right_first ? next : from_right;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        const int merged = broken[piece] == members ? 0 : count;
        UNROLL for (int i = 0; i < ITEMS; ++i) {
            if (i < merged) tile[at + i] = x[i];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    for (int slot = thread; slot < live; slot += GROUP) store(first + slot, tile[slot]);
    CONVERGE();
}
