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

#if LOCAL_SLOTS
#define KEPT LOCAL_SLOTS
#define SLOT_OF(entry) (entry)
#define COUNT(slot) atomic_inc(table + (slot))
#else
#define KEPT 1024
#define SLOT_OF(entry) owners[entry]
#define COUNT(slot) count_slot(slot, owners, table, row)

// An entry goes to the first slot that asks for it. Frequent slots tend to be first, and would queue in global memory.
INLINE void count_slot(index_t slot, volatile local int* owners, local uint* table, global uint* row) {
    const int entry = (uint)slot * 0x9e3779b1u >> 22;
    int owner = owners[entry];
    if (owner < 0 && slot == (int)slot) owner = atomic_cmpxchg(owners + entry, -1, (int)slot);
    if (owner == slot) {
        atomic_inc(table + entry);
    } else {
        atomic_inc(row + slot);
    }
}
#endif

// A group counts in local memory first: all the slots if there are at most LOCAL_SLOTS, or else some of them.
KERNEL(count_slots) {
    local uint table[KEPT];
#if !LOCAL_SLOTS
    local int owners[KEPT];
#endif
    if (p.size == 0) return;
    const int thread = get_local_id(0), entries = LOCAL_SLOTS ? p.slots : KEPT;
    global uint* const row = counts + get_group_id(0) % p.rows * p.slots;
    for (int i = thread; i < entries; i += GROUP) {
        table[i] = 0;
#if !LOCAL_SLOTS
        owners[i] = -1;
#endif
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    const index_t whole_tiles = p.size / TILE;
    for (index_t tile = get_group_id(0); tile < whole_tiles; tile += get_num_groups(0)) {
        slot_lanes found[VECTORS];
        UNROLL for (int i = 0; i < VECTORS; ++i) found[i] = load(tile * TILE + (i * GROUP + thread) * LANES, LANES);
        UNROLL for (int i = 0; i < VECTORS; ++i) {
            UNROLL for (int lane = 0; lane < LANES; ++lane) COUNT(slot_at(&found[i], lane).m0);
        }
    }
    const index_t stride = get_global_size(0);
    for (index_t at = whole_tiles * TILE + get_global_id(0); at < p.size; at += stride) COUNT(load_one(at).m0);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = thread; i < entries; i += GROUP) {
        if (table[i] > 0) atomic_add(row + SLOT_OF(i), table[i]);
    }
    CONVERGE();
}
