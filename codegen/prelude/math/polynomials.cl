// Written by tools/fit_polynomials.py; edit that instead.

//: exp_polynomial float cpu
// exp(r) = 1 + r + r^2 P(r), to a relative error of 2^-26.1.
INLINE $T @exp_polynomial($T x) {
    $T p = @fma(0.00138682860f, x, 0.00836642459f);
    p = @fma(p, x, 0.0416674651f);
    p = @fma(p, x, 0.166665450f);
    p = @fma(p, x, 0.499999970f);
    return p;
}

//: exp2_polynomial float cpu
// 2^r = 1 + r P(r), to a relative error of 2^-28.3.
INLINE $T @exp2_polynomial($T x) {
    const $T square = x * x;
    $T even = @fma(0.00133908063f, square, 0.0555035993f);
    $T odd = @fma(0.000153264729f, square, 0.00961850584f);
    odd = @fma(odd, square, 0.240226477f);
    return @fma(@fma(even, x, odd), x, 0.693147182f);
}

//: tanh_polynomial float cpu
// expm1(2 r) / 2 = r + r^2 P(r), to a relative error of 2^-26.1.
INLINE $T @tanh_polynomial($T x) {
    $T p = @fma(0.0443785153f, x, 0.133862793f);
    p = @fma(p, x, 0.333339721f);
    p = @fma(p, x, 0.666661799f);
    p = @fma(p, x, 0.999999940f);
    return p;
}

//: sinh_polynomial float cpu
// sinh(a) = a + a^3 P(a^2), to a relative error of 2^-25.3.
INLINE $T @sinh_polynomial($T x) {
    $T p = @fma(0.000203733434f, x, 0.00833027065f);
    p = @fma(p, x, 0.166667163f);
    return p;
}

//: log_polynomial float cpu
// 2 atanh(s) = 2 s + s^3 P(s^2), to a relative error of 2^-30.2.
INLINE $T @log_polynomial($T x) {
    $T p = @fma(0.298707962f, x, 0.399775833f);
    p = @fma(p, x, 0.666667759f);
    return p;
}

//: pow_polynomial float cpu
// 2 atanh(s) = 2 s + 2/3 s^3 + s^5 P(s^2), to a relative error of 2^-36.8.
INLINE $T @pow_polynomial($T x) {
    $T p = @fma(0.234196305f, x, 0.285470903f);
    p = @fma(p, x, 0.400001526f);
    return p;
}

//: sin_polynomial float cpu
// sin(r) = r + r^3 P(r^2), to a relative error of 2^-27.8.
INLINE $T @sin_polynomial($T x) {
    $T p = @fma(-0.000195066881f, x, 0.00833210070f);
    p = @fma(p, x, -0.166666538f);
    return p;
}

//: cos_polynomial float cpu
// cos(r) = 1 + r^2 P(r^2), to a relative error of 2^-32.6.
INLINE $T @cos_polynomial($T x) {
    $T p = @fma(2.44120856e-05f, x, -0.00138871302f);
    p = @fma(p, x, 0.0416666418f);
    p = @fma(p, x, -0.500000000f);
    return p;
}

//: atan_polynomial float cpu
// atan(t) = t + t^3 P(t^2), to a relative error of 2^-25.5.
INLINE $T @atan_polynomial($T x) {
    $T p = @fma(0.0805428550f, x, -0.138778776f);
    p = @fma(p, x, 0.199777320f);
    p = @fma(p, x, -0.333329499f);
    return p;
}

//: asin_polynomial float cpu
// asin(s) = s + s^3 P(s^2), to a relative error of 2^-27.6.
INLINE $T @asin_polynomial($T x) {
    $T p = @fma(0.0421583056f, x, 0.0241847783f);
    p = @fma(p, x, 0.0454691499f);
    p = @fma(p, x, 0.0749530941f);
    p = @fma(p, x, 0.166667521f);
    return p;
}

