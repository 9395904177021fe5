// Folds ranges of elements, or of rows of `p.width` of them. The ranges may overlap and differ widely in length. One of
// up to `p.direct` is folded from its elements. If there are longer ones, a launch for each level first builds a tree
// of the totals of 32, 1024, ... elements, and such a range is a few entries from each level.
// `p.level` is the level to build, which starts at `p.start` above the one at `p.below`, or 0 to fold the ranges.

//: range_folds
#define BLOCK 64
#if LANES > 1
typedef state_lanes sums;
#define LOAD(row) load(ELEMENT(row), place.count)
#define STORE(row, sum) store(ELEMENT(row), place.count, sum)
#define INITIAL load_initial(0, LANES)
#else
typedef state sums;
#define LOAD(row) load(ELEMENT(row))
#define STORE(row, sum) store(ELEMENT(row), sum)
#define INITIAL load_initial(0)
#endif
#define TREE ((global sums*)totals)

// A row has `p.parts` parts, each of which is one column or the lanes of a vector.
typedef struct { index_t range, part; int count; } unit_place;

INLINE unit_place place_of(index_t unit, PARAMETERS) {
    // An idle launch has no parts.
    const index_t parts = ROWS ? max(p.parts, (index_t)1) : 1, range = unit / parts, part = unit % parts;
    return (unit_place){range, part, min((index_t)LANES, p.width - part * LANES)};
}
#define ELEMENT(row) (ROWS ? (row) * p.width + place.part * LANES : (row))
#define ENTRY(entry) TREE[ROWS ? (entry) * p.parts + place.part : (entry)]

// The fold of `count` entries, at least one, of the level at `start`, or if that is negative of the elements. Blocks,
// and blocks of blocks, keep the rounding errors small.
INLINE sums fold_entries(unit_place place, index_t start, index_t first, index_t count, index_t step, PARAMETERS) {
    sums total = {0}, blocks = {0};
    for (index_t done = 0; done < count; done += BLOCK) {
        const index_t at = first + done * step;
        const int length = min((index_t)BLOCK, count - done);
        sums sum;
        if (start < 0) {
            sum = LOAD(at);
            for (int i = 1; i < length; ++i) sum = combine(sum, LOAD(at + i * step));
        } else {
            sum = ENTRY(start + at);
            for (int i = 1; i < length; ++i) sum = combine(sum, ENTRY(start + at + i * step));
        }
        blocks = done % (BLOCK * BLOCK) == 0 ? sum : combine(blocks, sum);
        if (count - done <= BLOCK || (done + BLOCK) % (BLOCK * BLOCK) == 0) {
            total = done < BLOCK * BLOCK ? blocks : combine(total, blocks);
        }
    }
    return total;
}

// The fold of a range that is not empty, through the tree.
INLINE sums fold_by_tree(unit_place place, index_t low, index_t high, PARAMETERS) {
    sums sides[2] = {{0}, {0}};
    bool has_side[2] = {false, false};
    for (index_t size = p.size, start = -1; low < high; start = start < 0 ? 0 : start + size, size >>= 5) {
        const index_t up = high - low <= BLOCK ? high : (low + 31) & ~31, down = max(high & ~31, up);
#pragma nounroll
        for (int side = 0; side < 2; ++side) {
            const index_t first = side ? down : low, last = side ? high : up;
            if (first == last) continue;
            const sums part = fold_entries(place, start, first, last - first, 1, ARGUMENTS);
            sides[side] = !has_side[side] ? part : side ? combine(part, sides[1]) : combine(sides[0], part);
            has_side[side] = true;
        }
        low = up >> 5;
        high = down >> 5;
    }
    return !has_side[1] ? sides[0] : has_side[0] ? combine(sides[0], sides[1]) : sides[1];
}

// The offsets have been checked, but memory that others can write may have changed since.
INLINE void find_range(unit_place place, index_t* low, index_t* high, PARAMETERS) {
    if (p.level > 0) {
        *low = place.range * 32;
        *high = *low + 32;
    } else {
        const bounds range = load_bounds(place.range);
        *high = min((ulong)range.m1, (ulong)p.size);
        *low = min((ulong)range.m0, (ulong)*high);
    }
}

//: fold_segments cpu_schedule
${for_each_unit}
${range_folds}

KERNEL(fold_segments) {
    FOR_EACH_UNIT(unit) {
        const unit_place place = place_of(unit, ARGUMENTS);
        index_t low, high;
        find_range(place, &low, &high, ARGUMENTS);
        sums sum = INITIAL;
        if (USUALLY(p.level == 0 && high - low <= BLOCK)) {
#pragma nounroll
            for (index_t i = low; i < high; ++i) sum = combine(sum, LOAD(i));
        } else if (high - low <= p.direct) {
            const sums total = fold_entries(place, p.below, low, high - low, 1, ARGUMENTS);
            if (p.level > 0) {
                ENTRY(p.start + place.range) = total;
                continue;
            }
            sum = combine(sum, total);
        } else {
            sum = combine(sum, fold_by_tree(place, low, high, ARGUMENTS));
        }
        STORE(place.range, sum);
    }
}

//: fold_segments gpu_schedule
${range_folds}

// With TEAMS, `1 << p.team_shift` work-items share a range. They take turns at its elements if the operator COMMUTES,
// so that their loads become one, and else take a stretch each.
KERNEL(fold_segments) {
    const int team = TEAMS ? 1 << p.team_shift : 1, member = get_local_id(0) & (team - 1);
    const long unit = get_global_id(0) >> (TEAMS ? p.team_shift : 0);
    const unit_place place = place_of(unit, ARGUMENTS);
    index_t low = 0, high = 0;
    if (unit < p.units) find_range(place, &low, &high, ARGUMENTS);
    const index_t length = high - low, stretch = COMMUTES ? 1 : max((length + team - 1) / team, (index_t)1);
    const int busy = length > p.direct ? 1 : min((length + stretch - 1) / stretch, (index_t)team);
    sums sum = {0};
    if (member < busy && length > p.direct) {
        sum = fold_by_tree(place, low, high, ARGUMENTS);
    } else if (member < busy) {
        const index_t rest = length - member * stretch;
        const index_t count = COMMUTES ? (rest + team - 1) >> (TEAMS ? p.team_shift : 0) : min(rest, stretch);
        sum = fold_entries(place, p.below, low + member * stretch, count, COMMUTES ? team : 1, ARGUMENTS);
    }
#if TEAMS
    local sums shared[GROUP];
    for (int distance = 1; distance < team; distance *= 2) {
        // Those that are read in this round are not written again.
        if ((member & (2 * distance - 1)) == distance) shared[get_local_id(0)] = sum;
        barrier(CLK_LOCAL_MEM_FENCE);
        if ((member & (2 * distance - 1)) == 0 && member + distance < busy) {
            sum = combine(sum, shared[get_local_id(0) + distance]);
        }
    }
#endif
    if (unit < p.units && member == 0) {
        if (p.level > 0) {
            ENTRY(p.start + place.range) = sum;
        } else {
            const sums initial = INITIAL;
            STORE(place.range, busy > 0 ? combine(initial, sum) : initial);
        }
    }
#if TEAMS
    CONVERGE();
#endif
}
