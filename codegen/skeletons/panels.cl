// The steps of blocked solvers that are no products. Each takes the rows or columns from `p.first` up to `p.last`, at
// most BLOCK, of row-major matrices of doubles, with `p.groups` groups for each matrix. A work-item keeps BLOCK numbers
// in registers. Where they move down by one at each step, the loop over the steps need not be unrolled.

//: reduce_and_shift
// Takes a multiple of `row` from `x`, whose first element is done with.
INLINE void reduce_and_shift(double* x, double factor, local const double* row) {
    UNROLL for (int i = 1; i < BLOCK; ++i) x[i - 1] = fma(-factor, row[i], x[i]);
}

// Cholesky's upper factor for a strip of rows. A work-item takes a column, and every group has the block on the diagonal.
//: cholesky_panel gpu_schedule
${solver_failure}
${reduce_and_shift}

KERNEL(cholesky_panel) {
    local double finished[2 * BLOCK], diagonal;
    if (p.size == 0) return;
    const int thread = get_local_id(0), height = p.last - p.first;
    const index_t which = (index_t)GROUP_ID / p.groups, member = (index_t)GROUP_ID % p.groups;
    const index_t column = p.first + thread + (thread < BLOCK ? 0 : member * (GROUP - BLOCK));
    const index_t top = (which * p.size + p.first) * p.size + min(column, p.size - 1);
    const bool stores = column < p.size && (thread >= BLOCK || member == 0);
    double x[BLOCK];
    UNROLL for (int i = 0; i < BLOCK; ++i) x[i] = matrices[top + min(i, height - 1) * p.size];
    if (thread < BLOCK) finished[BLOCK + thread] = 0;
    for (int j = 0; j < height; ++j) {
        if (thread == j) diagonal = x[0];
        barrier(CLK_LOCAL_MEM_FENCE);
        if (thread == 0 && diagonal <= 0) REPORT_FAILURE(which);
        const double root = sqrt(diagonal), value = thread == j ? root : thread > j ? x[0] / root : 0;
        if (thread < BLOCK) finished[thread] = value;
        if (stores) factors[top + j * p.size] = value;
        barrier(CLK_LOCAL_MEM_FENCE);
        reduce_and_shift(x, value, finished + j);
    }
    CONVERGE();
}

//: pivot_order
// A candidate for a pivot is the bits of its magnitude, by which a NaN is largest, and then its position and its row.
#define NO_CANDIDATE ((ulong2)(0, ULONG_MAX))
INLINE ulong2 better_of(ulong2 a, ulong2 b) { return b.x > a.x || (b.x == a.x && b.y < a.y) ? b : a; }

// An offer is a candidate, and its row. A group is at most one step ahead of another, so it has two places for them.
#define OFFER_WORDS (4 + 2 * BLOCK)

// Groups pass pairs of numbers as four words. Each word travels with the mark of its step, so no fence is needed.
INLINE void publish(volatile global ulong* words, uint mark, ulong2 pair) {
    const uint4 parts = as_uint4(pair);
    words[0] = upsample(mark, parts.x), words[1] = upsample(mark, parts.y);
    words[2] = upsample(mark, parts.z), words[3] = upsample(mark, parts.w);
}

INLINE ulong2 await(volatile global ulong* words, uint mark) {
    ulong4 seen;
    do {
        seen = (ulong4)(words[0], words[1], words[2], words[3]);
    } while (WAITS && any(convert_uint4(seen >> 32) != mark));
    return as_ulong2(convert_uint4(seen));
}

//: pivot_search nvidia
#define WAITS 1
${pivot_order}

typedef struct { ulong2 warps[GROUP / 32]; uint ticket; } search_memory;

