// Written by tools/fit_polynomials.py; edit that instead.

//: fraction_bits float cpu
#define @fraction_bits (23)
//: fraction_mask float cpu
#define @fraction_mask (0x7fffffu)
//: sign_mask float cpu
#define @sign_mask (0x80000000u)
//: exponent_bias float cpu
#define @exponent_bias (127)
//: smallest_normal float cpu
#define @smallest_normal (0x1p-126f)
//: rounder float cpu
#define @rounder (12582912.0f)
//: half_range float cpu
#define @half_range (0x1p64f)
//: inverse_half_range float cpu
#define @inverse_half_range (0x1p-64f)
//: huge float cpu
#define @huge (0x1p96f)
//: inverse_huge float cpu
#define @inverse_huge (0x1p-96f)
//: exp2_limit float cpu
#define @exp2_limit (152.000000f)
//: exp_limit float cpu
#define @exp_limit (105.358368f)
//: expm1_limit float cpu
#define @expm1_limit (88.8961258f)
//: erf_limit float cpu
#define @erf_limit (4.00000000f)
//: erfc_limit float cpu
#define @erfc_limit (10.5000000f)
//: angle_limit float cpu
#define @angle_limit (0x1p18f)
//: ln2 float cpu
#define @ln2 (0.693147182f)
//: log2_e float cpu
#define @log2_e (1.44269502f)
//: log10_e float cpu
#define @log10_e (0.434294492f)
//: sqrt_half float cpu
#define @sqrt_half (0.707106769f)
//: two_over_pi float cpu
#define @two_over_pi (0.636619747f)
//: short_ln2 float cpu
#define @short_ln2 (0.693145752f)
//: short_ln2_low float cpu
#define @short_ln2_low (1.42860677e-06f)
//: short_log10_2 float cpu
#define @short_log10_2 (0.301025391f)
//: short_log10_2_low float cpu
#define @short_log10_2_low (4.60503907e-06f)
//: two_thirds float cpu
#define @two_thirds (0.666666687f)
//: two_thirds_low float cpu
#define @two_thirds_low (-1.98682155e-08f)
//: half_pi float cpu
#define @half_pi (1.57079637f)
//: half_pi_low float cpu
#define @half_pi_low (-4.37113883e-08f)
//: half_pi_lowest float cpu
#define @half_pi_lowest (-1.71512451e-15f)

//: two_over_pi_words float cpu
// The bits of 2 / pi; the binary point follows the first 64.
constant uint @two_over_pi_words[] = {
    0x0u, 0x0u, 0xa2f9836eu, 0x4e441529u, 0xfc2757d1u, 0xf534ddc0u, 0xdb629599u, 0x3c439041u, 0xfe5163abu,
};

//: fraction_bits double cpu
#define @fraction_bits (52)
//: fraction_mask double cpu
#define @fraction_mask (0xffffffffffffful)
//: sign_mask double cpu
#define @sign_mask (0x8000000000000000ul)
//: exponent_bias double cpu
#define @exponent_bias (1023)
//: smallest_normal double cpu
#define @smallest_normal (0x1p-1022)
//: rounder double cpu
#define @rounder (6755399441055744.0)
//: half_range double cpu
#define @half_range (0x1p512)
//: inverse_half_range double cpu
#define @inverse_half_range (0x1p-512)
//: huge double cpu
#define @huge (0x1p768)
//: inverse_huge double cpu
#define @inverse_huge (0x1p-768)
//: exp2_limit double cpu
#define @exp2_limit (1077.0)
//: exp_limit double cpu
#define @exp_limit (746.5195134630611)
//: expm1_limit double cpu
#define @expm1_limit (709.955999688524)
//: erf_limit double cpu
#define @erf_limit (6.0)
//: erfc_limit double cpu
#define @erfc_limit (28.0)
//: angle_limit double cpu
#define @angle_limit (0x1p44)
//: ln2 double cpu
#define @ln2 (0.6931471805599453)
//: log2_e double cpu
#define @log2_e (1.4426950408889634)
//: log10_e double cpu
#define @log10_e (0.4342944819032518)
//: sqrt_half double cpu
#define @sqrt_half (0.7071067811865476)
//: two_over_pi double cpu
#define @two_over_pi (0.6366197723675814)
//: short_ln2 double cpu
#define @short_ln2 (0.6931471805598903)
//: short_ln2_low double cpu
#define @short_ln2_low (5.497923018708371e-14)
//: short_log10_2 double cpu
#define @short_log10_2 (0.30102999566395283)
//: short_log10_2_low double cpu
#define @short_log10_2_low (2.8363394551044964e-14)
//: two_thirds double cpu
#define @two_thirds (0.6666666666666666)
//: two_thirds_low double cpu
#define @two_thirds_low (3.700743415417188e-17)
//: half_pi double cpu
#define @half_pi (1.5707963267948966)
//: half_pi_low double cpu
#define @half_pi_low (6.123233995736766e-17)
//: half_pi_lowest double cpu
#define @half_pi_lowest (-1.4973849048591698e-33)

//: two_over_pi_words double cpu
// The bits of 2 / pi; the binary point follows the first 64.
constant ulong @two_over_pi_words[] = {
    0x0ul, 0xa2f9836e4e441529ul, 0xfc2757d1f534ddc0ul, 0xdb6295993c439041ul, 0xfe5163abdebbc561ul,
    0xb7246e3a424dd2e0ul, 0x6492eea09d1921cul, 0xfe1deb1cb129a73eul, 0xe88235f52ebb4484ul, 0xe99c7026b45f7e41ul,
    0x3991d639835339f4ul, 0x9c845f8bbdf9283bul, 0x1ff897ffde05980ful, 0xef2f118b5a0a6d1ful, 0x6d367ecf27cb09b7ul,
    0x4f463f669e5fea2dul, 0x7527bac7ebe5f17bul, 0x3d0739f78a5292eaul, 0x6bfb5fb11f8d5d08ul, 0x56033046fc7b6babul,
};
