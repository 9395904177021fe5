// Arithmetic on indices.

//: quotient
// Division of a number below 2^31 by a divisor that the host has turned into a multiplier and a shift.
INLINE $T @quotient($T x, uint multiplier, int shift) {
    return convert_$T(convert_ulong$N(as_$U(x)) * (ulong)multiplier >> shift);
}

//: clamped_index
INLINE $T @clamped_index($T index, $S extent) { return clamp(index, ($T)(0), ($T)(extent - 1)); }

//: checked_index
// A bad index is reported, and then clamped so that it reads something harmless.
INLINE $T @checked_index($T index, $S extent, global long* fault) {
#if $L == 1 && defined(__clang__)
    if (__builtin_expect(($U)index < ($U)extent, 1)) return index;
#endif
    const $T wrapped = index + (index < ($T)(0) ? ($T)(extent) : ($T)(0));
    const $T safe = @clamped_index(wrapped, extent);
    if (@rarely(safe != wrapped)) {
        const $T lanes[2] = {index, safe != wrapped};
        for (int lane = 0; lane < $L; ++lane) {
            if ((($S*)lanes)[$L + lane]) fault[0] = extent, fault[1] = (($S*)lanes)[lane];
        }
    }
    return safe;
}
