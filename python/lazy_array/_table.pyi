# Written by tools/write_reference.py from the rows of lib/registry. Edit those, and run it again.
# mypy: disable-error-code="overload-overlap"

from ._ufuncs import ufunc

__all__ = [
    'abs', 'absolute', 'acos', 'acosh', 'add', 'arccos', 'arccosh', 'arcsin', 'arcsinh', 'arctan', 'arctan2', 'arctanh',
    'asin', 'asinh', 'atan', 'atan2', 'atanh', 'bitwise_and', 'bitwise_count', 'bitwise_invert', 'bitwise_left_shift',
    'bitwise_not', 'bitwise_or', 'bitwise_right_shift', 'bitwise_xor', 'cbrt', 'ceil', 'copysign', 'cos', 'cosh',
    'deg2rad', 'degrees', 'divide', 'divmod', 'equal', 'erf', 'erfc', 'exp', 'exp2', 'expm1', 'fabs', 'float_power',
    'floor', 'floor_divide', 'fma', 'fmax', 'fmin', 'fmod', 'frexp', 'gcd', 'greater', 'greater_equal', 'heaviside',
    'hypot', 'invert', 'isfinite', 'isinf', 'isnan', 'lcm', 'ldexp', 'left_shift', 'less', 'less_equal', 'log', 'log10',
    'log1p', 'log2', 'logaddexp', 'logaddexp2', 'logical_and', 'logical_not', 'logical_or', 'logical_xor', 'maximum',
    'minimum', 'mod', 'modf', 'multiply', 'negative', 'nextafter', 'not_equal', 'positive', 'pow', 'power', 'rad2deg',
    'radians', 'reciprocal', 'remainder', 'right_shift', 'rint', 'rsqrt', 'sign', 'signbit', 'sin', 'sinh', 'spacing',
    'sqrt', 'square', 'subtract', 'tan', 'tanh', 'true_divide', 'trunc',
]

add: ufunc
subtract: ufunc
multiply: ufunc
divide: ufunc
true_divide: ufunc
floor_divide: ufunc
remainder: ufunc
mod: ufunc
fmod: ufunc
pow: ufunc
power: ufunc
negative: ufunc
positive: ufunc
abs: ufunc
absolute: ufunc
sign: ufunc
square: ufunc
reciprocal: ufunc
minimum: ufunc
maximum: ufunc
fmin: ufunc
fmax: ufunc
floor: ufunc
ceil: ufunc
trunc: ufunc
sqrt: ufunc
rsqrt: ufunc
cbrt: ufunc
exp: ufunc
exp2: ufunc
expm1: ufunc
log: ufunc
log2: ufunc
log10: ufunc
log1p: ufunc
logaddexp: ufunc
sin: ufunc
cos: ufunc
tan: ufunc
asin: ufunc
arcsin: ufunc
acos: ufunc
arccos: ufunc
atan: ufunc
arctan: ufunc
atan2: ufunc
arctan2: ufunc
sinh: ufunc
cosh: ufunc
tanh: ufunc
asinh: ufunc
arcsinh: ufunc
acosh: ufunc
arccosh: ufunc
atanh: ufunc
arctanh: ufunc
erf: ufunc
erfc: ufunc
hypot: ufunc
copysign: ufunc
nextafter: ufunc
fma: ufunc
isnan: ufunc
isinf: ufunc
isfinite: ufunc
signbit: ufunc
equal: ufunc
not_equal: ufunc
less: ufunc
less_equal: ufunc
greater: ufunc
greater_equal: ufunc
logical_and: ufunc
logical_or: ufunc
logical_xor: ufunc
logical_not: ufunc
bitwise_and: ufunc
bitwise_or: ufunc
bitwise_xor: ufunc
invert: ufunc
bitwise_invert: ufunc
bitwise_not: ufunc
left_shift: ufunc
bitwise_left_shift: ufunc
right_shift: ufunc
bitwise_right_shift: ufunc
rint: ufunc
fabs: ufunc
divmod: ufunc
modf: ufunc
heaviside: ufunc
float_power: ufunc
logaddexp2: ufunc
gcd: ufunc
lcm: ufunc
deg2rad: ufunc
radians: ufunc
rad2deg: ufunc
degrees: ufunc
frexp: ufunc
ldexp: ufunc
spacing: ufunc
bitwise_count: ufunc
