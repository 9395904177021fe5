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
