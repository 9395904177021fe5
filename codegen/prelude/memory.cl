// Loads and stores of `count` live lanes. A load fills the other lanes with the last live one.

//: unaligned
// PoCL builds vloadn and vstoren from pairs of elements, and the arithmetic between them can end up in pairs too.
typedef struct __attribute__((packed)) { $T value; } @unaligned;

//: read
INLINE $T @read(global const $S* from) { return ((global const @unaligned*)from)->value; }

//: write
INLINE void @write(global $S* to, $T x) { ((global @unaligned*)to)->value = x; }

//: read_own
INLINE $T @read_own(const $S* from) { return ((const @unaligned*)from)->value; }

//: write_own
INLINE void @write_own($S* to, $T x) { ((@unaligned*)to)->value = x; }

//: live_lanes
INLINE $T @live_lanes(int count) { return min(($T)($EACH{0x#}), ($T)(count - 1)); }

//: is_live
INLINE $I @is_live(int count) { return ($I)($EACH{0x#}) < ($I)(count); }

//: gather cpu_schedule
// Volatile, indices are read from memory, which is quicker than taking them out of a register.
INLINE $T @gather(global const $S* from, index_lanes at) {
    const volatile index_t* const each = (const index_t*)&at;
    return ($T)($EACH{from[each[0x#]]});
}

//: gather
INLINE $T @gather(global const $S* from, index_lanes at) { return ($T)($EACH{from[at.s#]}); }

//: load_part cpu_schedule
INLINE $T @load_part(global const $S* from, index_t step, int count) {
    $S lanes[$L];
#pragma nounroll
    for (int lane = 0; lane < $L; ++lane) lanes[lane] = from[min(lane, count - 1) * step];
    return @read_own(lanes);
}

//: load_part
INLINE $T @load_part(global const $S* from, index_t step, int count) {
    return ($T)($EACH{from[min(0x#, count - 1) * step]});
}

//: prefetch
// The hardware's own prefetcher keeps too few lines in flight behind costly work, and stops at each page.
INLINE void @prefetch(global const $S* from, index_t bytes) {
#if defined(__clang__) && (defined(__SSE2__) || defined(__aarch64__))
    __builtin_prefetch((const char*)(size_t)from + bytes);
#endif
}

//: load cpu_schedule
INLINE $T @load(global const $S* from, int count) {
    if (USUALLY(count == $L)) return @read(from);
#if defined(__clang__) && defined(__AVX2__) && $BITS >= 32 && $L >= 8
    typedef int words __attribute__((vector_size(32)));
    union { $T whole; words parts[$L * $BITS / 256]; } live = {as_$T(@is_live(count))}, loaded;
    for (int i = 0; i < $L * $BITS / 256; ++i) {
        loaded.parts[i] = __builtin_ia32_maskloadd256((const words*)(size_t)from + i, live.parts[i]);
    }
    return @is_live(count) ? loaded.whole : ($T)(from[count - 1]);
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

//: load_reversed
INLINE $T @load_reversed(global const $S* from, int count) {
    if (!USUALLY(count == $L)) return @load_part(from, -1, count);
    const union { $T vector; $S lanes[$L]; } all = {@read(from - ($L - 1))};
    return ($T)($EACH{all.lanes[$L - 1 - 0x#]});
}

//: load_eight_woven
// Vectors that overlap by one element hold the wanted elements in lanes that all differ: blends, then one shuffle.
INLINE $S8 @load_eight_woven(global const $S* from, int step) {
    typedef struct __attribute__((packed)) { $S8 value; } unaligned;
    union { $S8 vector; $S lanes[8]; } mixed = {((global const unaligned*)from)->value};
#pragma unroll
    for (int i = 1; i < 4; ++i) {
        const int8 is_wanted = ((int8)(0, 1, 2, 3, 4, 5, 6, 7) + 7 * i) % step == 0;
        if (i < step) mixed.vector = is_wanted ? ((global const unaligned*)(from + 7 * i))->value : mixed.vector;
    }
    const $S* const lanes = mixed.lanes;
    return ($S8)(lanes[0], lanes[step], lanes[2 * step % 7], lanes[3 * step % 7], lanes[4 * step % 7],
                 lanes[5 * step % 7], lanes[6 * step % 7], lanes[7]);
}

//: load_woven float
INLINE $T @load_woven(global const $S* from, int step, int count) {
    if (!USUALLY(count == $L)) return @load_part(from, step, count);
    union { $T whole; $S8 parts[$L / 8]; } all;
#pragma unroll
    for (int i = 0; i < $L / 8; ++i) all.parts[i] = @load_eight_woven(from + 8 * i * step, step);
    return all.whole;
}

//: load_woven
// For a constant step from 2 to 4, whole vectors and shuffles. The last vector ends at the last element wanted.
INLINE $T @load_woven(global const $S* from, int step, int count) {
    if (!USUALLY(count == $L)) return @load_part(from, step, count);
    const int last = (step - 1) * $L, overlap = step - 1;
    union { $T vectors[4]; $S lanes[4 * $L]; } all;
#pragma unroll
    for (int i = 0; i < 4; ++i) all.vectors[i] = @read(from + min(i * $L, last - overlap));
    return ($T)($EACH{all.lanes[0x# * step + (0x# * step >= last ? overlap : 0)]});
}

//: load_strided gpu_schedule
INLINE $T @load_strided(global const $S* from, index_t step, int count) { return @load_part(from, step, count); }

//: load_strided
// Volatile loads are not merged into a gather instruction, which takes AMD's processors twice as long.
INLINE $T @load_strided(global const $S* from, index_t step, int count) {
    volatile global const $S* const each = from;
    return count == $L ? ($T)($EACH{each[0x# * step]}) : @load_part(from, step, count);
}

//: load_within cpu_schedule
// Lanes outside [low, high] are not wanted, and must not be read.
INLINE $T @load_within(global const $S* from, index_t first, index_t step, index_t low, index_t high, int count) {
    const index_t last = first + (count - 1) * step;
    if (count == $L && min(first, last) >= low && max(first, last) <= high) {
        return step == 1 ? @read(from + first) : @load_strided(from + first, step, $L);
    }
    if (max(first, last) < low || min(first, last) > high) return ($T)(0);
    $S lanes[$L];
#pragma nounroll
    for (int lane = 0; lane < $L; ++lane) lanes[lane] = from[clamp(first + min(lane, count - 1) * step, low, high)];
    return @read_own(lanes);
}

//: load_within
INLINE $T @load_within(global const $S* from, index_t first, index_t step, index_t low, index_t high, int count) {
    return ($T)($EACH{from[clamp(first + min(0x#, count - 1) * step, low, high)]});
}

//: store_part cpu_schedule
INLINE void @store_part(global $S* to, index_t step, $T x, int count) {
    $S lanes[$L];
    @write_own(lanes, x);
#pragma nounroll
    for (int lane = 0; lane < count; ++lane) to[lane * step] = lanes[lane];
}

//: store_part
INLINE void @store_part(global $S* to, index_t step, $T x, int count) {
    $EACH{0x# < count ? to[0x# * step] = x.s# : 0};
}

//: store_start
// The first `count` lanes, which are not all.
INLINE void @store_start(global $S* to, $T x, int count) {
#if $L == 16
    if (count & 8) vstore8(x.lo, 0, to), to += 8, x.lo = x.hi;
#endif
    if (count & 4) vstore4(x.s0123, 0, to), to += 4, x.s0123 = x.s4567;
    if (count & 2) vstore2(x.s01, 0, to), to += 2, x.s0 = x.s2;
    if (count & 1) *to = x.s0;
}

//: store_past_cache
// A streaming store skips reading the line that it fills. The fences, which are no instructions, keep it from
// being merged with a plain store; inline assembly would too, but crashes PoCL 5.
INLINE void @store_past_cache(global $S* aligned, $T x) {
#if defined(__clang__) && defined(__SSE2__)
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    __builtin_nontemporal_store(x, (global $T*)aligned);
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
#else
    @write(aligned, x);
#endif
}

//: store cpu_schedule
INLINE void @store(global $S* to, $T x, int count, bool stream) {
    if (!USUALLY(count == $L)) {
        @store_start(to, x, count);
    } else if (stream && (size_t)to % sizeof x == 0) {
        @store_past_cache(to, x);
    } else {
        @write(to, x);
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

//: store_woven
// The first `step` of four vectors, element by element in turns.
INLINE void @store_woven(global $S* to, int step, $T a, $T b, $T c, $T d, int count, bool stream) {
    if (!USUALLY(count == $L)) {
        const $T parts[4] = {a, b, c, d};
#pragma nounroll
        for (int i = 0; i < count * step; ++i) to[i] = ((const $S*)(parts + i % step))[i / step];
        return;
    }
    const union { $T vectors[4]; $S lanes[4][$L]; } all = {{a, b, c, d}};
#pragma unroll
    for (int i = 0; i < 4 * $L; i += $L) {
        if (i < step * $L) @store(to + i, ($T)($EACH{all.lanes[(i + 0x#) % step][(i + 0x#) / step]}), $L, stream);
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
