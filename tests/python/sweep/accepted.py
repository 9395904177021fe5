"""The differences from NumPy that are meant."""

import fnmatch
import re

import numpy as np


def _saturates(found):
    """Whether a float in the call lies outside an integer type that the call may convert it to."""
    call = found.call
    types = [getattr(found.theirs, "dtype", None), call.given.get("dtype")]
    for limits in (np.iinfo(each) for each in types if each is not None and np.dtype(each).kind in "iu"):
        for values in (each.values.real.astype(float) for each in call.operands if each.values.dtype.kind in "fc"):
            if not np.all((values > limits.min - 1) & (values < limits.max)):
                return True
    return False


def _says(pattern):
    return lambda found: re.search(pattern, str(found.ours))


def _is_complex(found):
    dtypes = [*(each.dtype for each in found.call.operands), str(found.call.given.get("dtype"))]
    return isinstance(found.ours, TypeError) and any("complex" in each for each in dtypes)


def _is_slip(found):
    """Whether NumPy's exception comes from its own code's stumbling, and not from a check."""
    stumbles = "(tuple|list) index out of range|not enough values to unpack|required positional argument"
    stumbles += "|has no len|Error setting single item"
    return isinstance(found.theirs, (ZeroDivisionError, AttributeError)) or re.search(stumbles, str(found.theirs))


def _they_say(pattern):
    return lambda found: re.search(pattern, str(found.theirs))


def _gives(name, test):
    return lambda found: name in found.call.given and test(found.call.given[name])


def _is_of_host_scalar(found):
    return found.theirs and any(repr(each).endswith("[()]") for each in found.call.operands)


def _moves_nothing(found):
    key = found.call.given.get("key")
    return _has_empty_operand(found) or (isinstance(key, slice) and not range(found.call.operands[0].size)[key])


def _has_empty_operand(found):
    return any(each.size == 0 for each in found.call.operands)


def _has_two_faults(found):
    """Whether one module refuses a type and the other something else, in a call that is at an edge anyway."""
    is_at_edge = any(each.size == 0 or each.ndim == 0 for each in found.call.operands)
    return (
        isinstance(found.ours, TypeError) != isinstance(found.theirs, TypeError)
        and is_at_edge
        and not _overflows(found)
    )


def _is_copy(found):
    return found.ours == (True, [])


def _overflows(found):
    return isinstance(found.theirs, OverflowError) and "does not fit" in str(found.ours)


def _casts_python_number(found):
    return "casting" in found.call.given and any(
        not re.search(r"np\.|numpy\.|\[", repr(x)) for x in found.call.operands
    )


def _is_cast_nan(found):
    """Whether the integers differ only where ours are 0 and NumPy's are what a processor makes of NaN."""
    differs = found.ours != found.theirs
    return found.theirs.dtype.kind in "iu" and np.all(
        (found.ours[differs] == 0) & (abs(found.theirs[differs].astype(float)) >= 2**31)
    )


def _is_complex_infinity(found):
    """Whether the results differ only where both are complex and not finite."""
    ours, theirs = found.ours, found.theirs
    return theirs.dtype.kind == "c" and np.allclose(*np.where(np.isfinite([ours, theirs]), [ours, theirs], 0), 1e-4)


def _is_lone_integer(found):
    given = [each for name, each in found.call.given.items() if name in ("x", "x1", "x2")]
    return "dtype" in found.call.given and given and all(re.fullmatch(r"-?\d+", repr(each)) for each in given)


def _passes_through_floats(found):
    """Whether NumPy adds these integers as floats."""
    dtypes = {each.dtype for each in found.call.operands}
    return found.theirs.dtype.kind in "iu" and ("weights" in found.call.given or "uint64" in dtypes)


def _has_huge_operand(found):
    return any(np.any(abs(each.values.astype(float)) > 2**31) for each in found.call.operands)


def _has_ignored_out(found):
    given = found.call.given
    return "out" in given and (found.call.name in ("fft.hfft", "fft.ifft2", "fft.irfft2") or given.get("axes") == ())


_PRODUCTS = "*dot inner *matmul *matmul__ einsum convolve cov corrcoef matvec vecmat"
_HARMLESS = "'equiv'|numpy boolean subtract|ufunc 'positive'|`kind` and keyword|ufunc '(sqrt|divide)' output"
_INTEGER_DTYPE = _gives("dtype", lambda dtype: np.dtype(dtype).kind in "biu")
_ORDERING = "*min *max *minimum* *maximum* fmin.* fmax.* less* greater* ndarray.__[lg][te]__ *clip ptp *median"


