// Written by tools/fit_polynomials.py; edit that instead.

//: exp_polynomial float cpu
// exp(r) = 1 + r + r^2 P(r), to a relative error of 2^-26.1.
INLINE $T @exp_polynomial($T x) {
    const $S c[] = {0.499999970f, 0.166665450f, 0.0416674651f, 0.00836642459f, 0.00138682860f};
    $T p = c[4];
    p = @fma(p, x, c[3]);
    p = @fma(p, x, c[2]);
    p = @fma(p, x, c[1]);
    p = @fma(p, x, c[0]);
    return p;
}

//: exp2_polynomial float cpu
// 2^r = 1 + r P(r), to a relative error of 2^-28.3.
INLINE $T @exp2_polynomial($T x) {
    const $S c[] = {0.693147182f, 0.240226477f, 0.0555035993f, 0.00961850584f, 0.00133908063f, 0.000153264729f};
    const $T x2 = x * x;
    $T p = @fma(c[5], x, c[4]);
    p = @fma(p, x2, @fma(c[3], x, c[2]));
    p = @fma(p, x2, @fma(c[1], x, c[0]));
    return p;
}

//: tanh_polynomial float cpu
// r / tanh(r) = 1 + r^2 P(r^2), to a relative error of 2^-28.7.
INLINE $T @tanh_polynomial($T x) {
    const $S c[] = {0.333332509f, -0.0221337005f};
    $T p = c[1];
    p = @fma(p, x, c[0]);
    return p;
}

//: sinh_polynomial float cpu
// sinh(a) = a + a^3 P(a^2), to a relative error of 2^-25.3.
INLINE $T @sinh_polynomial($T x) {
    const $S c[] = {0.166667163f, 0.00833027065f, 0.000203733434f};
    $T p = c[2];
    p = @fma(p, x, c[1]);
    p = @fma(p, x, c[0]);
    return p;
}

//: log_polynomial float cpu
// log(1 + f) = f + f^2 P(f), to a relative error of 2^-25.0.
INLINE $T @log_polynomial($T x) {
    const $S c[] = {-0.499999911f, 0.333339453f, -0.250017762f, 0.199622408f, -0.165703192f, 0.149163395f,
                    -0.143076494f, 0.0873874351f};
    const $T x2 = x * x;
    $T p = @fma(c[7], x, c[6]);
    p = @fma(p, x2, @fma(c[5], x, c[4]));
    p = @fma(p, x2, @fma(c[3], x, c[2]));
    p = @fma(p, x2, @fma(c[1], x, c[0]));
    return p;
}

//: pow_polynomial float cpu
// 2 atanh(s) = 2 s + 2/3 s^3 + s^5 P(s^2), to a relative error of 2^-36.8.
INLINE $T @pow_polynomial($T x) {
    const $S c[] = {0.400001526f, 0.285470903f, 0.234196305f};
    $T p = c[2];
    p = @fma(p, x, c[1]);
    p = @fma(p, x, c[0]);
    return p;
}

//: sin_polynomial float cpu
// sin(r) = r + r^3 P(r^2), to a relative error of 2^-27.8.
INLINE $T @sin_polynomial($T x) {
    const $S c[] = {-0.166666538f, 0.00833210070f, -0.000195066881f};
    $T p = c[2];
    p = @fma(p, x, c[1]);
    p = @fma(p, x, c[0]);
    return p;
}

//: cos_polynomial float cpu
// cos(r) = 1 + r^2 P(r^2), to a relative error of 2^-32.6.
INLINE $T @cos_polynomial($T x) {
    const $S c[] = {-0.500000000f, 0.0416666418f, -0.00138871302f, 2.44120856e-05f};
    $T p = c[3];
    p = @fma(p, x, c[2]);
    p = @fma(p, x, c[1]);
    p = @fma(p, x, c[0]);
    return p;
}

//: atan_polynomial float cpu
// atan(t) = t + t^3 P(t^2), to a relative error of 2^-25.5.
INLINE $T @atan_polynomial($T x) {
    const $S c[] = {-0.333329499f, 0.199777320f, -0.138778776f, 0.0805428550f};
    $T p = c[3];
    p = @fma(p, x, c[2]);
    p = @fma(p, x, c[1]);
    p = @fma(p, x, c[0]);
    return p;
}

//: asin_polynomial float cpu
// asin(s) = s + s^3 P(s^2), to a relative error of 2^-27.6.
INLINE $T @asin_polynomial($T x) {
    const $S c[] = {0.166667521f, 0.0749530941f, 0.0454691499f, 0.0241847783f, 0.0421583056f};
    $T p = c[4];
    p = @fma(p, x, c[3]);
    p = @fma(p, x, c[2]);
    p = @fma(p, x, c[1]);
    p = @fma(p, x, c[0]);
    return p;
}

