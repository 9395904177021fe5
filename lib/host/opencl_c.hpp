#pragma once

// What the prelude needs to compile as C++ with one lane. Only the generated loops include it. They are compiled once
// for each instruction set, so nothing here may be shared between files, as the standard library's functions would be.
#include "lib/host/loop_table.hpp"

#define INLINE inline __attribute__((always_inline))
#define INFINITY __builtin_inff()
#define NAN __builtin_nanf("")
#define global
#define constant const

namespace {

using uchar = unsigned char;
using ushort = unsigned short;
using uint = unsigned int;
using ulong = unsigned long;
#ifdef __aarch64__
using half = __fp16;
#else
using half = _Float16;
#endif
static_assert(sizeof(long) == 8 && char(-1) < 0);

#define LAZY_ARRAY_CONVERSIONS(type)                                            \
    INLINE type as_##type(auto bits) { return __builtin_bit_cast(type, bits); } \
    INLINE type convert_##type(auto number) { return static_cast<type>(number); }
LAZY_ARRAY_CONVERSIONS(char)
LAZY_ARRAY_CONVERSIONS(uchar)
LAZY_ARRAY_CONVERSIONS(short)
LAZY_ARRAY_CONVERSIONS(ushort)
LAZY_ARRAY_CONVERSIONS(int)
LAZY_ARRAY_CONVERSIONS(uint)
LAZY_ARRAY_CONVERSIONS(long)
LAZY_ARRAY_CONVERSIONS(ulong)
LAZY_ARRAY_CONVERSIONS(float)
LAZY_ARRAY_CONVERSIONS(double)

#define LAZY_ARRAY_BUILT_IN(name)                \
    template <class... More>                     \
    INLINE float name(float x, More... more) {   \
        return __builtin_##name##f(x, more...);  \
    }                                            \
    template <class... More>                     \
    INLINE double name(double x, More... more) { \
        return __builtin_##name(x, more...);     \
    }
LAZY_ARRAY_BUILT_IN(ceil)
LAZY_ARRAY_BUILT_IN(copysign)
LAZY_ARRAY_BUILT_IN(fabs)
LAZY_ARRAY_BUILT_IN(floor)
LAZY_ARRAY_BUILT_IN(fma)
LAZY_ARRAY_BUILT_IN(rint)
LAZY_ARRAY_BUILT_IN(sqrt)
LAZY_ARRAY_BUILT_IN(trunc)

INLINE long convert_long_sat(double x) { return x >= 0x1p63 ? __LONG_MAX__ : static_cast<long>(x); }
INLINE ulong mul_hi(ulong a, ulong b) { return static_cast<ulong>(__uint128_t{a} * b >> 64); }
INLINE ulong upsample(uint high, uint low) { return ulong{high} << 32 | low; }
INLINE float vload_half(int /*position*/, const half* bits) { return *bits; }
INLINE void vstore_half(float x, int /*position*/, half* bits) { *bits = static_cast<half>(x); }

/// The prelude's functions are members of a class derived from this. A branch would keep a loop from being vectorised,
/// so a first pass takes no rare one, and notes whether it should have. A second pass then takes them all, which the
/// prelude allows, since it selects their results lane by lane.
template <bool TakesBranches>
struct rare_branches {
    INLINE bool rarely(int condition) {
        were_needed |= condition;
        return TakesBranches;
    }

    int were_needed = 0;
};

}  // namespace
