// Exponentials. Each splits off a power of two and approximates the rest near zero.

//: reduce_exponent float double cpu
// The |r| <= log(2) / 2 for which exp(x) = exp(r) * *power, with a power of two.
INLINE $T @reduce_exponent($T x, $T* power) {
    const $T k = @round_product(x, @log2_e, power);
    return @fma(k, -@short_ln2_low, @fma(k, -@short_ln2, x));
}

//: exp_near_zero float double cpu
INLINE $T @exp_near_zero($T r) { return @fma(@fma(@exp_polynomial(r), r, 1.0f), r, 1.0f); }

//: expm1_near_zero float double cpu
INLINE $T @expm1_near_zero($T r) { return @fma(r * r, @exp_polynomial(r), r); }

//: halve_power float double cpu
// Half of round_product's power, also where that has overflowed.
INLINE $T @halve_power($T power) { return as_$T(as_$U(power) - (@fraction_mask + 1)); }

//: scale_exponential float double cpu
// p * power, an exponential of x. While |x| <= normal all is in the normal range, and both paths are exact. From
// `limit` on, p and power mean nothing.
INLINE $T @scale_exponential($T p, $T power, $T x, $S normal, $S limit) {
    if (@rarely(fabs(x) > normal)) {
        // Replacing the operands, not the product, spares those lanes an underflow, which processors handle slowly.
        const $I saturated = fabs(x) >= limit;
        p = saturated ? (x < 0.0f ? ($T)(0.0f) : ($T)(INFINITY)) : p;
        return @times_wide_power(p, saturated ? ($T)(1.0f) : power, x);
    }
    return p * power;
}

//: exp float double cpu
INLINE $T @exp($T x) {
    $T power;
    const $T p = @exp_near_zero(@reduce_exponent(x, &power));
    return @scale_exponential(p, power, x, (@exponent_bias - 2) * @ln2, @exp_limit);
}

//: exp_of_sum float double cpu
// exp(high + low) for a tiny low. All roundings but the last stay below half an ULP together, so a result that is
// representable is exact.
INLINE $T @exp_of_sum($T high, $T low) {
    $T power;
    const $T k = @round_product(high, @log2_e, &power);
    const $T r_high = @fma(k, -@short_ln2, high), r_low = @fma(k, -@short_ln2_low, low);
    const $T r = r_high + r_low;
    const $T head = 1.0f + r_high;
    const $T tail = @fma(r * r, @exp_polynomial(r), ((1.0f - head) + r_high) + r_low);
    return @scale_exponential(head + tail, power, high, (@exponent_bias - 2) * @ln2, @exp_limit);
}

//: exp2 float double cpu
INLINE $T @exp2($T x) {
    $T power;
    const $T r = x - @round_product(x, 1.0f, &power);
    return @scale_exponential(@fma(@exp2_polynomial(r), r, 1.0f), power, x, @exponent_bias - 2, @exp2_limit);
}

//: expm1 float double cpu
// expm1(x) = 2^k expm1(r) + (2^k - 1), computed at half the size because 2^k alone may overflow.
INLINE $T @expm1($T x) {
    $T power;
    const $T r = @reduce_exponent(@at_least(@at_most(x, @expm1_limit), -64.0f), &power);
    const $T scale = @halve_power(power);
    const $T halved = @fma(scale, @expm1_near_zero(r), scale - 0.5f);
    return fabs(x) < 0x1p-60f ? x : halved + halved;
}