//: erf_polynomial float cpu
// -log(erfc(a)) = a + a P(a), to a relative error of 2^-24.6.
INLINE $T @erf_polynomial($T x) {
    const $S c[] = {0.128379211f, 0.636616230f, 0.102817260f, -0.0193323102f, 0.000223149415f, 0.00123811176f,
                    -0.000376154232f, 4.01010257e-05f};
    const $T x2 = x * x;
    $T p = @fma(c[7], x, c[6]);
    p = @fma(p, x2, @fma(c[5], x, c[4]));
    p = @fma(p, x2, @fma(c[3], x, c[2]));
    p = @fma(p, x2, @fma(c[1], x, c[0]));
    return p;
}

//: erfc_polynomial float cpu
// (1 + 2 a) exp(a^2) erfc(a) = 1 + u P(u - 1/2), u = a / (a + 4), to a relative error of 2^-25.9.
INLINE $T @erfc_polynomial($T x) {
    const $S c[] = {0.465990275f, -1.49046469f, 3.10394716f, -5.11842823f, 7.00515223f, -8.00451183f, 7.48336601f,
                    -5.65552807f, 3.09827185f, 0.871871829f};
    const $T x2 = x * x;
    const $T x4 = x2 * x2;
    $T p = @fma(c[9], x, c[8]);
    p = @fma(p, x4, @fma(@fma(c[7], x, c[6]), x2, @fma(c[5], x, c[4])));
    p = @fma(p, x4, @fma(@fma(c[3], x, c[2]), x2, @fma(c[1], x, c[0])));
    return p;
}

//: cbrt_polynomial float cpu
// cbrt(m) = P(m), to a relative error of 2^-13.7.
INLINE $T @cbrt_polynomial($T x) {
    const $S c[] = {0.492509663f, 0.739717782f, -0.290379137f, 0.0582209378f};
    $T p = c[3];
    p = @fma(p, x, c[2]);
    p = @fma(p, x, c[1]);
    p = @fma(p, x, c[0]);
    return p;
}

//: exp_polynomial double cpu
// exp(r) = 1 + r + r^2 P(r), to a relative error of 2^-55.6.
INLINE $T @exp_polynomial($T x) {
    const $S c[] = {0.5000000000000006, 0.16666666666666632, 0.04166666666657509, 0.00833333333336877,
                    0.001388888893190013, 0.0001984126975492194, 2.4801504925649427e-05, 2.75573807661905e-06,
                    2.7626178159663255e-07, 2.5061111827245127e-08};
    const $T x2 = x * x;
    const $T x4 = x2 * x2;
    $T p = @fma(c[9], x, c[8]);
    p = @fma(p, x4, @fma(@fma(c[7], x, c[6]), x2, @fma(c[5], x, c[4])));
    p = @fma(p, x4, @fma(@fma(c[3], x, c[2]), x2, @fma(c[1], x, c[0])));
    return p;
}

//: exp2_polynomial double cpu
// 2^r = 1 + r P(r), to a relative error of 2^-57.8.
INLINE $T @exp2_polynomial($T x) {
    const $S c[] = {0.6931471805599453, 0.24022650695910108, 0.05550410866482173, 0.009618129107601606,
                    0.0013333558146544806, 0.00015403530449032937, 1.5252733635194299e-05, 1.3215438838198106e-06,
                    1.0178159619017438e-07, 7.073232559450264e-09, 4.4389172293830494e-10};
    const $T x2 = x * x;
    const $T x4 = x2 * x2;
    $T p = @fma(c[10], x2, @fma(c[9], x, c[8]));
    p = @fma(p, x4, @fma(@fma(c[7], x, c[6]), x2, @fma(c[5], x, c[4])));
    p = @fma(p, x4, @fma(@fma(c[3], x, c[2]), x2, @fma(c[1], x, c[0])));
    return p;
}

//: tanh_polynomial double cpu
// r / tanh(r) = 1 + r^2 P(r^2), to a relative error of 2^-60.0.
INLINE $T @tanh_polynomial($T x) {
    const $S c[] = {0.33333333333333204, -0.022222222221608336, 0.0021164020222499227, -0.0002116339171954214,
                    2.1186749258327145e-05};
    $T p = c[4];
    p = @fma(p, x, c[3]);
    p = @fma(p, x, c[2]);
    p = @fma(p, x, c[1]);
    p = @fma(p, x, c[0]);
    return p;
}

