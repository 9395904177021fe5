// Numbers as unsigned integers in the same order, for sorting.

//: canonical float nvidia
// NVIDIA's single-precision addition turns every NaN into 0x7fffffff. As assembly, it cannot be optimised away.
INLINE $T @canonical($T x) {
    float* const lanes = (float*)&x;
    for (int i = 0; i < $L; ++i) {
        float lane = lanes[i];
        asm("add.rn.f32 %0, %0, 0f00000000;" : "+f"(lane));
        lanes[i] = lane;
    }
    return x;
}

//: canonical float double
// Zero without a sign, and every NaN as the one that has all bits set but the sign.
INLINE $T @canonical($T x) { return x != x ? as_$T(~as_$I(($T)(-0.0f))) : x + ($S)0; }

//: ordered_bits float double
INLINE $U @ordered_bits($T x) {
    const $I bits = as_$I(@canonical(x));
    return as_$U(bits ^ (bits >> ($BITS - 1) | as_$I(($T)(-0.0f))));
}

//: even_slot float double
// How many of the evenly spaced thresholds are at or below x. `table` holds NaN and then the thresholds. Arithmetic
// gives that count or, for an x that it puts within `doubt` above a whole number, perhaps one more.
INLINE int$N @even_slot($T x, $T low, $T scale, $T top, $T doubt, global const $S* table) {
    const $T estimate = fma(x - low, scale, 1 + doubt / 2);
    const $T above = estimate > 0.75f ? estimate : ($T)(0.75f), place = above < top ? above : top;
    const int$N slot = convert_int$N(place);
    if (!@is_worth_a_look(place - convert_$T(slot) < doubt)) return slot;
#if $L == 1
    return slot - (x < table[slot]);
#else
    return slot + convert_int$N(x < ($T)($EACH{table[slot.s#]}));
#endif
}

//: is_worth_a_look cpu_schedule
#define @is_worth_a_look(mask) @rarely(mask)

//: is_worth_a_look
// A GPU reads a small table faster than it branches.
#define @is_worth_a_look(mask) true