# The functions, the kinds of difference, a test of the difference, and the reason.
ACCEPTED = [
    ("*", "values", _saturates, "Floats saturate on the way to integers; NumPy leaves the result undefined"),
    ("*", "exception accepted", _is_slip, "NumPy does not check this argument, and fails further on"),
    (_ORDERING, "refused exception", _is_complex, "Complex numbers have no order"),
    ("*", "scalar", _is_of_host_scalar, "A view of a scalar on the host is a 0-d array"),
    ("ndarray.__*__", "accepted exception", _they_say("only 0-dim"), "One element is a number, as before NumPy 2.4"),
    ("take* ndarray.take ndarray.flat *put *.at", "accepted", _moves_nothing, "What no element uses is not checked"),
    ("full* pad", "refused", _says("a complex number is not"), "NumPy drops the imaginary part, with a warning"),
    ("arange fromfunction", "refused", _says("not defined for bool"), "NumPy counts up to two bools"),
    ("*.at", "refused", _says("complex.* cannot be added"), "NumPy drops the imaginary parts, with a warning"),
    ("*.at histogram", "values", _passes_through_floats, "Sums of integers are exact"),
    ("*", "accepted", _they_say(_HARMLESS), "The call has one meaning, which NumPy has no loop or rule for"),
    ("*", "accepted refused", _is_lone_integer,
     "A Python integer by itself adapts to `dtype`, as it does beside an array"),
    ("where", "refused", _says("does not fit"), "NumPy wraps the number around"),
    ("select", "accepted", _they_say("'same_kind'"), "A Python integer adapts to an unsigned type"),
    ("nanmean nanvar nanstd", "accepted", _they_say("dimension 0"), "The axis 0 of a 0-d array serves for every type"),
    ("*cum* *.accumulate", "refused", _says("fit an `out`"), "NumPy broadcasts a scan into a larger `out`"),
    ("*vecdot", "exception", _they_say("out of bounds for"), "Either of two faults may be named"),
    ("*var *std", "refused", _says("with 0 axes"), "NumPy checks the axis of a 0-d array only without `where`"),
    ("full_like", "refused", _says("out of bounds for"), "NumPy wraps the number around"),
    ("*var *std", "values", _INTEGER_DTYPE, "Only the result is converted to integers, and not the mean"),
    ("*mean *var *std", "values", _is_cast_nan, "NaN gives 0 on the way to integers; NumPy leaves it undefined"),
    ("*dot bincount linalg.pinv", "dtype", _has_empty_operand, "The type does not depend on the size"),
    ("einsum", "dtype refused", _gives("dtype", bool), "NumPy ignores `dtype` where it sums nothing"),
    ("histogram", "refused", _says("at least two edges"), "There is no bin"),
    ("gradient", "exception", _they_say("out of bounds for axis"), "NumPy fails before its own check"),
    ("fft.* *matrix_power histogram* diff poly[di]*", "view", _is_copy, "NumPy hands back an argument as it is"),
    ("fft.*n fft.*2 fft.hfft", "view refused values dtype", _has_ignored_out, "NumPy ignores `out` here"),
    ("trace", "refused", _has_empty_operand, "NumPy checks the type of `out` only if there are elements"),
    ("unwrap", "accepted", _they_say("out of bounds for uint"), "Differences of unsigned integers wrap around"),
    ("*hypergeometric", "accepted", _they_say("nsample < 1"), "A sample may be empty, as a `Generator`'s may"),
    ("*random_integers", "accepted exception", _they_say("not 'list'"), "The bounds may be arrays"),
    ("*.ranf *.sample", "accepted", _they_say("'dtype'"), "They are other names of `random`"),
    ("*.bytes", "refused", _says("negative extent"), "NumPy gives some bytes for a negative length"),
    ("lcm.*", "values", _has_huge_operand, "Where a product wraps around, its sign depends on the order of the fold"),
    ("ldexp", "dtype", _gives("x1", lambda x1: re.fullmatch(r"-?\d+", repr(x1))), "A Python integer is a float64"),
    ("nanvar nanstd", "dtype", _gives("mean", lambda mean: True), "The type of `mean` counts, as it does in `var`"),
    ("*median *quantile *percentile", "refused exception", _says("does not fit an"), "`out` is treated as a ufunc's"),
    ("nanquantile nanpercentile", "accepted", _has_empty_operand, "What no element uses is not checked"),
    ("*.permuted", "accepted", _they_say("unsized object"), "One number has one order"),
    ("*quantile *percentile", "scalar", _gives("weights", lambda weights: True), "One quantile is a scalar"),
    ("*.reduceat", "exception", _they_say("out-of-bounds"), "Either of two faults may be named"),
    ("*dot", "accepted exception", _they_say("not acceptable"), "`out` may have any layout"),
    ("linalg.* cross unique *.reduceat", "order", lambda found: True, "Matrices, vectors and rows are row-major"),
    ("einsum", "order", _gives("optimize", bool), "NumPy's order depends on the products that it chooses"),
    ("trapezoid", "order", lambda found: 1 in found.call.operands[0].shape, "NumPy sums an empty array"),
    ("*", "exception", _has_two_faults, "Either of two faults may be named"),
    ("*", "accepted refused", _casts_python_number, "A Python number has no type for `casting` to judge"),
    ("cross", "refused", _says("must have extent 3"), "NumPy has deprecated vectors of two components"),
    ("*repeat *mean", "refused", _says("count -1 is negative|with 0 axes"), "NumPy checks only some of these calls"),
    ("fft.*", "refused", _says("norm can be"), "NumPy checks the norm only if there is an axis"),
    (_PRODUCTS, "values", _is_complex_infinity, "Which part of a complex infinity is NaN depends on the BLAS"),
]  # fmt: skip


def is_accepted(found):
    return any(
        found.kind in kinds.split()
        and any(fnmatch.fnmatch(found.call.name, each) for each in names.split())
        and test(found)
        for names, kinds, test, _ in ACCEPTED
    )