// Places are dealt in the order that groups start, so only the groups of one matrix have to run together.
INLINE index_t take_ticket(local search_memory* memory, PARAMETERS) {
    if (get_local_id(0) == 0) {
        memory->ticket = atomic_inc((global uint*)offers);
        if (memory->ticket == get_num_groups(0) - 1) atomic_xchg((global uint*)offers, 0);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    return memory->ticket;
}

#if HAS_REDUX
INLINE uint largest_in_warp(uint word) {
    asm volatile("redux.sync.max.u32 %0, %0, -1;" : "+r"(word));
    return word;
}
#else
INLINE uint largest_in_warp(uint word) {
    UNROLL for (int distance = 16; distance > 0; distance /= 2) {
        uint other = word;
        asm volatile("shfl.sync.bfly.b32 %0, %0, %1, 31, -1;" : "+r"(other) : "r"(distance));
        word = max(word, other);
    }
    return word;
}
#endif

// Word by word, among the lanes that have been best so far.
INLINE ulong2 best_of_warp(ulong2 x) {
    const uint4 own = as_uint4(x);
    const uint upper = largest_in_warp(own.y), lower = largest_in_warp(own.y == upper ? own.x : 0);
    const bool is_largest = own.y == upper && own.x == lower;
    const uint position = ~largest_in_warp(is_largest ? ~own.w : 0);
    return as_ulong2((uint4)(lower, upper, ~largest_in_warp(is_largest && own.w == position ? ~own.z : 0), position));
}

// For the first warp.
INLINE ulong2 best_offer(global ulong* words, int groups, uint mark) {
    ulong2 best = NO_CANDIDATE;
    for (int other = get_local_id(0); other < groups; other += 32) best = better_of(best, await(words + other * 2 * OFFER_WORDS, mark));
    return best_of_warp(best);
}

INLINE ulong2 best_of_group(ulong2 x, local search_memory* memory) {
    x = best_of_warp(x);
    if ((get_local_id(0) & 31) == 0) memory->warps[get_local_id(0) >> 5] = x;
    barrier(CLK_LOCAL_MEM_FENCE);
    return best_of_warp(memory->warps[get_local_id(0) % (GROUP / 32)]);
}

//: pivot_search
#define WAITS 0
${pivot_order}

typedef struct { ulong2 all[GROUP], strips[8]; } search_memory;

INLINE index_t take_ticket(local search_memory* memory, PARAMETERS) { return GROUP_ID; }

INLINE ulong2 best_offer(global ulong* words, int groups, uint mark) {
    ulong2 best = NO_CANDIDATE;
    for (int other = 0; other < groups; ++other) best = better_of(best, await(words + other * 2 * OFFER_WORDS, mark));
    return best;
}

INLINE ulong2 best_of_strip(local const ulong2* first) {
    ulong2 best = first[0];
    for (int i = 8; i < GROUP; i += 8) best = better_of(best, first[i]);
    return best;
}

INLINE ulong2 best_of_group(ulong2 x, local search_memory* memory) {
    const int thread = get_local_id(0);
    memory->all[thread] = x;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (thread < 8) memory->strips[thread] = best_of_strip(memory->all + thread);
    barrier(CLK_LOCAL_MEM_FENCE);
    local const ulong2* const best = memory->strips;
    return better_of(better_of(better_of(best[0], best[1]), better_of(best[2], best[3])),
                     better_of(better_of(best[4], best[5]), better_of(best[6], best[7])));
}

// LU with partial pivoting for a strip of columns. A work-item takes a row, which stays where it is: only its position
// changes, and `move_rows` puts it there. A step eliminates one column with the best of the groups' offers, and then
// offers the group's best row for the next. Where groups cannot wait for one another, each step is a launch.
//: lu_panel gpu_schedule
${reduce_and_shift}

${pivot_search}

#define OFFER(member, column) (offers + 4 + ((which * p.groups + (member)) * 2 + ((column) & 1)) * OFFER_WORDS)

INLINE void load_row(double* x, global const double* row, int count) {
    UNROLL for (int i = 0; i < BLOCK; ++i) x[i] = i < count ? row[i] : 0;
}

INLINE void store_row(global double* row, const double* x, int count) {
    UNROLL for (int i = 0; i < BLOCK; ++i) {
        if (i < count) row[i] = x[i];
    }
}

INLINE void offer_row(local double* offered, const double* x) {
    UNROLL for (int i = 0; i < BLOCK; ++i) offered[i] = x[i];
}

KERNEL(lu_panel) {
    local search_memory search;
    // If a position were a variable, PoCL would take a test of it in the loop to be the same for all work-items.
    local int places[GROUP];
    // For even and odd columns: the group's best row and where it is, which the best of all groups then replaces.
    local double2 best_rows[2][BLOCK / 2];
    local ulong best_places[2];
    if (p.size == 0) return;
    const int thread = get_local_id(0), groups = p.groups;
    const index_t ticket = take_ticket(&search, ARGUMENTS), which = ticket / groups;
    const int member = ticket % groups, row = p.first + member * GROUP + thread;
    const bool is_live = row < p.size;
    global double* const own = matrices + (which * p.size + (is_live ? row : 0)) * p.size;
    places[thread] = !is_live ? -1 : p.begin < p.first ? row : positions[which * p.size + row];
    const int start = max(p.begin, p.first);
    double x[BLOCK];
    load_row(x, own + start, places[thread] >= start ? p.last - start : 0);
    if (thread < BLOCK) best_rows[thread & 1][thread / 2] = 0;
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    // The step before the first column only offers.
    for (int column = p.begin; column < p.end; ++column) {
        const int next = column + 1;
        const bool eliminates = column >= p.first, offers_next = groups > 1 && next < p.last;
        if (eliminates && groups > 1 && thread < 32) {
            const ulong place = best_offer(OFFER(0, column), groups, column + 1).y;
            global ulong* const words = OFFER(((int)place - (int)p.first) / GROUP, column) + 4 + 4 * thread;
            if (thread < BLOCK / 2) best_rows[column & 1][thread] = as_double2(await(words, column + 1));
            if (thread == 0) best_places[column & 1] = place;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        local const double* const pivot_row = (local const double*)best_rows[column & 1];
        int position = places[thread];
        double factor = 0, leading = x[0];
        if (eliminates) {
            const int chosen = best_places[column & 1] >> 32, source = (int)best_places[column & 1];
            const double pivot = pivot_row[0];
            places[thread] = position = row == source ? column : position == column ? chosen : position;
            if (position > column) own[column] = factor = pivot == 0 ? 0 : x[0] / pivot;
            leading = fma(-factor, pivot_row[1], x[1]);
            if (member == (source - (int)p.first) / GROUP && thread < p.last - column) {
                matrices[(which * p.size + source) * p.size + column + thread] = pivot_row[thread];
            }
            if (row == source) {
                sources[which * p.size + column] = source;
                pivots[which * p.size + column] = chosen == column ? pivot : -pivot;
            }
        }
        // The candidate is on its way while the rest of the row is reduced.
        const ulong2 own_candidate = (ulong2)(as_ulong(fabs(leading)), upsample((uint)position, (uint)row));
        const ulong2 best = best_of_group(position >= next ? own_candidate : NO_CANDIDATE, &search);
        if (offers_next && thread == GROUP - 1) publish(OFFER(member, next), next + 1, best);
        if (eliminates && places[thread] > column) reduce_and_shift(x, factor, pivot_row);
        if ((int)best.y == row) {
            offer_row((local double*)best_rows[next & 1], x);
            best_places[next & 1] = best.y;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        if (offers_next && thread < BLOCK / 2) {
            publish(OFFER(member, next) + 4 + 4 * thread, next + 1, as_ulong2(best_rows[next & 1][thread]));
        }
    }
    store_row(own + p.end, x, places[thread] >= p.end ? p.last - p.end : 0);
    if (is_live) positions[which * p.size + row] = places[thread];
    CONVERGE();
}

// Exchanges rows of `p.columns` numbers as a panel has. Its pivots' rows come from `sources`, and the rows that they
// displace go to `positions`. A group takes 32 columns.
//: move_rows gpu_schedule
#define TEAMS (GROUP / 32)
#define MOVES (BLOCK / TEAMS)

KERNEL(move_rows) {
    if (p.size == 0) return;
    const index_t which = (index_t)GROUP_ID / p.groups, column = (index_t)GROUP_ID % p.groups * 32 + get_local_id(0) % 32;
    const int team = get_local_id(0) / 32, last = column < p.columns ? p.last : 0;
    global double* const own = rows + which * p.size * p.columns + column;
    double arriving[MOVES], leaving[MOVES];
    UNROLL for (int i = 0; i < MOVES; ++i) {
        const int row = p.first + i * TEAMS + team;
        arriving[i] = row < last ? own[sources[which * p.size + row] * p.columns] : 0;
        leaving[i] = row < last ? own[row * p.columns] : 0;
    }
    barrier(CLK_GLOBAL_MEM_FENCE);
    UNROLL for (int i = 0; i < MOVES; ++i) {
        const int row = p.first + i * TEAMS + team, position = row < last ? positions[which * p.size + row] : -1;
        if (row < last) own[row * p.columns] = arriving[i];
        if (position >= p.last) own[position * p.columns] = leaving[i];
    }
    CONVERGE();
}

// Substitution with a triangle on the diagonal, for the columns of `sides` from `p.begin` up to `p.end`. A work-item
// takes a column. An upper triangle is a lower one that is read backwards.
//: substitute gpu_schedule
${solver_failure}

// The triangle is kept as strips of columns, each from its diagonal down. The loop over them is not unrolled, since
// fetching instructions that run only once would take longer than running them.
#define STRIP 16
#define STRIP_START(strip) ((strip) * (2 * BLOCK - ((strip) - 1) * STRIP) / 2 * STRIP)

INLINE void substitute_column(global double* own, index_t step, int height, bool divides, local const double* strip) {
    double x[BLOCK], solved[STRIP];
    UNROLL for (int i = 0; i < BLOCK; ++i) x[i] = own[min(i, height - 1) * step];
#pragma unroll 1
    for (int done = 0; done < height; strip += (BLOCK - done) * STRIP, done += STRIP) {
        UNROLL for (int i = 0; i < STRIP; ++i) {
            double rest = x[i];
            UNROLL for (int j = 0; j < STRIP; ++j) {
                if (j < i) rest = fma(-solved[j], strip[i * STRIP + j], rest);
            }
            solved[i] = divides ? rest / strip[i * STRIP + i] : rest;
            if (done + i < height) own[(done + i) * step] = solved[i];
        }
        UNROLL for (int part = STRIP; part < BLOCK; part += STRIP) {
            if (done + part >= height) continue;
            UNROLL for (int i = part; i < part + STRIP; ++i) {
                double rest = x[i];
                UNROLL for (int j = 0; j < STRIP; ++j) rest = fma(-solved[j], strip[i * STRIP + j], rest);
                x[i - STRIP] = rest;
            }
        }
    }
}

KERNEL(substitute) {
    local double strips[STRIP_START(BLOCK / STRIP)] __attribute__((aligned(16)));
    if (p.size == 0) return;
    const int thread = get_local_id(0), height = p.last - p.first, step = p.is_upper ? -1 : 1;
    const index_t which = (index_t)GROUP_ID / p.groups, column = p.begin + (index_t)GROUP_ID % p.groups * GROUP + thread;
    const index_t top = p.is_upper ? p.last - 1 : p.first;
    const index_t corner = (which * p.size + top) * p.size + top;
    global double* const own = sides + (which * p.size + top) * p.columns + column;
    bool is_singular = false;
    UNROLL for (int slot = 0; slot < BLOCK * BLOCK; slot += GROUP) {
        const int i = (slot + thread) / BLOCK, j = (slot + thread) % BLOCK, strip = j / STRIP;
        const double value = j <= i && i < height ? load(corner + step * (i * p.size + j)).m0 : 1;
        is_singular |= i == j && value == 0;
        if (i >= strip * STRIP) strips[STRIP_START(strip) + (i - strip * STRIP) * STRIP + j % STRIP] = value;
    }
    if (is_singular && !p.has_unit_diagonal) REPORT_FAILURE(which);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (column < p.end) substitute_column(own, step * p.columns, height, !p.has_unit_diagonal, strips);
    CONVERGE();
}

// The product of each matrix's pivots.
//: pivot_product gpu_schedule
${scalar_determinant}

KERNEL(pivot_product) {
    const index_t which = get_global_id(0);
    if (which >= p.count) return;
    determinant found = {1, 0, 0};
    for (index_t i = 0; i < p.size; ++i) take_pivot(&found, pivots[which * p.size + i]);
    store_determinant(which, found.fraction, found.exponent, found.is_zero, ARGUMENTS);
}
