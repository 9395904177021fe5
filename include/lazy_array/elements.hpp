#pragma once

#include <bit>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace lazy {

/// An IEEE half-precision number. It is a storage type: arithmetic is done in `float` and rounded back.
class float16 {
public:
    float16() = default;
    /// Rounds to the nearest half-precision number, ties to even.
    float16(double value) noexcept : bits_(std::bit_cast<std::uint16_t>(static_cast<native>(value))) {}
    operator float() const noexcept { return static_cast<float>(std::bit_cast<native>(bits_)); }

private:
    // On Arm, C++ has `_Float16` only from GCC 13.
#ifdef __aarch64__
    using native = __fp16;
#else
    using native = _Float16;
#endif

    std::uint16_t bits_;
};

/// An OpenCL vector element, with OpenCL's size and alignment: three components take the room of four.
template <class T, int N>
struct alignas(sizeof(T) * N) vec {
    static_assert(N == 8 || N == 16, "a vector has 2, 3, 4, 8 or 16 components");
    T s[N];
    constexpr T& operator[](std::size_t i) { return s[i]; }
    constexpr const T& operator[](std::size_t i) const { return s[i]; }
    friend constexpr bool operator==(const vec&, const vec&) = default;
};

template <class T>
struct alignas(sizeof(T) * 2) vec<T, 2> {
    T x, y;
    constexpr T& operator[](std::size_t i) { return i == 0 ? x : y; }
    constexpr const T& operator[](std::size_t i) const { return i == 0 ? x : y; }
    friend constexpr bool operator==(const vec&, const vec&) = default;
};

template <class T>
struct alignas(sizeof(T) * 4) vec<T, 3> {
    T x, y, z;
    constexpr T& operator[](std::size_t i) { return i == 0 ? x : i == 1 ? y : z; }
    constexpr const T& operator[](std::size_t i) const { return i == 0 ? x : i == 1 ? y : z; }
    friend constexpr bool operator==(const vec&, const vec&) = default;
};

template <class T>
struct alignas(sizeof(T) * 4) vec<T, 4> {
    T x, y, z, w;
    constexpr T& operator[](std::size_t i) { return i == 0 ? x : i == 1 ? y : i == 2 ? z : w; }
    constexpr const T& operator[](std::size_t i) const { return i == 0 ? x : i == 1 ? y : i == 2 ? z : w; }
    friend constexpr bool operator==(const vec&, const vec&) = default;
};

#define LAZY_ARRAY_VECTOR_NAMES(name, type) \
    using name##2 = vec<type, 2>;           \
    using name##3 = vec<type, 3>;           \
    using name##4 = vec<type, 4>;           \
    using name##8 = vec<type, 8>;

/// OpenCL's names for vectors of up to 8 components. The `int` ones stop at 4 and those of 16 are spelled
/// `vec<T, 16>`, because `int8` and `float16` mean scalars to a NumPy user.
LAZY_ARRAY_VECTOR_NAMES(char, std::int8_t)
LAZY_ARRAY_VECTOR_NAMES(uchar, std::uint8_t)
LAZY_ARRAY_VECTOR_NAMES(short, std::int16_t)
LAZY_ARRAY_VECTOR_NAMES(ushort, std::uint16_t)
LAZY_ARRAY_VECTOR_NAMES(long, std::int64_t)
LAZY_ARRAY_VECTOR_NAMES(ulong, std::uint64_t)
LAZY_ARRAY_VECTOR_NAMES(float, float)
LAZY_ARRAY_VECTOR_NAMES(double, double)
using int2 = vec<std::int32_t, 2>;
using int3 = vec<std::int32_t, 3>;
using int4 = vec<std::int32_t, 4>;
using uint2 = vec<std::uint32_t, 2>;
using uint3 = vec<std::uint32_t, 3>;
using uint4 = vec<std::uint32_t, 4>;

#undef LAZY_ARRAY_VECTOR_NAMES

namespace detail {

// Types that public classes mention live here, where argument-dependent lookup finds no internal function.
namespace sealed {
/// The element type of `any_array`: known only at run time.
struct dynamic {};
}  // namespace sealed
using sealed::dynamic;

/// `type` is a vector's component and `count` their number; for any other type, the type itself and 0.
template <class T>
struct vector_traits {
    using type = T;
    static constexpr int count = 0;
};
template <class T, int N>
struct vector_traits<vec<T, N>> {
    using type = T;
    static constexpr int count = N;
};

template <class T>
concept complex_number = std::is_same_v<T, std::complex<float>> || std::is_same_v<T, std::complex<double>>;

/// A single number of any kind.
template <class T>
concept number = std::is_arithmetic_v<T> || std::is_same_v<T, float16> || complex_number<T>;

template <class T>
concept vector_element = (vector_traits<T>::count > 0);

/// A struct registered with `LAZY_ARRAY_STRUCT`.
template <class T>
concept record_element = requires(const T* pointer) {
    lazy_array_fields(pointer);
};

template <class T>
concept element = number<T> || vector_element<T> || record_element<T>;

}  // namespace detail
}  // namespace lazy
