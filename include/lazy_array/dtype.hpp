#pragma once

#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <lazy_array/elements.hpp>

namespace lazy {

/// The kinds of element. Each but `vector` and `record` is a whole `dtype`. `record` is whatever is no number: a
/// struct, a date, a duration, or a field with a shape. So a function on numbers refuses all of these alike.
enum class type_id : std::uint8_t {
    bool_,
    int8,
    int16,
    int32,
    int64,
    uint8,
    uint16,
    uint32,
    uint64,
    float16,
    float32,
    float64,
    complex64,
    complex128,
    vector,
    record,
};

struct field_info;

namespace detail {

struct compound_type;

constexpr bool is_signed(type_id id) { return id >= type_id::int8 && id <= type_id::int64; }
constexpr bool is_unsigned(type_id id) { return id >= type_id::uint8 && id <= type_id::uint64; }
constexpr bool is_integer(type_id id) { return is_signed(id) || is_unsigned(id); }
constexpr bool is_floating(type_id id) { return id >= type_id::float16 && id <= type_id::float64; }
constexpr bool is_complex(type_id id) { return id == type_id::complex64 || id == type_id::complex128; }
/// Complex numbers, vectors and structs: the types that are made of several real numbers.
constexpr bool is_compound(type_id id) { return id >= type_id::complex64; }

constexpr std::size_t size_of(type_id id) {
    constexpr std::uint8_t sizes[] = {1, 1, 2, 4, 8, 1, 2, 4, 8, 2, 4, 8, 8, 16, 0, 0};
    return sizes[static_cast<std::size_t>(id)];
}

constexpr type_id integer_type(bool with_sign, std::size_t size) {
    const int steps = size == 1 ? 0 : size == 2 ? 1 : size == 4 ? 2 : 3;
    return static_cast<type_id>(static_cast<int>(with_sign ? type_id::int8 : type_id::uint8) + steps);
}

template <element T>
constexpr type_id id_of() {
    if constexpr (std::is_same_v<T, bool>) {
        return type_id::bool_;
    } else if constexpr (std::is_integral_v<T>) {
        return integer_type(std::is_signed_v<T>, sizeof(T));
    } else if constexpr (complex_number<T>) {
        return sizeof(T) == 8 ? type_id::complex64 : type_id::complex128;
    } else if constexpr (number<T>) {
        return sizeof(T) == 2 ? type_id::float16 : sizeof(T) == 4 ? type_id::float32 : type_id::float64;
    } else {
        return vector_element<T> ? type_id::vector : type_id::record;
    }
}

}  // namespace detail

/// An element type as a run-time value.
class dtype {
public:
    /// A number type. For `vector` and `record`, use the functions of those names.
    constexpr dtype(type_id id = type_id::float64) : id_(id) {
        if (id >= type_id::vector) throw_incomplete();
    }

    /// The dtype of a C++ type.
    template <detail::element T>
    static dtype of();
    /// The type with this NumPy name, such as "float32" or "datetime64[D]". Throws `type_error` for any other text.
    static dtype from_name(std::string_view name);
    /// The OpenCL vector of 2, 3, 4, 8 or 16 real components.
    static dtype vector(dtype component, int count);
    /// A struct. Its fields have distinct names, do not overlap, and are aligned to their real components.
    static dtype record(std::vector<field_info> fields, std::size_t itemsize);

    constexpr type_id id() const noexcept { return id_; }
    /// NumPy's name, such as "int16". A vector reads "float32x4", a struct "{mass: float32, ...}".
    std::string name() const;
    /// The bytes of one element, with padding.
    std::size_t itemsize() const noexcept { return compound_ ? compound_size() : detail::size_of(id_); }
    /// A struct's fields, a vector's components ("x", "y", ... or "s0", "s1", ...), or "real" and "imag".
    std::span<const field_info> fields() const;
    /// Whether this is NumPy's `datetime64`, in any unit.
    bool is_date() const noexcept;
    /// Whether this is NumPy's `timedelta64`, in any unit.
    bool is_duration() const noexcept;

    friend constexpr bool operator==(const dtype&, const dtype&) = default;

private:
    friend struct detail::compound_type;
    [[noreturn]] static void throw_incomplete();
    std::size_t compound_size() const noexcept;

    type_id id_;
    const detail::compound_type* compound_ = nullptr;
};

/// One named part of an element.
struct field_info {
    std::string name;
    dtype type;
    std::size_t offset;

    friend bool operator==(const field_info&, const field_info&) = default;
};

template <detail::element T>
dtype dtype::of() {
    static_assert(!std::is_same_v<T, long double>, "OpenCL has no long double");
    if constexpr (detail::vector_element<T>) {
        using traits = detail::vector_traits<T>;
        static const dtype type = vector(of<typename traits::type>(), traits::count);
        return type;
    } else if constexpr (detail::record_element<T>) {
        static const dtype type = record(lazy_array_fields(static_cast<const T*>(nullptr)), sizeof(T));
        return type;
    } else {
        return detail::id_of<T>();
    }
}

/// The type that NumPy 2 computes in when arrays of these two types meet.
dtype promote_types(dtype a, dtype b);

std::ostream& operator<<(std::ostream& stream, dtype type);

}  // namespace lazy
