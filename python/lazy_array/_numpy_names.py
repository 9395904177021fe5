"""What is taken from NumPy as it is: types, constants, and functions that touch no elements."""

from numpy import (  # noqa: I001
    bool, bool_, int8, int16, int32, int64, uint8, uint16, uint32, uint64, float16, float32, float64, complex64,
    complex128, int_, intp, uint, uintp, half, single, double, generic, number, integer, signedinteger, unsignedinteger,
    inexact, floating, complexfloating, dtype, e, euler_gamma, inf, nan, newaxis, pi, get_printoptions,
    set_printoptions, printoptions, issubdtype, promote_types, ndindex, s_,
)  # fmt: skip

__all__ = [
    "bool", "bool_", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64", "float16", "float32",
    "float64", "complex64", "complex128", "int_", "intp", "uint", "uintp", "half", "single", "double", "generic",
    "number", "integer", "signedinteger", "unsignedinteger", "inexact", "floating", "complexfloating", "dtype", "e",
    "euler_gamma", "inf", "nan", "newaxis", "pi", "get_printoptions", "set_printoptions", "printoptions", "issubdtype",
    "promote_types", "ndindex", "s_",
]  # fmt: skip
