// Exponentials. Each splits off a power of two and approximates the rest near zero.

//: minus_ln2_times float double cpu
INLINE $T @minus_ln2_times($T x, $T k) { return @fma(k, -@short_ln2_low, @fma(k, -@short_ln2, x)); }

//: exp_near_zero float double cpu
// exp(r) for |r| <= log(2) / 2.
INLINE $T @exp_near_zero($T r) { return @fma(@fma(@exp_polynomial(r), r, 1.0f), r, 1.0f); }

//: exp float double cpu
// exp(x) = 2^k exp(x - k log(2)).
INLINE $T @exp($T x) {
    x = @at_least(@at_most(x, @exp_limit), -@exp_limit);
    const $T k = @round_product(x, @log2_e);
    return @times_power_of_two(@exp_near_zero(@minus_ln2_times(x, k)), k);
}

//: exp_of_sum float double cpu
// exp(high + low) for a tiny low. Only the last addition errs by half an ULP, so a representable result is exact.
INLINE $T @exp_of_sum($T high, $T low) {
    low = fabs(high) < @exp_limit ? low : ($T)(0.0f);
    high = @at_least(@at_most(high, @exp_limit), -@exp_limit);
    const $T k = @round_product(high, @log2_e);
    high = @fma(k, -@short_ln2, high);
    low = @fma(k, -@short_ln2_low, low);
    const $T r = high + low;
    return @times_power_of_two(1.0f + (high + @fma(r * r, @exp_polynomial(r), low)), k);
}

//: exp2 float double cpu
INLINE $T @exp2($T x) {
    x = @at_least(@at_most(x, @exp2_limit), -@exp2_limit);
    const $T k = (x + @rounder) - @rounder;
    const $T r = x - k;
    return @times_power_of_two(@fma(@exp2_polynomial(r), r, 1.0f), k);
}

//: expm1 float double cpu
// expm1(x) = 2^k expm1(r) + (2^k - 1), computed at half the size because 2^k alone may overflow.
INLINE $T @expm1($T x) {
    const $T clamped = @at_least(@at_most(x, @expm1_limit), -64.0f);
    const $T k = @round_product(clamped, @log2_e);
    const $T r = @minus_ln2_times(clamped, k);
    const $T scale = @power_of_two(k - 1.0f);
    const $T halved = @fma(scale, @fma(r * r, @exp_polynomial(r), r), scale - 0.5f);
    return fabs(x) < 0x1p-60f ? x : halved + halved;
}
