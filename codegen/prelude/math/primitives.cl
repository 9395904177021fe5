// What the CPU math functions are built from.
//
// A lane's result never depends on the lane count or on its neighbours: every fused operation is written out, and a
// branch only ever guards work whose result is then selected lane by lane.

//: fma float double cpu
#define @fma(a, b, c) fma(($T)(a), ($T)(b), ($T)(c))

//: any_lane float double cpu
INLINE bool @any_lane($I mask) {
#if $L == 1
    return mask != 0;
#elif defined(__clang__) && __clang_major__ >= 14 && (defined(__SSE2__) || defined(__aarch64__))
    return __builtin_reduce_or(mask) < 0;  // PoCL's any() is a tree of shuffles
#else
    return any(mask);
#endif
}

//: rarely float double cpu
// Whether any lane is set, with a hint that keeps the guarded code and its spills off the main path.
#ifdef __clang__
#define @rarely(mask) __builtin_expect(@any_lane(mask), 0)
#else
#define @rarely(mask) @any_lane(mask)
#endif

//: at_most float double cpu
// Unlike fmin, this keeps a NaN in x, and is one instruction.
INLINE $T @at_most($T x, $S limit) { return limit < x ? ($T)(limit) : x; }

//: at_least float double cpu
// Unlike fmax, this keeps a NaN in x, and is one instruction.
INLINE $T @at_least($T x, $S limit) { return limit > x ? ($T)(limit) : x; }

//: flip_sign float double cpu
// Negates x where the top bit of `sign` is set.
INLINE $T @flip_sign($T x, $U sign) { return as_$T(as_$U(x) ^ (sign & @sign_mask)); }

//: round_product float double cpu
// The integer nearest to a small x * factor: adding the rounder pushes the fraction out of the significand.
INLINE $T @round_product($T x, $S factor) { return @fma(x, factor, @rounder) - @rounder; }

//: power_of_two float double cpu
// 2^k for an integer k in the range of normal exponents.
INLINE $T @power_of_two($T k) { return as_$T(as_$U(k + (@rounder + @exponent_bias)) << @fraction_bits); }

//: times_power_of_two float double cpu
// x * 2^k for x near 1 and an integer |k| <= exp2_limit. Of the two factors, only the last overflows or rounds.
INLINE $T @times_power_of_two($T x, $T k) {
    const $T last = as_$I(k) < 0 ? ($T)(@inverse_half_range) : ($T)(@half_range);
    const $U quotient = as_$U(k + (@rounder + 2 * @exponent_bias)) << @fraction_bits;
    return x * as_$T(quotient - as_$U(last)) * last;
}

//: split_exponent float double cpu
// Returns the m in [sqrt(1/2), sqrt(2)) for which x = m * 2^exponent. Where x is not positive and finite, m is still
// in that range and the exponent is log(x), which carries the infinity or NaN into whatever is computed from it.
INLINE $T @split_exponent($T x, $T* exponent) {
    $T offset = @rounder + @exponent_bias;
    const $I ordinary = (x >= @smallest_normal) & (x < INFINITY);
    if (@rarely(!ordinary)) {
        const $T special = x == 0.0f ? ($T)(INFINITY) : x > 0.0f ? ($T)(-INFINITY) : ($T)(NAN);
        offset = ordinary ? offset : ((x > 0.0f) & (x < 1.0f)) ? offset + 64.0f : special;
        x = ordinary ? x : x * 0x1p64f;
    }
    const $U lowest = as_$U(($T)(@sqrt_half));
    const $U bits = as_$U(x) + (as_$U(($T)(1.0f)) - lowest);
    *exponent = as_$T((bits >> @fraction_bits) | as_$U(($T)(@rounder))) - offset;
    return as_$T((bits & @fraction_mask) + lowest);
}
