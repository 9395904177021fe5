// Exact operations that PoCL emulates slowly. The target test leaves out interpreters and portable intermediate
// formats, which may lack Clang's rounding intrinsics.

//: floor float double cpu
INLINE $T @floor($T x) {
#if defined(__clang__) && __clang_major__ >= 14 && (defined(__SSE4_1__) || defined(__aarch64__))
    return __builtin_elementwise_floor(x);
#else
    return floor(x);
#endif
}

//: ceil float double cpu
INLINE $T @ceil($T x) {
#if defined(__clang__) && __clang_major__ >= 14 && (defined(__SSE4_1__) || defined(__aarch64__))
    return __builtin_elementwise_ceil(x);
#else
    return ceil(x);
#endif
}

//: trunc float double cpu
INLINE $T @trunc($T x) {
#if defined(__clang__) && __clang_major__ >= 14 && (defined(__SSE4_1__) || defined(__aarch64__))
    return __builtin_elementwise_trunc(x);
#else
    return trunc(x);
#endif
}

//: rint float double cpu
INLINE $T @rint($T x) {
#if defined(__clang__) && __clang_major__ >= 14 && (defined(__SSE4_1__) || defined(__aarch64__))
    return __builtin_elementwise_roundeven(x);
#else
    return rint(x);
#endif
}

//: fmod float double cpu
// Long division, almost a significand of quotient bits a round. Every step is exact.
INLINE $T @fmod($T x, $T y) {
    const $T divisor = fabs(y);
    const $T normal = divisor < @smallest_normal ? divisor * 0x1p64f : divisor;
    const $T significand = as_$T((as_$U(normal) & @fraction_mask) | as_$U(($T)(1.0f)));
    $T rest = ((fabs(x) < INFINITY) & (divisor > 0.0f)) ? fabs(x) : ($T)(NAN);
    while (@any_lane(rest >= divisor)) {
        // The divisor, times a power of two if the quotient would otherwise be too long to hold.
        const $T shifted = significand * (as_$T(as_$U(rest) & ~@fraction_mask) * (4.0f / (@fraction_mask + 1)));
        const $T step = shifted > divisor ? shifted : divisor;
        const $T next = @fma(-@trunc(rest / step), step, rest);
        rest = rest >= divisor ? (next < 0.0f ? next + step : next) : rest;
    }
    return copysign(rest, x);
}

//: nextafter float double cpu
// Neighbours have consecutive bit patterns. A zero first takes the sign of its target.
INLINE $T @nextafter($T x, $T y) {
    const $U bits = as_$U(x == 0.0f ? copysign(x, y) : x);
    const $T next = as_$T(@flip_sign(y, bits) > fabs(x) ? bits + 1 : bits - 1);
    return ((x < y) | (x > y)) ? next : x == x ? y : x;
}
