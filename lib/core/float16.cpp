#include <algorithm>
#include <cmath>
#include <limits>

#include <lazy_array/elements.hpp>

namespace lazy {

float16::float16(double value) noexcept : bits_(std::signbit(value) ? 0x8000 : 0) {
    const double magnitude = std::fabs(value);
    if (std::isnan(value)) {
        bits_ |= 0x7e00;
    } else if (magnitude >= 65520) {
        bits_ |= 0x7c00;
    } else if (magnitude > 0) {
        // The significand's leading 1, or a carry out of it, adds to the exponent field.
        const int exponent = std::max(std::ilogb(magnitude), -14);
        bits_ |= ((exponent + 14) << 10) + static_cast<int>(std::nearbyint(std::ldexp(magnitude, 10 - exponent)));
    }
}

float16::operator float() const noexcept {
    const int exponent = (bits_ >> 10) & 31;
    const int fraction = bits_ & 1023;
    float magnitude = std::ldexp(static_cast<float>(fraction + (exponent > 0 ? 1024 : 0)), std::max(exponent, 1) - 25);
    if (exponent == 31) {
        magnitude = fraction == 0 ? std::numeric_limits<float>::infinity() : std::numeric_limits<float>::quiet_NaN();
    }
    return (bits_ & 0x8000) != 0 ? -magnitude : magnitude;
}

}  // namespace lazy
