// Numbers as unsigned integers in the same order, for sorting.

//: ordered_bits float double
// Adding zero makes -0 equal to 0. NaNs are the caller's to place.
INLINE $U @ordered_bits($T x) {
    const $I bits = as_$I(x + ($S)0);
    return as_$U(bits ^ (bits >> ($BITS - 1) | as_$I(($T)(-0.0f))));
}
