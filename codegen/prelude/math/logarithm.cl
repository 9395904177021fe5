// Logarithms. With x = (1 + f) 2^e, log(x) = e log(2) + log(1 + f).

//: log_near_one float cpu
// log(1 + f) + addend.
INLINE $T @log_near_one($T f, $T addend) { return f + @fma(f * f, @log_polynomial(f), addend); }

//: log_near_one double cpu
// log(1 + f) + addend, by way of 2 atanh(s) with s = f / (2 + f), whose series is far shorter. As 2 s = f - s f, the
// leading term is the exact f and s only enters a correction.
INLINE $T @log_near_one($T f, $T addend) {
    const $T s = f / (2.0f + f);
    const $T square = s * s;
    return f + @fma(s, @fma(square, @log_polynomial(square), -f), addend);
}

//: log float double cpu
INLINE $T @log($T x) {
    $T e;
    const $T f = @split_exponent(x, &e) - 1.0f;
    return @fma(e, @short_ln2, @log_near_one(f, e * @short_ln2_low));
}

//: log2 float double cpu
INLINE $T @log2($T x) {
    $T e;
    const $T f = @split_exponent(x, &e) - 1.0f;
    return @fma(@log_near_one(f, 0.0f), @log2_e, e);
}

//: log10 float double cpu
// log10(2) comes in two parts so that powers of ten give whole numbers.
INLINE $T @log10($T x) {
    $T e;
    const $T f = @split_exponent(x, &e) - 1.0f;
    return @fma(e, @short_log10_2, @fma(@log_near_one(f, 0.0f), @log10_e, e * @short_log10_2_low));
}

//: log1p float double cpu
// log(1 + x), corrected to first order for the rounding of that sum.
INLINE $T @log1p($T x) {
    const $T sum = 1.0f + x;
    const $T lost = (x - (sum - 1.0f)) / sum;
    $T e;
    const $T f = @split_exponent(sum, &e) - 1.0f;
    return copysign(@fma(e, @ln2, @log_near_one(f, lost == lost ? lost : ($T)(0.0f))), x);
}
