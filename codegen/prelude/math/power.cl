// Powers and roots.

//: extended_log float double cpu
// log(x) as the result plus *low, with about ten more bits than one number holds, because pow magnifies its error.
// log(1 + f) = 2 s + s^3 (2/3 + ...) with s = f / (2 + f); each fma(a, b, -product) recovers a rounding error.
INLINE $T @extended_log($T x, $T* low) {
    $T e;
    const $T f = @split_exponent(x, &e) - 1.0f;
    const $T inverse = 1.0f / (2.0f + f);
    const $T s = f * inverse;
    const $T s_low = @fma(-s, f, @fma(s, -2.0f, f)) * inverse;

    const $T square = s * s;
    const $T cube = s * square;
    const $T cube_low = @fma(s, @fma(s, s, -square), @fma(s, square, -cube));
    const $T p = @pow_polynomial(square);
    const $T factor = @fma(square, p, @two_thirds);
    const $T factor_low = @fma(square, p, @two_thirds - factor) + @two_thirds_low;

    const $T series = @fma(cube, factor, s + s);
    const $T slope = @fma(square, @fma(square, 2.0f, 2.0f), 2.0f);
    const $T inherited = @fma(cube, factor_low, @fma(cube_low, factor, s_low * slope));
    const $T series_low = @fma(cube, factor, (s + s) - series) + inherited;

    const $T high = @fma(e, @short_ln2, series);
    *low = (@fma(e, @short_ln2, -high) + series) + @fma(e, @short_ln2_low, series_low);
    return high;
}

//: pow float double cpu
// exp(y log|x|), with the logarithm and the product in two parts.
INLINE $T @pow($T x, $T y) {
    const $T a = fabs(x);
    $T log_low;
    const $T log_high = @extended_log(a, &log_low);
    const $T product = y * log_high;
    $T result = @exp_of_sum(product, @fma(y, log_low, @fma(y, log_high, -product)));
    if (@rarely((as_$I(x) < 0) | (product != product))) {
        const $I whole = @trunc(y) == y;
        const $I odd = whole & (@trunc(0.5f * y) * 2.0f != y);
        result = ((y == 0.0f) | (x == 1.0f) | ((a == 1.0f) & whole)) ? ($T)(1.0f) : result;
        const $I undefined = ((x < 0.0f) & (a < INFINITY) & !whole) | (result != result);
        result = undefined ? ($T)(NAN) : odd ? copysign(result, x) : result;
    }
    return result;
}

//: cbrt_step float double cpu
// Newton's step from y towards cbrt(v). The residual is exact, so a perfect cube gives its exact root.
INLINE $T @cbrt_step($T y, $T v) {
    const $T square = y * y;
    return y - @fma(@fma(y, y, -square), y, @fma(square, y, -v)) / (3.0f * square);
}

//: cbrt float double cpu
// With |x| = m 2^(3 k + j) and j in {-1, 0, 1}, the root is 2^k cbrt(m 2^j).
INLINE $T @cbrt($T x) {
    $T e;
    const $T m = @split_exponent(fabs(x), &e);
    $T power;
    const $T j = @fma(@round_product(e, 0.33333333f, &power), -3.0f, e);
    const $T v = m * @fma(@fma(j, 0.25f, 0.75f), j, 1.0f);                       // the parabola through 2^j
    const $T cbrt_of_power = @fma(@fma(j, 0.026810788f, 0.23311026f), j, 1.0f);  // the parabola through 2^(j / 3)
    $T y = @cbrt_step(@cbrt_polynomial(m) * cbrt_of_power, v);
#if $BITS == 64
    y = @cbrt_step(y, v);
#endif
    return fabs(e) < INFINITY ? copysign(y * power, x) : x;
}

//: hypot float double cpu
// The plain formula, rescaled in the lanes whose squares overflow or underflow.
INLINE $T @hypot($T x, $T y) {
    const $T sum = x * x + y * y;
    $T result = sqrt(sum);
    if (@rarely(@outside_finite_from(sum, @inverse_huge))) {
        const $T scale = sum < @inverse_huge ? ($T)(@huge) : sum == INFINITY ? ($T)(@inverse_huge) : ($T)(1.0f);
        const $T u = x * scale, v = y * scale;
        result = ((fabs(x) == INFINITY) | (fabs(y) == INFINITY)) ? ($T)(INFINITY) : sqrt(u * u + v * v) / scale;
    }
    return result;
}
