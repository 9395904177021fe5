// Hyperbolic functions and their inverses.

//: tanh float double cpu
// With 2 a = k log(2) + 2 r and d = r / tanh(r), exp(2 a) = 2^k (d + r) / (d - r). That quotient and the one in
// tanh(a) = (exp(2 a) - 1) / (exp(2 a) + 1) share a division. As r < d, the result never passes 1.
INLINE $T @tanh($T x) {
    const $T a = @at_most(fabs(x), 20.0f);
    $T power;
    const $T r = @fma(@round_product(a, 2 * @log2_e, &power), -0.5f * @ln2, a);
    const $T d = @fma(r * r, @tanh_polynomial(r * r), 1.0f);
    const $T u = @fma(power, 0.5f, -0.5f);
    return @flip_sign(@fma(u, d + r, r) / @fma(u, d + r, d), as_$U(x));
}

//: half_exp float double cpu
// exp(a) / 2 for a >= 0, finite even where exp(a) is not.
INLINE $T @half_exp($T a) {
    $T power;
    const $T r = @reduce_exponent(@at_most(a, @exp_limit), &power);
    return @times_wide_power(@exp_near_zero(r), @halve_power(power), 1.0f);
}

//: sinh float double cpu
// Below 1 the two exponentials would cancel, so a polynomial takes over.
INLINE $T @sinh($T x) {
    const $T a = fabs(x);
    const $T square = a * a;
    const $T h = @half_exp(a);
    return @flip_sign(a < 1.0f ? @fma(a * square, @sinh_polynomial(square), a) : h - 0.25f / h, as_$U(x));
}

//: cosh float double cpu
INLINE $T @cosh($T x) {
    const $T h = @half_exp(fabs(x));
    return h + 0.25f / h;
}

//: asinh float double cpu
// log(a + sqrt(a^2 + 1)), rearranged for log1p; log(a) + log(2) where the square could overflow.
INLINE $T @asinh($T x) {
    const $T a = fabs(x);
    const $I large = a > 0x1p60f;
    const $T excess = @fma(a, a / (1.0f + sqrt(@fma(a, a, 1.0f))), a);
    return copysign(@log1p(large ? a : excess) + (large ? ($T)(@ln2) : ($T)(0.0f)), x);
}

//: acosh float double cpu
// log(x + sqrt(x^2 - 1)), rearranged for log1p; log(x) + log(2) where the square could overflow.
INLINE $T @acosh($T x) {
    const $I large = x > 0x1p60f;
    const $T t = x < 1.0f ? ($T)(NAN) : x - 1.0f;
    return @log1p(large ? x : t + sqrt(@fma(t, t, t + t))) + (large ? ($T)(@ln2) : ($T)(0.0f));
}

//: atanh float double cpu
// log((1 + a) / (1 - a)) / 2, rearranged for log1p.
INLINE $T @atanh($T x) {
    const $T a = fabs(x);
    return copysign(0.5f * @log1p((a + a) / (1.0f - a)), x);
}
