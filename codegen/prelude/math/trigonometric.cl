// Sine, cosine and tangent. An angle is reduced to whole quarter turns and a rest of at most pi / 4.

//: reduce_huge_angles float double cpu
// Payne and Hanek's reduction, for the lanes beyond angle_limit: the significand times the 192 bits of 2 / pi that
// give neither whole turns nor a negligible fraction. It stays out of line so that it is compiled once.
static __attribute__((noinline)) void @reduce_huge_angles(const $T* angles, $T* rests, $U* quarter_turns) {
    union { $T all; $S lane[$L]; } angle = {*angles}, rest = {*rests};
    union { ulong$N all; ulong lane[$L]; } bits = {convert_ulong$N(as_$U(*angles))},
                                           quarters = {convert_ulong$N(*quarter_turns)};
#pragma unroll 1
    for (int i = 0; i < $L; ++i) {
        if (!(angle.lane[i] > @angle_limit && angle.lane[i] < INFINITY)) continue;
        const ulong significand = (bits.lane[i] & @fraction_mask) + @fraction_mask + 1;
        const int first_bit = (int)(bits.lane[i] >> @fraction_bits) - @exponent_bias - @fraction_bits + 62;
        constant ulong* words = @two_over_pi_words + first_bit / 64;
        const ulong shift = 1ul << (first_bit % 64);  // as a factor: Oclgrind cannot run a shift across words
        const ulong top = words[0] * shift + mul_hi(words[1], shift);
        const ulong middle = words[1] * shift + mul_hi(words[2], shift);
        const ulong bottom = words[2] * shift + mul_hi(words[3], shift);

        // The angle in turns, as a 128-bit fraction.
        const ulong low = significand * middle + mul_hi(significand, bottom);
        const ulong high = significand * top + mul_hi(significand, middle) + (low < significand * middle);
        quarters.lane[i] = (high + (1ul << 61)) >> 62;

        // The signed rest, in units of 2^-64 quarter turns.
        const long units = as_long(high * 4 + mul_hi(low, 4ul));
        const $S head = ($S)units;
        const $S tail = fma(($S)(low << 2), ($S)0x1p-64f, ($S)(units - convert_long_sat(head)));
        rest.lane[i] = fma(head, @half_pi, fma(head, @half_pi_low, tail * @half_pi)) * 0x1p-64f;
    }
    *rests = rest.all;
    *quarter_turns = convert_$U(quarters.all);
}

//: reduce_angle float double cpu
// Cody and Waite's reduction of a >= 0, with pi / 2 in three parts. Only the two lowest bits of *quarters count.
INLINE $T @reduce_angle($T a, $U* quarters) {
    const $T shifted = @fma(a, @two_over_pi, @rounder);
    const $T k = shifted - @rounder;
    const $T rest = @fma(k, -@half_pi_lowest, @fma(k, -@half_pi_low, @fma(k, -@half_pi, a)));
    *quarters = as_$U(shifted);
    if (@rarely(a > @angle_limit)) {
        // Copies, so that the main path keeps its values in registers.
        $T angles = a, rests = rest;
        $U quarter_turns = *quarters;
        @reduce_huge_angles(&angles, &rests, &quarter_turns);
        *quarters = quarter_turns;
        return rests;
    }
    return rest;
}

//: sin_near_zero float double cpu
INLINE $T @sin_near_zero($T r) { return @fma(r * r * r, @sin_polynomial(r * r), r); }

//: cos_near_zero float double cpu
INLINE $T @cos_near_zero($T r) { return @fma(r * r, @cos_polynomial(r * r), 1.0f); }

//: sin_of_reduced float double cpu
// sin(rest + quarters * pi / 2).
INLINE $T @sin_of_reduced($T rest, $U quarters) {
    const $T sine = @sin_near_zero(rest), cosine = @cos_near_zero(rest);
    return @flip_sign(as_$I(quarters << ($BITS - 1)) < 0 ? cosine : sine, quarters << ($BITS - 2));
}

//: sin float double cpu
INLINE $T @sin($T x) {
    $U quarters;
    const $T rest = @reduce_angle(fabs(x), &quarters);
    return @flip_sign(@sin_of_reduced(rest, quarters), as_$U(x));
}

//: cos float double cpu
INLINE $T @cos($T x) {
    $U quarters;
    const $T rest = @reduce_angle(fabs(x), &quarters);
    return @sin_of_reduced(rest, quarters + 1);
}

//: tan float double cpu
// An odd quarter turn makes sin / cos into -cos / sin.
INLINE $T @tan($T x) {
    $U quarters;
    const $T rest = @reduce_angle(fabs(x), &quarters);
    const $T sine = @sin_near_zero(rest), cosine = @cos_near_zero(rest);
    const $U odd_bit = quarters << ($BITS - 1);
    const $I odd = as_$I(odd_bit) < 0;
    return @flip_sign((odd ? cosine : sine) / (odd ? sine : cosine), as_$U(x) ^ odd_bit);
}
