// Inverse trigonometric functions.

//: angle_of_point float double cpu
// atan(rise / run) + quarters * pi / 2 for a point in the first quadrant. Turning the point back by 0, 45 or 90
// degrees leaves a slope of at most tan(pi / 8), at the price of a single division.
INLINE $T @angle_of_point($T rise, $T run, $T quarters) {
    const $T zero = 0.0f;
    const $I flat = rise < 0.41421356f * run, steep = run < 0.41421356f * rise;
    const $T t = ((steep ? zero : rise) - (flat ? zero : run)) / ((flat ? zero : rise) + (steep ? zero : run));
    quarters += (flat ? zero : ($T)(0.5f)) + (steep ? ($T)(0.5f) : zero);
    const $T square = t * t;
    return @fma(quarters, @half_pi, t + @fma(t * square, @atan_polynomial(square), quarters * @half_pi_low));
}

//: atan float double cpu
INLINE $T @atan($T x) { return copysign(@angle_of_point(fabs(x), 1.0f, -0.0f), x); }

//: atan2 float double cpu
INLINE $T @atan2($T y, $T x) {
    $T rise = fabs(y), run = fabs(x);
    const $T size = rise + run;
    if (@rarely(@outside_finite_from(size, @inverse_huge))) {
        // Moves the point along its ray to where sums and products are safe.
        const $T one = 1.0f;
        const $I tiny = size < @inverse_huge, overflows = size == INFINITY;
        const $T scale = tiny ? ($T)(@huge) : overflows ? ($T)(0.5f) : one;
        const $I diagonal = overflows & (rise == run);
        rise = diagonal ? one : rise * scale;
        run = (diagonal | (size == 0.0f)) ? one : run * scale;
    }
    // Left of the axis the result is pi - angle, the magnitude of angle - pi.
    return copysign(@angle_of_point(rise, run, as_$I(x) < 0 ? ($T)(-2.0f) : ($T)(0.0f)), y);
}

//: folded_asin float double cpu
// asin(a) for a <= 1/2; above that acos(a) / 2, which is asin(sqrt((1 - a) / 2)).
INLINE $T @folded_asin($T a) {
    const $T square = a > 0.5f ? @fma(a, -0.5f, 0.5f) : a * a;
    const $T root = sqrt(square);
    const $T s = a > 0.5f ? root : a;
    return @fma(s * square, @asin_polynomial(square), s);
}

//: asin float double cpu
INLINE $T @asin($T x) {
    const $T a = fabs(x);
    const $T angle = @folded_asin(a);
    return copysign(a > 0.5f ? @fma(angle, -2.0f, @half_pi) + @half_pi_low : angle, x);
}

//: acos float double cpu
INLINE $T @acos($T x) {
    const $T a = fabs(x);
    const $T angle = copysign(@folded_asin(a), x);
    const $T quarters = a > 0.5f ? (x < 0.0f ? ($T)(2.0f) : ($T)(0.0f)) : ($T)(1.0f);
    return @fma(quarters, @half_pi, @fma(quarters, @half_pi_low, a > 0.5f ? angle + angle : -angle));
}
