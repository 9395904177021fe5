#pragma once

#include <complex>
#include <cstdint>

#include <lazy_array/dtype.hpp>

namespace lazy {

/// A host number of any kind. Like a Python number it is weak: beside an array it takes the array's precision.
class scalar {
public:
    template <detail::number T>
    scalar(T value) {
        if constexpr (std::is_integral_v<T>) {
            id_ = std::is_same_v<T, bool> ? type_id::bool_ : type_id::int64;
            integer_ = static_cast<std::int64_t>(value);
            if (value > 0 && integer_ < 0) id_ = type_id::uint64;
            value_ = static_cast<double>(value);
        } else if constexpr (detail::complex_number<T>) {
            id_ = type_id::complex128;
            value_ = value;
        } else {
            value_ = static_cast<double>(value);
        }
    }

    /// `bool_`, `int64`, `float64` or `complex128`; `uint64` for an integer from 2^63 up.
    type_id id() const noexcept { return id_; }
    /// The value of a bool or an integer. A `uint64` wraps.
    std::int64_t integer() const noexcept { return integer_; }
    double real() const noexcept { return value_.real(); }
    double imag() const noexcept { return value_.imag(); }

private:
    type_id id_ = type_id::float64;
    std::int64_t integer_ = 0;
    std::complex<double> value_;
};

}  // namespace lazy
