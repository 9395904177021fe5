// Writes each element at its position. Among equal positions the last element wins.

//: scatter cpu_schedule
// Each work-item owns a range of the target and takes the elements in order, so its store may also read the target.
KERNEL(scatter) {
    const index_t low = item * p.share, high = low + min(p.share, p.extent - low);
    for (index_t column = 0; column < p.size; column += LANES) {
        const int count = min((index_t)LANES, p.size - column);
        position_lanes positions;
        const element_lanes elements = load(column, count, &positions);
        for (int lane = 0; lane < count; ++lane) {
            const index_t at = position_at(&positions, lane).m0;
            if (at >= low && at < high) store(at, element_at(&elements, lane));
        }
    }
}

//: scatter gpu_schedule
// A claim is one more than the number of an element. The table is indexed by position, or else is a hash table that
// stays at least half empty; each probe sequence then ends at a free slot or at a claim for the same position.
KERNEL(scatter) {
    const index_t own = get_global_id(0);
    if (own >= p.size) return;
    const index_t at = load_position(own).m0;
    const uint claim = own + 1;
    index_t slot = at;
    if (p.hash_bits > 0) {
        slot = (ulong)at * 0x9e3779b97f4a7c15UL >> (64 - p.hash_bits);
        for (index_t tries = (index_t)1 << p.hash_bits; tries > 0; --tries) {
            const uint holder = p.writes ? claims[slot] : atomic_cmpxchg(claims + slot, 0, claim);
            if (holder == 0 || holder == claim || load_position(holder - 1).m0 == at) break;
            slot = (slot + 1) & (((index_t)1 << p.hash_bits) - 1);
        }
    }
    if (!p.writes) {
        atomic_max(claims + slot, claim);
    } else if (claims[slot] == claim) {
        store(at, load(own));
    }
}
