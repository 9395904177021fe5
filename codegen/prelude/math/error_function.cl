// The error function and its complement, each from one formula for the whole range.

//: erf float double cpu
// erf(a) = -expm1(g), where g = log(erfc(a)) is close to a polynomial.
INLINE $T @erf($T x) {
    const $T a = @at_most(fabs(x), @erf_limit);
    const $T g = @fma(-a, @erf_polynomial(a), -a);
    $T scale;
    const $T r = @fma(@round_product(g, @log2_e, &scale), -@ln2, g);
    return copysign(@fma(scale, @expm1_near_zero(r), scale - 1.0f), x);
}

//: erfc float double cpu
// erfc(a) is exp(-a^2) / (1 + 2 a) times a factor that stays near 1; erfc(-a) = 2 - erfc(a).
INLINE $T @erfc($T x) {
    const $T a = @at_most(fabs(x), @erfc_limit);
    const $T u = a / (a + 4.0f);
    const $T factor = @fma(u, @erfc_polynomial(u - 0.5f), 1.0f) / @fma(a, 2.0f, 1.0f);
    const $T square = a * a;
    const $T tail = factor * @exp_of_sum(-square, @fma(-a, a, square));
    return x < 0.0f ? 2.0f - tail : fabs(tail);  // the sign of a NaN would otherwise vary by lane
}
