// A radix select: for each line, the bound at or below which its first `p.wanted` elements lie. A pass counts the next
// digit of the elements that agree with the bound so far; `digit_of` is negative for the others. With COLLECTS, it
// writes those elements instead, in any order. A unit is one of a line's chunks.

//: select_state
// A line is settled once all the elements that agree with its bound are wanted. It takes no more passes then.
typedef struct { ulong words[2], taken, is_settled; } line_state;
#define STATES ((global line_state*)states)

//: select_unit
${select_state}
#define READ_WORD(m, S, T, I) limit.m = (T)((S)*word++);
#define UNIT_BOUNDS(unit, bound_type) \
    const index_t line = unit / p.chunks, offset = unit % p.chunks * p.chunk; \
    const index_t first = line * p.length + offset, last = first + min(p.chunk, p.length - offset); \
    const bool is_idle = !COLLECTS && STATES[line].is_settled; \
    global const ulong* word = STATES[line].words; \
    bound_type limit = {0}; \
    bound_MEMBERS(READ_WORD)

#if COLLECTS
INLINE void collect(index_t line, element x, PARAMETERS) {
    const uint slot = atomic_inc(counts + line);
    if (slot < p.wanted) store(line * p.wanted + slot, x);
}
#endif

//: select_pass cpu_schedule
${for_each_unit}
${select_unit}

KERNEL(select_pass) {
    FOR_EACH_UNIT(unit) {
        UNIT_BOUNDS(unit, bound_lanes)
        if (is_idle) continue;
        // Entry 0 is for no digit. Lanes take turns at the tables, so that equal digits do not wait on one counter.
        uint tally[4][MOST_DIGITS + 1];
        for (int i = 0; i <= p.digits; ++i) tally[0][i] = tally[1][i] = tally[2][i] = tally[3][i] = 0;
        for (index_t column = first; column < last; column += LANES) {
            const int count = min((index_t)LANES, last - column);
            const element_lanes elements = load(column, count);
            digit_lanes digits = digit_of(elements, limit);
            digits.m0 |= (int16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15) >= count;
            int common = -1;
#pragma unroll
            for (int lane = 0; lane < LANES; ++lane) common &= digit_at(&digits, lane).m0;
            if (common < 0) continue;
#if COLLECTS
            for (int lane = 0; lane < count; ++lane) {
                if (digit_at(&digits, lane).m0 >= 0) collect(line, element_at(&elements, lane), ARGUMENTS);
            }
#else
#pragma unroll
            for (int lane = 0; lane < LANES; ++lane) ++tally[lane & 3][digit_at(&digits, lane).m0 + 1];
#endif
        }
        for (int i = 1; !COLLECTS && i <= p.digits; ++i) {
            const uint total = tally[0][i] + tally[1][i] + tally[2][i] + tally[3][i];
            if (total > 0) atomic_add(counts + (long)line * p.digits + i - 1, total);
        }
    }
}

//: select_pass gpu_schedule
#define ITEMS 16
${select_unit}

KERNEL(select_pass) {
    local uint tally[MOST_DIGITS];
    if (p.length == 0) return;
    const int thread = get_local_id(0);
    const index_t unit = GROUP_ID;
    UNIT_BOUNDS(unit, bound)
#if COLLECTS
#define TAKE(x) if (digit_of(x, limit).m0 >= 0) collect(line, x, ARGUMENTS)
#else
#define TAKE(x) if (digit_of(x, limit).m0 >= 0) atomic_inc(tally + digit_of(x, limit).m0)
#endif
    for (int i = thread; i < p.digits; i += GROUP) tally[i] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    index_t tile = is_idle ? last : first;
    for (; last - tile >= ITEMS * GROUP; tile += ITEMS * GROUP) {
        element elements[ITEMS];
        UNROLL for (int i = 0; i < ITEMS; ++i) elements[i] = load(tile + thread + i * GROUP);
        UNROLL for (int i = 0; i < ITEMS; ++i) TAKE(elements[i]);
    }
    for (int i = thread; i < last - tile; i += GROUP) {
        const element x = load(tile + i);
        TAKE(x);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = thread; i < p.digits; i += GROUP) {
        if (tally[i] > 0) atomic_add(counts + (long)line * p.digits + i, tally[i]);
    }
    CONVERGE();
}

//: select_digit
${for_each_unit}
${select_state}

// Adds to each bound the digit in which the counts reach what is wanted. There are a multiple of 32 digits.
KERNEL(select_digit) {
    FOR_EACH_UNIT(line) {
        global line_state* const state = STATES + line;
        if (state->is_settled) continue;
        const uint wanted = p.wanted - state->taken;
        uint sum = 0, chosen = 0, below = 0, reach = UINT_MAX;
        for (int block = 0; block < p.digits; block += 32) {
            UNROLL for (int i = 0; i < 32; ++i) {
                sum += counts[(long)line * p.digits + block + i];
                chosen += sum < wanted;
                below = sum < wanted ? sum : below;
                reach = sum < wanted ? reach : min(reach, sum);
            }
        }
        state->taken += below;
        state->words[p.word] |= (ulong)chosen << p.shift;
        if (reach != wanted) continue;
        state->is_settled = 1;
        state->words[p.word] |= (1UL << p.shift) - 1;
        if (p.word == 0) state->words[1] = ULONG_MAX;
    }
}
