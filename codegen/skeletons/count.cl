// Counts how often each slot occurs, into cleared rows of `counts` that the host then adds up.

//: count_slots cpu_schedule
#define LAG 4

// Neighbouring lanes take turns at `p.copies` rows, so that a run of equal slots does not wait on one counter. Slots are
// counted LAG vectors after they are found: an address that is known late holds up every load behind it.
KERNEL(count_slots) {
    const index_t first = item * p.share, last = first + min(p.share, p.size - first);
    const index_t whole = (last - first) / LANES;
    global uint* rows[4];
    for (int i = 0; i < 4; ++i) rows[i] = counts + (item * p.copies + (i & (p.copies - 1))) * p.slots;
    slot_lanes waiting[LAG];
    for (index_t vector = 0; vector < whole + LAG; ++vector) {
        slot_lanes* const found = waiting + (vector & (LAG - 1));
        if (USUALLY(vector >= LAG)) {
            // Volatile, lanes are read from memory, which is quicker than taking them out of a register.
            typedef const volatile __typeof__(found->m0.s0) stored_slot;
#pragma unroll
            for (int lane = 0; lane < LANES; ++lane) ++rows[lane & 3][((stored_slot*)&found->m0)[lane]];
        }
        if (USUALLY(vector < whole)) *found = load(first + vector * LANES, LANES);
    }
    for (index_t at = first + whole * LANES; at < last; ++at) ++rows[0][load_one(at).m0];
}

//: count_slots gpu_schedule
#define VECTORS 4
#define TILE (VECTORS * GROUP * LANES)

// With LOCAL_SLOTS, a group counts in local memory first.
KERNEL(count_slots) {
    if (p.size == 0) return;
    const int thread = get_local_id(0);
    global uint* const row = counts + get_group_id(0) % p.rows * p.slots;
#if LOCAL_SLOTS
    local uint table[LOCAL_SLOTS];
    for (int i = thread; i < p.slots; i += GROUP) table[i] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
#else
    global uint* const table = row;
#endif
    const index_t whole_tiles = p.size / TILE;
    for (index_t tile = get_group_id(0); tile < whole_tiles; tile += get_num_groups(0)) {
        slot_lanes found[VECTORS];
        UNROLL for (int i = 0; i < VECTORS; ++i) found[i] = load(tile * TILE + (i * GROUP + thread) * LANES, LANES);
        UNROLL for (int i = 0; i < VECTORS; ++i) {
            UNROLL for (int lane = 0; lane < LANES; ++lane) atomic_inc(table + slot_at(&found[i], lane).m0);
        }
    }
    const index_t stride = get_global_size(0);
    for (index_t at = whole_tiles * TILE + get_global_id(0); at < p.size; at += stride) {
        atomic_inc(table + load_one(at).m0);
    }
#if LOCAL_SLOTS
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = thread; i < p.slots; i += GROUP) {
        if (table[i] > 0) atomic_add(row + i, table[i]);
    }
    CONVERGE();
#endif
}
