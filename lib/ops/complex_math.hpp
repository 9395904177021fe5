#pragma once

#include "lib/ops/real_value.hpp"

// Complex functions as expressions over their real parts, with the branch cuts and special values of C99's Annex G.
namespace lazy::detail::reals {

struct complex_value {
    real_value real;
    real_value imag;
};

complex_value where(const real_value& condition, const complex_value& z, const complex_value& w);
complex_value multiply(const complex_value& z, const complex_value& w);
complex_value divide(const complex_value& z, const complex_value& w);
complex_value pow(const complex_value& z, const complex_value& w);
complex_value sign(const complex_value& z);
complex_value sqrt(const complex_value& z);
complex_value exp(const complex_value& z);
complex_value exp2(const complex_value& z);
complex_value expm1(const complex_value& z);
complex_value log(const complex_value& z);
complex_value log1p(const complex_value& z);
complex_value sinh(const complex_value& z);
complex_value cosh(const complex_value& z);
complex_value tanh(const complex_value& z);
complex_value asin(const complex_value& z);
complex_value acos(const complex_value& z);
complex_value atanh(const complex_value& z);

}  // namespace lazy::detail::reals
