// What the CPU math functions are built from.
//
// A lane's result never depends on the lane count or on its neighbours: every fused operation is written out, and a
// branch only ever guards work whose result is then selected lane by lane.

//: fma float double cpu
#define @fma(a, b, c) fma(($T)(a), ($T)(b), ($T)(c))

//: any_lane
INLINE bool @any_lane($I mask) {
#if $L == 1
    return mask != 0;
#elif defined(__clang__) && __clang_major__ >= 14 && (defined(__SSE2__) || defined(__aarch64__))
    return __builtin_reduce_or(mask) < 0;  // PoCL's any() is a tree of shuffles
#else
    return any(mask);
#endif
}

//: rarely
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

//: outside_finite_from float double cpu
// !(low <= x < infinity) for a positive low, as one comparison: combining two masks costs Clang a dozen shuffles.
INLINE $I @outside_finite_from($T x, $S low) {
    const $U first = as_$U(($T)(low));
    return as_$U(x) - first >= as_$U(($T)(INFINITY)) - first;
}

//: flip_sign float double cpu
// Negates x where the top bit of `sign` is set.
INLINE $T @flip_sign($T x, $U sign) { return as_$T(as_$U(x) ^ (sign & @sign_mask)); }

//: exponent_rounder float double cpu
// Adding it pushes a small number's fraction out of the significand, and leaves a biased exponent in the lowest bits.
#define @exponent_rounder (@rounder + @exponent_bias)

//: round_product float double cpu
// The integer k nearest to a small x * factor. *power receives 2^k, if that is a normal number.
INLINE $T @round_product($T x, $S factor, $T* power) {
    const $T shifted = @fma(x, factor, @exponent_rounder);
    *power = as_$T(as_$U(shifted) << @fraction_bits);
    return shifted - @exponent_rounder;
}

//: times_wide_power float double cpu
// x 2^k for x near 1, given round_product's power for |k| <= exp2_limit, whose exponent may have wrapped around, and
// a number with the sign of k. Of the two factors, only the last can overflow or underflow.
INLINE $T @times_wide_power($T x, $T power, $T sign) {
    const $T last = as_$I(sign) < 0 ? ($T)(@inverse_half_range) : ($T)(@half_range);
    return x * as_$T(as_$U(power) + as_$U(($T)(1.0f)) - as_$U(last)) * last;
}

//: split_exponent float double cpu
// Returns the m in [sqrt(1/2), sqrt(2)) for which x = m * 2^exponent. Where x is not positive and finite, m is still
// in that range and the exponent is log(x), which carries the infinity or NaN into whatever is computed from it.
INLINE $T @split_exponent($T x, $T* exponent) {
    $T offset = @exponent_rounder;
    if (@rarely(@outside_finite_from(x, @smallest_normal))) {
        offset = x < @smallest_normal ? offset + 64.0f : x == INFINITY ? -x : offset;
        offset = x > 0.0f ? offset : x == 0.0f ? ($T)(INFINITY) : ($T)(NAN);
        x = x < @smallest_normal ? x * 0x1p64f : x;
    }
    const $U lowest = as_$U(($T)(@sqrt_half));
    const $U bits = as_$U(x) + (as_$U(($T)(1.0f)) - lowest);
    *exponent = as_$T((bits >> @fraction_bits) | as_$U(($T)(@rounder))) - offset;
    return as_$T((bits & @fraction_mask) + lowest);
}