//: erf_polynomial float cpu
// -log(erfc(a)) = a + a P(a), to a relative error of 2^-24.6.
INLINE $T @erf_polynomial($T x) {
    const $T square = x * x;
    $T even = @fma(-0.000376154232f, square, 0.000223149415f);
    even = @fma(even, square, 0.102817260f);
    $T odd = @fma(4.01010257e-05f, square, 0.00123811176f);
    odd = @fma(odd, square, -0.0193323102f);
    odd = @fma(odd, square, 0.636616230f);
    return @fma(@fma(even, x, odd), x, 0.128379211f);
}

//: erfc_polynomial float cpu
// (1 + 2 a) exp(a^2) erfc(a) = 1 + u P(u - 1/2), u = a / (a + 4), to a relative error of 2^-25.9.
INLINE $T @erfc_polynomial($T x) {
    const $T square = x * x;
    $T even = @fma(3.09827185f, square, 7.48336601f);
    even = @fma(even, square, 7.00515223f);
    even = @fma(even, square, 3.10394716f);
    $T odd = @fma(0.871871829f, square, -5.65552807f);
    odd = @fma(odd, square, -8.00451183f);
    odd = @fma(odd, square, -5.11842823f);
    odd = @fma(odd, square, -1.49046469f);
    return @fma(@fma(even, x, odd), x, 0.465990275f);
}

//: cbrt_polynomial float cpu
// cbrt(m) = P(m), to a relative error of 2^-13.7.
INLINE $T @cbrt_polynomial($T x) {
    $T p = @fma(0.0582209378f, x, -0.290379137f);
    p = @fma(p, x, 0.739717782f);
    p = @fma(p, x, 0.492509663f);
    return p;
}

//: exp_polynomial double cpu
// exp(r) = 1 + r + r^2 P(r), to a relative error of 2^-55.6.
INLINE $T @exp_polynomial($T x) {
    const $T square = x * x;
    $T even = @fma(2.7626178159663255e-07, square, 2.4801504925649427e-05);
    even = @fma(even, square, 0.001388888893190013);
    even = @fma(even, square, 0.04166666666657509);
    $T odd = @fma(2.5061111827245127e-08, square, 2.75573807661905e-06);
    odd = @fma(odd, square, 0.0001984126975492194);
    odd = @fma(odd, square, 0.00833333333336877);
    odd = @fma(odd, square, 0.16666666666666632);
    return @fma(@fma(even, x, odd), x, 0.5000000000000006);
}

//: exp2_polynomial double cpu
// 2^r = 1 + r P(r), to a relative error of 2^-57.8.
INLINE $T @exp2_polynomial($T x) {
    const $T square = x * x;
    $T even = @fma(4.4389172293830494e-10, square, 1.0178159619017438e-07);
    even = @fma(even, square, 1.5252733635194299e-05);
    even = @fma(even, square, 0.0013333558146544806);
    even = @fma(even, square, 0.05550410866482173);
    $T odd = @fma(7.073232559450264e-09, square, 1.3215438838198106e-06);
    odd = @fma(odd, square, 0.00015403530449032937);
    odd = @fma(odd, square, 0.009618129107601606);
    odd = @fma(odd, square, 0.24022650695910108);
    return @fma(@fma(even, x, odd), x, 0.6931471805599453);
}

//: tanh_polynomial double cpu
// expm1(2 r) / 2 = r + r^2 P(r), to a relative error of 2^-55.6.
INLINE $T @tanh_polynomial($T x) {
    const $T square = x * x;
    $T even = @fma(0.00014144603217747587, square, 0.0031745926304831266);
    even = @fma(even, square, 0.04444444458208042);
    even = @fma(even, square, 0.33333333333260073);
    $T odd = @fma(2.566257851109901e-05, square, 0.0007054689476144768);
    odd = @fma(odd, square, 0.012698412643150041);
    odd = @fma(odd, square, 0.13333333333390032);
    odd = @fma(odd, square, 0.6666666666666653);
    return @fma(@fma(even, x, odd), x, 1.000000000000001);
}

