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
    return count == $L ? vload$N(0, from) : @load_part(from, 1, count);
}

//: load
INLINE $T @load(global const $S* from, int count) {
    return count == $L ? *(global const $T*)from : @load_part(from, 1, count);
}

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