//: sinh_polynomial double cpu
// sinh(a) = a + a^3 P(a^2), to a relative error of 2^-61.8.
INLINE $T @sinh_polynomial($T x) {
    const $S c[] = {0.16666666666666669, 0.008333333333332912, 0.0001984126984159341, 2.7557319106756084e-06,
                    2.5052130999017247e-08, 1.6056659117818827e-10, 7.776602947299164e-13};
    const $T x2 = x * x;
    $T p = c[6];
    p = @fma(p, x2, @fma(c[5], x, c[4]));
    p = @fma(p, x2, @fma(c[3], x, c[2]));
    p = @fma(p, x2, @fma(c[1], x, c[0]));
    return p;
}

//: log_polynomial double cpu
// 2 atanh(s) = 2 s + s^3 P(s^2), to a relative error of 2^-59.5.
INLINE $T @log_polynomial($T x) {
    const $S c[] = {0.6666666666666734, 0.39999999999416636, 0.28571428742029287, 0.222221986049807,
                    0.18183562852441956, 0.1531408489071704, 0.14795632016603769};
    const $T x2 = x * x;
    $T p = c[6];
    p = @fma(p, x2, @fma(c[5], x, c[4]));
    p = @fma(p, x2, @fma(c[3], x, c[2]));
    p = @fma(p, x2, @fma(c[1], x, c[0]));
    return p;
}

//: pow_polynomial double cpu
// 2 atanh(s) = 2 s + 2/3 s^3 + s^5 P(s^2), to a relative error of 2^-66.3.
INLINE $T @pow_polynomial($T x) {
    const $S c[] = {0.40000000000002256, 0.28571428570099666, 0.22222222519897222, 0.18181784370073067,
                    0.15386757167063517, 0.13256822149237257, 0.13196283060530697};
    const $T x2 = x * x;
    $T p = c[6];
    p = @fma(p, x2, @fma(c[5], x, c[4]));
    p = @fma(p, x2, @fma(c[3], x, c[2]));
    p = @fma(p, x2, @fma(c[1], x, c[0]));
    return p;
}

//: sin_polynomial double cpu
// sin(r) = r + r^3 P(r^2), to a relative error of 2^-57.9.
INLINE $T @sin_polynomial($T x) {
    const $S c[] = {-0.1666666666666663, 0.008333333333321842, -0.00019841269829361214, 2.75573135399263e-06,
                    -2.5050734693535637e-08, 1.5895456253650096e-10};
    const $T x2 = x * x;
    $T p = @fma(c[5], x, c[4]);
    p = @fma(p, x2, @fma(c[3], x, c[2]));
    p = @fma(p, x2, @fma(c[1], x, c[0]));
    return p;
}

//: cos_polynomial double cpu
// cos(r) = 1 + r^2 P(r^2), to a relative error of 2^-63.8.
INLINE $T @cos_polynomial($T x) {
    const $S c[] = {-0.5, 0.04166666666666659, -0.0013888888888872186, 2.4801587288295366e-05, -2.755731401510605e-07,
                    2.0875678081159886e-09, -1.1357336458388289e-11};
    const $T x2 = x * x;
    $T p = c[6];
    p = @fma(p, x2, @fma(c[5], x, c[4]));
    p = @fma(p, x2, @fma(c[3], x, c[2]));
    p = @fma(p, x2, @fma(c[1], x, c[0]));
    return p;
}

//: atan_polynomial double cpu
// atan(t) = t + t^3 P(t^2), to a relative error of 2^-59.4.
INLINE $T @atan_polynomial($T x) {
    const $S c[] = {-0.333333333333332, 0.1999999999995368, -0.14285714280200837, 0.11111110783578868,
                    -0.09090897760478697, 0.0769206026972245, -0.06663104835598725, 0.05847896532466814,
                    -0.05039344695961296, 0.0380657724765087, -0.017908752304432753};
    const $T x2 = x * x;
    const $T x4 = x2 * x2;
    $T p = @fma(c[10], x2, @fma(c[9], x, c[8]));
    p = @fma(p, x4, @fma(@fma(c[7], x, c[6]), x2, @fma(c[5], x, c[4])));
    p = @fma(p, x4, @fma(@fma(c[3], x, c[2]), x2, @fma(c[1], x, c[0])));
    return p;
}

