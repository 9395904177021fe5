// What the CPU schedule keeps aside in a work-item's own memory, so that main memory sees only whole cache lines.

//: transpose_block
// Eight lanes only. Both rounds stay within halves of a vector, where shuffles are cheapest.
INLINE void @transpose_block($S* to, int pitch, const $T* rows) {
#pragma unroll
    for (int side = 0; side < 2; ++side) {
        $T v[4];
#pragma unroll
        for (int i = 0; i < 4; ++i) v[i] = side ? ($T)(rows[i].hi, rows[i + 4].hi) : ($T)(rows[i].lo, rows[i + 4].lo);
#pragma unroll
        for (int pair = 0; pair < 2; ++pair) {
            $T a, b;
            a.even = pair ? v[0].s2367 : v[0].s0145, a.odd = pair ? v[1].s2367 : v[1].s0145;
            b.even = pair ? v[2].s2367 : v[2].s0145, b.odd = pair ? v[3].s2367 : v[3].s0145;
            *($T*)(to + (4 * side + 2 * pair) * pitch) = ($T)(a.s01, b.s01, a.s45, b.s45);
            *($T*)(to + (4 * side + 2 * pair + 1) * pitch) = ($T)(a.s23, b.s23, a.s67, b.s67);
        }
    }
}

//: stage_tile
// Copies a tile of an array that lies across the lanes, and returns the distance between the copy's lines. Memory is
// read in long runs, and an odd number of cache lines in that distance spreads the copy over the cache's sets.
static __attribute__((noinline)) int @stage_tile($S* to, global const $S* from, index_t step, int lines, int length) {
    const int per_cache_line = 64 / sizeof *from;
    if (step == length && length * sizeof *from % 512 != 0) {
        const int size = lines * length;
        int i = 0;
        for (; i + 8 <= size; i += 8) {
            @prefetch(from + i, 1024);
            @write_own(to + i, @read(from + i));
        }
        for (; i < size; ++i) to[i] = from[i];
        return length;
    }
    const int pitch = ((length + per_cache_line - 1) / per_cache_line | 1) * per_cache_line;
    const index_t ahead = length * sizeof *from <= 2048 ? 4 * sizeof *from * step : 0;
    for (int line = 0; line < lines; line += 4) {
        for (int i = 0; i < length; i += 8) {
#pragma unroll
            for (int k = 0; k < 4; ++k) {
                const int own = min(line + k, lines - 1);
                @prefetch(from + own * step + i, ahead);
                @write_own(to + own * pitch + i, @load(from + own * step + i, min(8, length - i)));
            }
        }
    }
    return pitch;
}

//: stage_strip
// Transposes eight elements of each line of a staged tile, into few enough rows to stay in the first cache.
// Then `padding` more lines repeat the last.
INLINE void @stage_strip($S* to, int pitch, const $S* from, int step, int lines, int padding,
                         global const $S* coming) {
    $T rows[8];
    int line = 0;
    for (; line + 8 <= lines; line += 8) {
        if (coming != 0) {
#pragma unroll
            for (int k = 0; k < 64 * sizeof *from; k += 64) @prefetch(coming + 8 * line, k);
        }
#pragma unroll
        for (int k = 0; k < 8; ++k) rows[k] = @read_own(from + (size_t)line * step + (size_t)k * step);
        @transpose_block(to + line, pitch, rows);
    }
    for (; line < lines + padding; line += 8) {
#pragma unroll
        for (int k = 0; k < 8; ++k) rows[k] = @read_own(from + min(line + k, lines - 1) * step);
        @transpose_block(to + line, pitch, rows);
    }
}

//: spool
// Collects stores that follow one another in memory, whatever their lengths and alignment, into streaming ones.
// The buffer's element 0 belongs at an aligned address; those from `first` up to `fill` are waiting, and end at `end`.
typedef struct {
    global $S* end;
    int first, fill;
} @spool;

//: spool_out
static __attribute__((noinline)) void @spool_out(global $S* end, const $S* buffer, int first, int last) {
    global $S* const to = end - last;
    int i = first;
    if (first > 0) {
        @store_start(to + first, @read_own(buffer + first), min($L, last) - first);
        i = $L;
    }
    for (; i + $L <= last; i += $L) @store_past_cache(to + i, @read_own(buffer + i));
    if (i < last) @store_start(to + i, @read_own(buffer + i), last - i);
}

//: empty_spool
INLINE void @empty_spool(const @spool* state, const $S* buffer) {
    if (state->fill > state->first) @spool_out(state->end, buffer, state->first, state->fill);
}

//: store_spooled
INLINE void @store_spooled(@spool* state, $S* buffer, global $S* to, $T x, int count, bool stream) {
    if (!stream) {
        @store(to, x, count, false);
        return;
    }
    if (to != state->end) {
        @empty_spool(state, buffer);
        state->first = state->fill = (size_t)to / sizeof *to % $L;
    }
    state->end = to + count;
    if (state->fill == 0 && count == $L) {
        @store_past_cache(to, x);
        return;
    }
    @write_own(buffer + state->fill, x);
    state->fill += count;
    if (state->fill < SPOOLED) return;
    state->fill -= SPOOLED;
    @spool_out(state->end - state->fill, buffer, state->first, SPOOLED);
    @write_own(buffer, @read_own(buffer + SPOOLED));
    state->first = 0;
}