//: sinh_polynomial double cpu
// sinh(a) = a + a^3 P(a^2), to a relative error of 2^-61.8.
INLINE $T @sinh_polynomial($T x) {
    const $T square = x * x;
    $T even = @fma(7.776602947299164e-13, square, 2.5052130999017247e-08);
    even = @fma(even, square, 0.0001984126984159341);
    $T odd = @fma(1.6056659117818827e-10, square, 2.7557319106756084e-06);
    odd = @fma(odd, square, 0.008333333333332912);
    return @fma(@fma(even, x, odd), x, 0.16666666666666669);
}

//: log_polynomial double cpu
// 2 atanh(s) = 2 s + s^3 P(s^2), to a relative error of 2^-59.5.
INLINE $T @log_polynomial($T x) {
    const $T square = x * x;
    $T even = @fma(0.14795632016603769, square, 0.18183562852441956);
    even = @fma(even, square, 0.28571428742029287);
    $T odd = @fma(0.1531408489071704, square, 0.222221986049807);
    odd = @fma(odd, square, 0.39999999999416636);
    return @fma(@fma(even, x, odd), x, 0.6666666666666734);
}

//: pow_polynomial double cpu
// 2 atanh(s) = 2 s + 2/3 s^3 + s^5 P(s^2), to a relative error of 2^-66.3.
INLINE $T @pow_polynomial($T x) {
    const $T square = x * x;
    $T even = @fma(0.13196283060530697, square, 0.15386757167063517);
    even = @fma(even, square, 0.22222222519897222);
    $T odd = @fma(0.13256822149237257, square, 0.18181784370073067);
    odd = @fma(odd, square, 0.28571428570099666);
    return @fma(@fma(even, x, odd), x, 0.40000000000002256);
}

//: sin_polynomial double cpu
// sin(r) = r + r^3 P(r^2), to a relative error of 2^-57.9.
INLINE $T @sin_polynomial($T x) {
    const $T square = x * x;
    $T even = @fma(-2.5050734693535637e-08, square, -0.00019841269829361214);
    $T odd = @fma(1.5895456253650096e-10, square, 2.75573135399263e-06);
    odd = @fma(odd, square, 0.008333333333321842);
    return @fma(@fma(even, x, odd), x, -0.1666666666666663);
}

//: cos_polynomial double cpu
// cos(r) = 1 + r^2 P(r^2), to a relative error of 2^-63.8.
INLINE $T @cos_polynomial($T x) {
    const $T square = x * x;
    $T even = @fma(-1.1357336458388289e-11, square, -2.755731401510605e-07);
    even = @fma(even, square, -0.0013888888888872186);
    $T odd = @fma(2.0875678081159886e-09, square, 2.4801587288295366e-05);
    odd = @fma(odd, square, 0.04166666666666659);
    return @fma(@fma(even, x, odd), x, -0.5);
}

//: atan_polynomial double cpu
// atan(t) = t + t^3 P(t^2), to a relative error of 2^-59.4.
INLINE $T @atan_polynomial($T x) {
    const $T square = x * x;
    $T even = @fma(-0.017908752304432753, square, -0.05039344695961296);
    even = @fma(even, square, -0.06663104835598725);
    even = @fma(even, square, -0.09090897760478697);
    even = @fma(even, square, -0.14285714280200837);
    $T odd = @fma(0.0380657724765087, square, 0.05847896532466814);
    odd = @fma(odd, square, 0.0769206026972245);
    odd = @fma(odd, square, 0.11111110783578868);
    odd = @fma(odd, square, 0.1999999999995368);
    return @fma(@fma(even, x, odd), x, -0.333333333333332);
}

