// Sorts many short rows on a CPU: a vector's lanes take one row each through Batcher's merge exchange, which never
// branches on the data. What moves is each key and its position, and positions break ties, so the sort is stable.

//: sort_network cpu_schedule
#if KEY_BYTES == 8
typedef long word;
typedef long8 words;
#else
typedef int word;
typedef int8 words;
#endif
typedef struct { words key, position; } entry;

INLINE void put_in_order(entry* first, entry* second) {
    const entry a = *first, b = *second;
    const words ties = a.key == b.key;
    const words swaps = (ties ? a.position : a.key) > (ties ? b.position : b.key);
    first->key = swaps ? b.key : a.key;
    first->position = swaps ? b.position : a.position;
    second->key = swaps ? a.key : b.key;
    second->position = swaps ? a.position : b.position;
}

// A unit is eight rows. The last repeats its last row, and does not store the repeats.
KERNEL(sort_network) {
    entry entries[LONGEST];
    const int length = p.length;
    for (index_t unit = item * p.share; unit < min((item + 1) * p.share, p.units); ++unit) {
        const int rows = min((index_t)8, p.rows - 8 * unit);
        for (int i = 0; i < length; ++i) entries[i].position = (words)(i);
        for (int lane = 0; lane < 8; ++lane) {
            const index_t start = (8 * unit + min(lane, rows - 1)) * length;
            // Keys are unsigned, and vectors compare as signed.
            for (int i = 0; i < length; ++i) {
                ((word*)&entries[i].key)[lane] = key_of(load(start + i)).m0 ^ 1ul << (8 * KEY_BYTES - 1);
            }
        }
        const int top = 1 << (31 - clz(length - 1));
        for (int run = top; run > 0; run /= 2) {
            for (int reach = top, distance = run, offset = 0; distance > 0; distance = reach - run, reach /= 2, offset = run) {
                // Every other run of entries, from `offset` on.
                for (int k = 0, i = offset; i + distance < length; ++k, i = 2 * k - (k & (run - 1)) + offset) {
                    put_in_order(entries + i, entries + i + distance);
                }
            }
        }
        for (int lane = 0; lane < rows; ++lane) {
            const index_t start = (8 * unit + lane) * length;
            for (int i = 0; i < length; ++i) store(start + i, load(start + ((word*)&entries[i].position)[lane]));
        }
    }
}
