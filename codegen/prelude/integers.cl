// Integer arithmetic with NumPy's results where C has none: it wraps, and dividing by zero gives 0.
// Literals are cast because OpenCL does not mix an int with a vector of narrower integers.

//: add
INLINE $T @add($T a, $T b) { return as_$T(($U)(as_$U(a) + as_$U(b))); }

//: subtract
INLINE $T @subtract($T a, $T b) { return as_$T(($U)(as_$U(a) - as_$U(b))); }

//: multiply
INLINE $T @multiply($T a, $T b) {
#if $L == 1 && $BITS < 32
    return (uint)a * (uint)b;
#else
    return as_$T(as_$U(a) * as_$U(b));
#endif
}

//: negative
INLINE $T @negative($T a) { return @subtract(($T)(0), a); }

//: absolute
INLINE $T @absolute($T a) { return a < ($T)(0) ? @negative(a) : a; }

//: signum signed unsigned
INLINE $T @signum($T a) { return a < ($T)(0) ? ($T)(-1) : a > ($T)(0) ? ($T)(1) : a; }

//: reciprocal signed
INLINE $T @reciprocal($T a) { return (a == ($T)(1)) | (a == ($T)(-1)) ? a : ($T)(0); }

//: reciprocal unsigned
INLINE $T @reciprocal($T a) { return a == ($T)(1) ? a : ($T)(0); }

//: safe_divisor signed
// 1 in place of the divisors that trap: 0, and -1 under the lowest integer.
INLINE $T @safe_divisor($T b) { return (b == ($T)(0)) | (b == ($T)(-1)) ? ($T)(1) : b; }

//: safe_divisor unsigned
INLINE $T @safe_divisor($T b) { return b == ($T)(0) ? ($T)(1) : b; }

//: divide_whole cpu
// A CPU divides integers one at a time, but floats a vector at a time. With a reciprocal that is a little too small,
// an estimate never passes the quotient; two of them leave it short by 1 at most.
INLINE $T @divide_whole($T a, $T b) {
#if $L == 1 || $BITS == 64
    return a / b;
#elif $BITS < 32
    return convert_$T(convert_int$N(convert_float$N(a) / convert_float$N(b)));
#else
    const $U dividend = as_$U(@absolute(a)), divisor = as_$U(@absolute(b));
    const float$N inverse = (1 - 0x1p-20f) / convert_float$N(divisor);
    const $U rough = convert_$U(convert_float$N(dividend) * inverse), left = dividend - rough * divisor;
    const $U more = as_$U(convert_$I(convert_float$N(left) * inverse));
    const $T whole = as_$T(rough + more - as_$U(left - more * divisor >= divisor));
    return (a ^ b) < ($T)(0) ? @negative(whole) : whole;
#endif
}

//: divide_whole
INLINE $T @divide_whole($T a, $T b) { return a / b; }

//: fmod signed unsigned
INLINE $T @fmod($T a, $T b) { return @subtract(a, @multiply(@divide_whole(a, @safe_divisor(b)), @safe_divisor(b))); }

//: modulo signed unsigned
INLINE $T @modulo($T a, $T b) {
    const $T rest = @fmod(a, b);
    return (rest != ($T)(0)) & ((rest ^ b) < ($T)(0)) ? rest + b : rest;
}

//: floor_divide signed unsigned
INLINE $T @floor_divide($T a, $T b) {
    const $T divisor = @safe_divisor(b), whole = @divide_whole(a, divisor);
    const $T floored = (whole * divisor != a) & ((a ^ b) < ($T)(0)) ? whole - ($T)(1) : whole;
    return divisor == b ? floored : @multiply(a, b);
}

//: pow signed unsigned
// A negative exponent gives the true power rounded toward zero.
INLINE $T @pow($T base, $T exponent) {
    $T result = (exponent < ($T)(0)) & (@absolute(base) != ($T)(1)) ? ($T)(0) : ($T)(1);
    for ($U rest = as_$U(@absolute(exponent)); @any_lane(rest != ($U)(0)); rest >>= 1) {
        result = (rest & ($U)(1)) != ($U)(0) ? @multiply(result, base) : result;
        base = @multiply(base, base);
    }
    return result;
}

//: left_shift
INLINE $T @left_shift($T a, $T count) {
    return as_$U(count) < ($U)($BITS) ? as_$T(($U)(as_$U(a) << as_$U(count))) : ($T)(0);
}

//: right_shift
INLINE $T @right_shift($T a, $T count) {
    return as_$U(count) < ($U)($BITS) ? ($T)(a >> count) : a < ($T)(0) ? ($T)(-1) : ($T)(0);
}