//: asin_polynomial double cpu
// asin(s) = s + s^3 P(s^2), to a relative error of 2^-55.9.
INLINE $T @asin_polynomial($T x) {
    const $T square = x * x;
    $T even = @fma(-0.016227377616797607, square, 0.006527276480237231);
    even = @fma(even, square, 0.01388521214442396);
    even = @fma(even, square, 0.022371757905628106);
    even = @fma(even, square, 0.04464285682819861);
    $T odd = @fma(0.03191444844028109, square, 0.019530219074970833);
    odd = @fma(odd, square, 0.012169369274353125);
    odd = @fma(odd, square, 0.017359707043164023);
    odd = @fma(odd, square, 0.030381959142691154);
    odd = @fma(odd, square, 0.07500000000337158);
    return @fma(@fma(even, x, odd), x, 0.16666666666665408);
}

//: erf_polynomial double cpu
// -log(erfc(a)) = a + a P(a), to a relative error of 2^-53.6.
INLINE $T @erf_polynomial($T x) {
    const $T square = x * x;
    $T even = @fma(1.1823999231750167e-14, square, 8.73935121880288e-12);
    even = @fma(even, square, 6.827622656795675e-10);
    even = @fma(even, square, 7.824387490599568e-09);
    even = @fma(even, square, -1.7371992188745093e-07);
    even = @fma(even, square, -2.428500459200891e-06);
    even = @fma(even, square, 2.7976240154578447e-06);
    even = @fma(even, square, 6.429089256627365e-05);
    even = @fma(even, square, -0.000590146669557918);
    even = @fma(even, square, -0.00020919522430461142);
    even = @fma(even, square, 0.10277260330009913);
    $T odd = @fma(-4.764604809246587e-13, square, -9.569303145451621e-11);
    odd = @fma(odd, square, -3.1627426746388333e-09);
    odd = @fma(odd, square, 8.229935264309798e-09);
    odd = @fma(odd, square, 8.529331469703863e-07);
    odd = @fma(odd, square, 3.562982401320934e-06);
    odd = @fma(odd, square, -2.9324958508223725e-05);
    odd = @fma(odd, square, 2.595479302210555e-05);
    odd = @fma(odd, square, 0.0016962104944093334);
    odd = @fma(odd, square, -0.01912844696370722);
    odd = @fma(odd, square, 0.6366197723676105);
    return @fma(@fma(even, x, odd), x, 0.1283791670955125);
}

//: erfc_polynomial double cpu
// (1 + 2 a) exp(a^2) erfc(a) = 1 + u P(u - 1/2), u = a / (a + 4), to a relative error of 2^-56.1.
INLINE $T @erfc_polynomial($T x) {
    const $T square = x * x;
    $T even = @fma(-0.02460225265829397, square, 0.0581142987129371);
    even = @fma(even, square, -0.10304343115136283);
    even = @fma(even, square, 0.15169977781282032);
    even = @fma(even, square, -0.07002789926236754);
    even = @fma(even, square, -0.7340570586483788);
    even = @fma(even, square, 2.78083423031441);
    even = @fma(even, square, 7.525960507970607);
    even = @fma(even, square, 7.003512552885821);
    even = @fma(even, square, 3.1039671005498866);
    $T odd = @fma(-0.007310860134524921, square, 0.0041038925819866755);
    odd = @fma(odd, square, -0.012642635691843623);
    odd = @fma(odd, square, 0.07128963674283698);
    odd = @fma(odd, square, -0.2597611262938416);
    odd = @fma(odd, square, 0.6519631887202775);
    odd = @fma(odd, square, -0.40893141053832976);
    odd = @fma(odd, square, -5.537037032658016);
    odd = @fma(odd, square, -8.008123665961316);
    odd = @fma(odd, square, -5.11838133302415);
    odd = @fma(odd, square, -1.4904649418644609);
    return @fma(@fma(even, x, odd), x, 0.465990237251105);
}

//: cbrt_polynomial double cpu
// cbrt(m) = P(m), to a relative error of 2^-16.7.
INLINE $T @cbrt_polynomial($T x) {
    $T p = @fma(-0.03778785380512435, x, 0.21693597712126514);
    p = @fma(p, x, -0.5356278556176038);
    p = @fma(p, x, 0.9048164931154365);
    p = @fma(p, x, 0.45166748546779195);
    return p;
}
