// Sine, cosine and tangent. An angle is reduced to whole quarter turns and a rest of at most pi / 4.

//: reduce_huge_angles float cpu
// Payne and Hanek's reduction, for the lanes beyond angle_limit: the significand times the 96 bits of 2 / pi that
// give neither whole turns nor a negligible fraction. It stays out of line so that it is compiled once.
static __attribute__((noinline)) void @reduce_huge_angles(const $T* angles, $T* rests, $U* quarter_turns) {
    const $U bits = as_$U(*angles);
    const $U first_bit = (bits >> @fraction_bits) - @exponent_bias - @fraction_bits + 62;
    $U words[4];
#pragma unroll
    for (int i = 0; i < 4; ++i) {
        words[i] = @two_over_pi_words[i + 1];
#pragma unroll
        for (uint j = 2; j < 6; ++j) words[i] = first_bit >= 32 * j ? ($U)(@two_over_pi_words[i + j]) : words[i];
    }
    const ulong$N shift = convert_ulong$N(first_bit % 32);
    const ulong$N top = upsample(words[0], words[1]) << shift >> 32;
    const ulong$N middle = upsample(words[1], words[2]) << shift >> 32;
    const ulong$N bottom = upsample(words[2], words[3]) << shift >> 32;

    // The angle in turns, as a 64-bit fraction.
    const ulong$N significand = convert_ulong$N((bits & @fraction_mask) + @fraction_mask + 1);
    const ulong$N turns = (significand * top << 32) + significand * middle + (significand * bottom >> 32);
    const $U high = convert_$U(turns >> 32), low = convert_$U(turns);

    // The signed rest, in units of 2^-24 quarter turns, from three pieces that each convert exactly.
    const $T whole = convert_$T(as_$I(high << 2) >> 8);
    const $T fraction = convert_$T(as_$I(convert_$U(turns >> 14) & 0xffffff)) * 0x1p-24f;
    const $T head = whole + fraction;
    const $T tail = @fma(convert_$T(as_$I(low & 0x3fff)), 0x1p-38f, (whole - head) + fraction);
    const $T rest = @fma(head, @half_pi, @fma(head, @half_pi_low, tail * @half_pi)) * 0x1p-24f;

    const $I huge = (*angles > @angle_limit) & (*angles < INFINITY);
    *rests = huge ? rest : *rests;
    *quarter_turns = huge ? (high + (1u << 29)) >> 30 : *quarter_turns;
}

//: reduce_huge_angles double cpu
// Payne and Hanek's reduction, for the lanes beyond angle_limit: the significand times the 192 bits of 2 / pi that
// give neither whole turns nor a negligible fraction. It stays out of line so that it is compiled once.
static __attribute__((noinline)) void @reduce_huge_angles(const $T* angles, $T* rests, $U* quarter_turns) {
    union { $T all; $S lane[$L]; } angle = {*angles}, rest = {*rests};
    union { $U all; ulong lane[$L]; } bits = {as_$U(*angles)}, quarters = {*quarter_turns};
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
        const $S tail = fma(($S)(low << 2), 0x1p-64, ($S)(units - convert_long_sat(head)));
        rest.lane[i] = fma(head, @half_pi, fma(head, @half_pi_low, tail * @half_pi)) * 0x1p-64;
    }
    *rests = rest.all;
    *quarter_turns = quarters.all;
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
