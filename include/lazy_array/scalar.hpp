#pragma once

#include <complex>
#include <cstdint>

#include <lazy_array/dtype.hpp>

namespace lazy {
namespace detail {

/// Names a number that a compiled function gets anew at each call. 0 stands for none.
using symbol = std::uint32_t;
/// Makes the function that this thread is tracing depend on the symbol's value, so that another value traces it again.
void pin(symbol name) noexcept;
struct symbol_access;

namespace call_numbers {
template <class T>
class number;
}  // namespace call_numbers

}  // namespace detail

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
    std::int64_t integer() const noexcept { return pinned().integer_; }
    double real() const noexcept { return pinned().value_.real(); }
    double imag() const noexcept { return pinned().value_.imag(); }

private:
    friend struct detail::symbol_access;

    const scalar& pinned() const noexcept {
        if (symbol_ != 0) detail::pin(symbol_);
        return *this;
    }

    type_id id_ = type_id::float64;
    detail::symbol symbol_ = 0;
    std::int64_t integer_ = 0;
    std::complex<double> value_;
};

}  // namespace lazy
