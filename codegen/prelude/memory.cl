// Loads and stores of `count` live lanes. A load fills the other lanes with the last live one.

//: live_lanes
INLINE $T @live_lanes(int count) { return min(($T)($EACH{0x#}), ($T)(count - 1)); }

//: is_live
INLINE $I @is_live(int count) { return ($I)($EACH{0x#}) < ($I)(count); }

//: gather
INLINE $T @gather(global const $S* from, index_lanes at) { return ($T)($EACH{from[at.s#]}); }

//: load_part cpu_schedule
INLINE $T @load_part(global const $S* from, index_t step, int count) {
    $S lanes[$L];
#pragma nounroll
    for (int lane = 0; lane < $L; ++lane) lanes[lane] = from[min(lane, count - 1) * step];
    return vload$N(0, lanes);
}

//: load_part
INLINE $T @load_part(global const $S* from, index_t step, int count) {
    return ($T)($EACH{from[min(0x#, count - 1) * step]});
}

//: load cpu_schedule
INLINE $T @load(global const $S* from, int count) {
#if defined(__clang__) && (defined(__SSE2__) || defined(__aarch64__))
    // The hardware's own prefetcher keeps too few lines in flight, and stops at each page.
    __builtin_prefetch((const char*)(size_t)from + 1024);
#endif
    if (count == $L) return vload$N(0, from);
#if defined(__clang__) && defined(__AVX2__) && $L * $BITS == 512
    typedef int words __attribute__((vector_size(32)));
    const int16 live = as_int16(@is_live(count));
    const words* const halves = (const words*)(size_t)from;
    const int16 part = (int16)(as_int8(__builtin_ia32_maskloadd256(halves, __builtin_astype(live.lo, words))),
                               as_int8(__builtin_ia32_maskloadd256(halves + 1, __builtin_astype(live.hi, words))));
    return @is_live(count) ? as_$T(part) : ($T)(from[count - 1]);
#else
    return @load_part(from, 1, count);
#endif
}

//: load
INLINE $T @load(global const $S* from, int count) {
    return count == $L ? *(global const $T*)from : @load_part(from, 1, count);
}

//: load_streaming nvidia gpu_schedule
// The cache evicts these lines first.
INLINE $T @load_streaming(global const $S* from, int count) {
#if $L * $BITS == 128
    uint x, y, z, w;
    if (count == $L) {
        asm volatile("ld.global.cs.v4.b32 {%0, %1, %2, %3}, [%4];" : "=r"(x), "=r"(y), "=r"(z), "=r"(w) : "l"(from));
        return as_$T((uint4)(x, y, z, w));
    }
#endif
    return @load(from, count);
}

//: load_streaming
INLINE $T @load_streaming(global const $S* from, int count) { return @load(from, count); }

//: load_staged
// A column of a staged tile, whose lines past the last live one repeat it.
INLINE $T @load_staged(const $S* from) { return ($T)($EACH{from[0x# * STAGED_LINE]}); }

//: stage_tile
// Copies a tile of an array that lies across the lanes, line by line, to where no two lines share a cache set.
INLINE void @stage_tile($S* to, global const $S* from, index_t step, int lines, int length) {
    for (int line = 0; line < (lines + $L - 1) / $L * $L; ++line) {
        global const $S* const source = from + min(line, lines - 1) * step;
        for (int i = 0; i < length; i += $L) vstore$N(@load(source + i, min($L, length - i)), 0, to + line * STAGED_LINE + i);
    }
}

//: load_strided gpu_schedule
INLINE $T @load_strided(global const $S* from, index_t step, int count) { return @load_part(from, step, count); }

//: load_strided
INLINE $T @load_strided(global const $S* from, index_t step, int count) {
    return count == $L ? ($T)($EACH{from[0x# * step]}) : @load_part(from, step, count);
}

//: load_within cpu_schedule
// Lanes outside [low, high] are not wanted, and must not be read.
INLINE $T @load_within(global const $S* from, index_t first, index_t step, index_t low, index_t high, int count) {
    const index_t last = first + (count - 1) * step;
    if (count == $L && min(first, last) >= low && max(first, last) <= high) {
        return step == 1 ? vload$N(0, from + first) : @load_strided(from + first, step, $L);
    }
    if (max(first, last) < low || min(first, last) > high) return ($T)(0);
    $S lanes[$L];
#pragma nounroll
    for (int lane = 0; lane < $L; ++lane) lanes[lane] = from[clamp(first + min(lane, count - 1) * step, low, high)];
    return vload$N(0, lanes);
}

//: load_within
INLINE $T @load_within(global const $S* from, index_t first, index_t step, index_t low, index_t high, int count) {
    return ($T)($EACH{from[clamp(first + min(0x#, count - 1) * step, low, high)]});
}

//: store_part cpu_schedule
INLINE void @store_part(global $S* to, index_t step, $T x, int count) {
    $S lanes[$L];
    vstore$N(x, 0, lanes);
#pragma nounroll
    for (int lane = 0; lane < count; ++lane) to[lane * step] = lanes[lane];
}

//: store_part
INLINE void @store_part(global $S* to, index_t step, $T x, int count) {
    $EACH{0x# < count ? to[0x# * step] = x.s# : 0};
}

//: store cpu_schedule
// A streaming store skips reading the line that it fills. The fences, which are no instructions, keep it from
// being merged with the plain store; inline assembly would too, but crashes PoCL 5.
INLINE void @store(global $S* to, $T x, int count, bool stream) {
    if (count < $L) {
        @store_part(to, 1, x, count);
#if defined(__clang__) && defined(__SSE2__)
    } else if (stream && (size_t)to % sizeof x == 0) {
        __atomic_signal_fence(__ATOMIC_SEQ_CST);
        __builtin_nontemporal_store(x, (global $T*)to);
        __atomic_signal_fence(__ATOMIC_SEQ_CST);
#endif
    } else {
        vstore$N(x, 0, to);
    }
}

//: store
INLINE void @store(global $S* to, $T x, int count) {
    if (count == $L) {
        *(global $T*)to = x;
    } else {
        @store_part(to, 1, x, count);
    }
}

//: store_strided
INLINE void @store_strided(global $S* to, index_t step, $T x, int count) {
    if (count == $L) {
        $EACH{to[0x# * step] = x.s#};
    } else {
        @store_part(to, step, x, count);
    }
}
