// Folds elements, or rows of `p.width` of them, into a target at their positions. Each store reads the target too.

//: scatter_rows cpu_schedule
#define BATCH 256

// Each work-item owns a range of the target's rows, and takes its rows in order. It lists them first, since a test for
// each would be mispredicted.
KERNEL(scatter_rows) {
    const index_t low = item * p.share, high = low + min(p.share, p.extent - low);
    for (index_t first = 0; first < p.rows; first += BATCH) {
        index_t from[BATCH], to[BATCH];
        int found = 0;
        for (index_t row = first; row < first + min((index_t)BATCH, p.rows - first); ++row) {
            const index_t at = load_position(row).m0;
            from[found] = row * p.width;
            to[found] = at * p.width;
            found += (at >= low) & (at < high);
        }
        for (int i = 0; i < found; ++i) {
            index_t column = 0;
            for (; column <= p.width - LANES; column += LANES) {
                store(to[i] + column, LANES, load(from[i] + column, LANES));
            }
            const int count = p.width - column;
            if (count > 0) store(to[i] + column, count, load(from[i] + column, count));
        }
    }
}

//: scatter_sorted cpu_schedule
// The positions are sorted. Each work-item takes the runs that start in its share.
KERNEL(scatter_sorted) {
    index_t first = item * p.share, last = first + min(p.share, p.size - first);
    while (first > 0 && first < last && load_position(first).m0 == load_position(first - 1).m0) ++first;
    while (first < last && last < p.size && load_position(last).m0 == load_position(last - 1).m0) ++last;
    for (index_t i = first; i < last; ++i) {
        position at;
        const element value = load(i, &at);
        store(at.m0, value);
    }
}

//: scatter_each_run gpu_schedule
// The positions are sorted. The first of each run stores all its elements in order.
KERNEL(scatter_each_run) {
    const index_t own = get_global_id(0);
    if (own >= p.size) return;
    const index_t at = load_position(own).m0;
    if (own > 0 && load_position(own - 1).m0 == at) return;
    for (index_t next = own; next < p.size && load_position(next).m0 == at; ++next) store(at, load(next));
}

//: scatter_runs gpu_schedule
#define BATCH 8
#define CARRIED ((global state*)carried)

// Loads entries from `first` on before any is used, so that the loads overlap. Those from `last` on are arbitrary.
INLINE void load_batch(index_t first, index_t last, index_t column, index_t* positions, state* values, PARAMETERS) {
    if (p.below >= 0) {
        UNROLL for (int i = 0; i < BATCH; ++i) {
            const index_t entry = p.below + min(first + i, last - 1);
            positions[i] = carried_positions[entry];
            values[i] = CARRIED[entry * p.width + column];
        }
    } else {
        UNROLL for (int i = 0; i < BATCH; i += LANES) {
#if LANES > 1
            const index_t at = first + i < last ? first + i : first;
            const int count = min((index_t)LANES, last - at);
            const position_lanes found = load_position(at, count);
            const state_lanes loaded = load(at, count);
            UNROLL for (int lane = 0; lane < LANES; ++lane) {
                positions[i + lane] = position_at(&found, lane).m0;
                values[i + lane] = state_at(&loaded, lane);
            }
#else
            const index_t row = min(first + i, last - 1);
            positions[i] = load_position(row).m0;
            values[i] = load(row * p.width + column);
#endif
        }
    }
}

// Stores the fold of a run, or else carries it as an entry for the next launch.
INLINE void end_run(bool carries, index_t entry, index_t position, index_t column, state sum, PARAMETERS) {
    if (carries) {
        if (column == 0) carried_positions[entry] = position;
        CARRIED[entry * p.width + column] = sum;
    } else {
        store(position * p.width + column, sum);
    }
}

// The positions are sorted. A work-item folds the runs in one column of a chunk, so all have the same work however long
// the runs are. The first run and the last may go on in other chunks, so they are carried, until one chunk is left.
KERNEL(scatter_runs) {
    const index_t unit = get_global_id(0);
    if (unit >= p.units) return;
    const index_t chunk = LANES > 1 ? unit : unit / p.width, column = LANES > 1 ? 0 : unit % p.width;
    const index_t first = chunk * CHUNK, last = first + min((index_t)CHUNK, p.size - first);
    const index_t entry = p.start + 2 * chunk;
    const bool carries = p.size > CHUNK;
    bool is_first_run = carries;
    index_t position = 0;
    state sum = {0};
#pragma nounroll
    for (index_t next = first; next < last; next += BATCH) {
        index_t positions[BATCH];
        state values[BATCH];
        load_batch(next, last, column, positions, values, ARGUMENTS);
        UNROLL for (int i = 0; i < BATCH; ++i) {
            if (next + i < last) {
                // A chunk of one run is cut in two, as it has two entries to fill.
                const bool is_cut = is_first_run && next + i == last - 1;
                const bool goes_on = next + i > first && positions[i] == position && !is_cut;
                if (!goes_on && next + i > first) {
                    end_run(is_first_run, entry, position, column, sum, ARGUMENTS);
                    is_first_run = false;
                }
                position = positions[i];
                sum = goes_on ? combine(sum, values[i]) : values[i];
            }
        }
    }
    end_run(carries, is_first_run ? entry : entry + 1, position, column, sum, ARGUMENTS);
}