//: asin_polynomial double cpu
// asin(s) = s + s^3 P(s^2), to a relative error of 2^-55.9.
INLINE $T @asin_polynomial($T x) {
    const $S c[] = {0.16666666666665408, 0.07500000000337158, 0.04464285682819861, 0.030381959142691154,
                    0.022371757905628106, 0.017359707043164023, 0.01388521214442396, 0.012169369274353125,
                    0.006527276480237231, 0.019530219074970833, -0.016227377616797607, 0.03191444844028109};
    const $T x2 = x * x;
    const $T x4 = x2 * x2;
    $T p = @fma(@fma(c[11], x, c[10]), x2, @fma(c[9], x, c[8]));
    p = @fma(p, x4, @fma(@fma(c[7], x, c[6]), x2, @fma(c[5], x, c[4])));
    p = @fma(p, x4, @fma(@fma(c[3], x, c[2]), x2, @fma(c[1], x, c[0])));
    return p;
}

//: erf_polynomial double cpu
// -log(erfc(a)) = a + a P(a), to a relative error of 2^-53.6.
INLINE $T @erf_polynomial($T x) {
    const $S c[] = {0.1283791670955125, 0.6366197723676105, 0.10277260330009913, -0.01912844696370722,
                    -0.00020919522430461142, 0.0016962104944093334, -0.000590146669557918, 2.595479302210555e-05,
                    6.429089256627365e-05, -2.9324958508223725e-05, 2.7976240154578447e-06, 3.562982401320934e-06,
                    -2.428500459200891e-06, 8.529331469703863e-07, -1.7371992188745093e-07, 8.229935264309798e-09,
                    7.824387490599568e-09, -3.1627426746388333e-09, 6.827622656795675e-10, -9.569303145451621e-11,
                    8.73935121880288e-12, -4.764604809246587e-13, 1.1823999231750167e-14};
    const $T x2 = x * x;
    const $T x4 = x2 * x2;
    $T p = @fma(c[22], x2, @fma(c[21], x, c[20]));
    p = @fma(p, x4, @fma(@fma(c[19], x, c[18]), x2, @fma(c[17], x, c[16])));
    p = @fma(p, x4, @fma(@fma(c[15], x, c[14]), x2, @fma(c[13], x, c[12])));
    p = @fma(p, x4, @fma(@fma(c[11], x, c[10]), x2, @fma(c[9], x, c[8])));
    p = @fma(p, x4, @fma(@fma(c[7], x, c[6]), x2, @fma(c[5], x, c[4])));
    p = @fma(p, x4, @fma(@fma(c[3], x, c[2]), x2, @fma(c[1], x, c[0])));
    return p;
}

//: erfc_polynomial double cpu
// (1 + 2 a) exp(a^2) erfc(a) = 1 + u P(u - 1/2), u = a / (a + 4), to a relative error of 2^-56.1.
INLINE $T @erfc_polynomial($T x) {
    const $S c[] = {0.465990237251105, -1.4904649418644609, 3.1039671005498866, -5.11838133302415, 7.003512552885821,
                    -8.008123665961316, 7.525960507970607, -5.537037032658016, 2.78083423031441, -0.40893141053832976,
                    -0.7340570586483788, 0.6519631887202775, -0.07002789926236754, -0.2597611262938416,
                    0.15169977781282032, 0.07128963674283698, -0.10304343115136283, -0.012642635691843623,
                    0.0581142987129371, 0.0041038925819866755, -0.02460225265829397, -0.007310860134524921};
    const $T x2 = x * x;
    const $T x4 = x2 * x2;
    $T p = @fma(c[21], x, c[20]);
    p = @fma(p, x4, @fma(@fma(c[19], x, c[18]), x2, @fma(c[17], x, c[16])));
    p = @fma(p, x4, @fma(@fma(c[15], x, c[14]), x2, @fma(c[13], x, c[12])));
    p = @fma(p, x4, @fma(@fma(c[11], x, c[10]), x2, @fma(c[9], x, c[8])));
    p = @fma(p, x4, @fma(@fma(c[7], x, c[6]), x2, @fma(c[5], x, c[4])));
    p = @fma(p, x4, @fma(@fma(c[3], x, c[2]), x2, @fma(c[1], x, c[0])));
    return p;
}

//: cbrt_polynomial double cpu
// cbrt(m) = P(m), to a relative error of 2^-16.7.
INLINE $T @cbrt_polynomial($T x) {
    const $S c[] = {0.45166748546779195, 0.9048164931154365, -0.5356278556176038, 0.21693597712126514,
                    -0.03778785380512435};
    $T p = c[4];
    p = @fma(p, x, c[3]);
    p = @fma(p, x, c[2]);
    p = @fma(p, x, c[1]);
    p = @fma(p, x, c[0]);
    return p;
}
