// Folds ranges that may overlap and differ widely in length. One launch for each level builds a tree of the totals
// of 32, 1024, ... elements; a range is then a few entries from each level.

//: fold_segments
${for_each_unit}
#define TREE ((global state*)totals)

// The fold of a range, not empty, of the elements or of the level that starts at `start`.
INLINE state fold_entries(bool is_elements, index_t start, index_t first, index_t last, PARAMETERS) {
    state sum = is_elements ? load(first) : TREE[start + first];
    if (is_elements) {
        for (index_t i = first + 1; i < last; ++i) sum = combine(sum, load(i));
    } else {
        for (index_t i = first + 1; i < last; ++i) sum = combine(sum, TREE[start + i]);
    }
    return sum;
}

// `p.level` is the level to build, which starts at `p.start`, or 0 to fold the segments.
KERNEL(fold_segments) {
    FOR_EACH_UNIT(unit) {
        if (p.level > 0) {
            TREE[p.start + unit] = fold_entries(p.level == 1, p.below, unit * 32, unit * 32 + 32, ARGUMENTS);
            continue;
        }
        const bounds range = load_bounds(unit);
        index_t low = clamp((index_t)range.m0, (index_t)0, p.size), high = clamp((index_t)range.m1, low, p.size);
        state left = load_initial(unit), right = left;
        bool has_right = false;
        index_t start = 0;
        for (index_t size = p.size; low < high; start += size < p.size ? size : 0, size >>= 5) {
            const index_t up = high - low <= 64 ? high : (low + 31) & ~31, down = max(high & ~31, up);
            if (low < up) left = combine(left, fold_entries(size == p.size, start, low, up, ARGUMENTS));
            if (down < high) {
                const state part = fold_entries(size == p.size, start, down, high, ARGUMENTS);
                right = has_right ? combine(part, right) : part;
                has_right = true;
            }
            low = up >> 5;
            high = down >> 5;
        }
        store(unit, has_right ? combine(left, right) : left);
    }
}
