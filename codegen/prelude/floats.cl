// Float ops for which NumPy's result is not that of an OpenCL built-in, and float16 conversions.

//: minimum
INLINE $T @minimum($T a, $T b) { return a != a ? a : a < b ? a : b; }

//: maximum
INLINE $T @maximum($T a, $T b) { return a != a ? a : a > b ? a : b; }

//: signum float double
INLINE $T @signum($T a) { return a > 0 ? ($T)(1) : a < 0 ? ($T)(-1) : a == 0 ? ($T)(0) : a; }

//: modulo float double
INLINE $T @modulo($T a, $T b) {
    const $T rest = @fmod(a, b);
    return rest == 0 ? copysign(($T)(0), b) : (rest < 0) != (b < 0) ? rest + b : rest;
}

//: floor_divide float double
// The quotient that goes with `modulo`: floor(a / b) can be one too many, as for 1 // 0.1.
INLINE $T @floor_divide($T a, $T b) {
    const $T rest = @fmod(a, b), near = (a - rest) / b;
    const $T whole = (rest != 0) & ((rest < 0) != (b < 0)) ? near - 1 : near;
    const $T below = @floor(whole);
    return b == 0 ? a / b : whole == 0 ? copysign(($T)(0), a / b) : whole - below > 0.5f ? below + 1 : below;
}

//: logaddexp
INLINE $T @logaddexp($T a, $T b) {
    const $T gap = a == b ? ($T)(0) : -fabs(a - b);  // equal infinities have no difference
    return (a > b ? a : b) + @log1p(@exp(gap));
}

//: truncatable
// x where an integer type that spans [lowest, past) can hold it; `lowest` below that, and otherwise 0.
INLINE $T @truncatable($T x, $S lowest, $S past) { return x < lowest ? ($T)(lowest) : x < past ? x : ($T)(0); }

//: from_half
INLINE $T @from_half(ushort$N bits) { return vload_half$N(0, (const half*)&bits); }

//: to_half
INLINE ushort$N @to_half($T x) {
    ushort$N bits;
    vstore_half$N(x, 0, (half*)&bits);
    return bits;
}

//: round_to_odd_float
// An inexact result gets an odd last bit, so that rounding it again gives what one rounding would.
INLINE float$N @round_to_odd_float($T x) {
    const float$N nearest = convert_float$N(x);
    const $T error = fabs(convert_$T(nearest)) - fabs(x);
    const int$N over = convert_int$N(error > 0), inexact = convert_int$N((error > 0) | (error < 0));
    return as_float$N((as_int$N(nearest) - (over & 1)) | (inexact & 1));
}
