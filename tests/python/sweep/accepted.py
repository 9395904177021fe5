"""The differences from NumPy that are meant. Views, strides and memory order are not compared."""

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
    return isinstance(found.theirs, (ZeroDivisionError, AttributeError)) or re.search(stumbles, str(found.theirs))


_ORDERING = "*min *max *minimum* *maximum* fmin.* fmax.* less* greater* ndarray.__[lg][te]__ *clip ptp median"


# The functions, the kinds of difference, a test of the difference, and the reason.
ACCEPTED = [
    ("*", "values", _saturates, "Floats saturate on the way to integers; NumPy leaves the result undefined"),
    ("*", "exception accepted", _is_slip, "NumPy does not check this argument, and fails further on"),
    (_ORDERING, "refused exception", _is_complex, "Complex numbers have no order"),
    ("*.reduce *.accumulate", "refused exception", _says("not associative"), "Folds are split between cores"),
    ("*.at", "refused exception", _says("at is not supported"), "Only sums are scattered"),
]  # fmt: skip


def is_accepted(found):
    return any(
        found.kind in kinds.split()
        and any(fnmatch.fnmatch(found.call.name, each) for each in names.split())
        and test(found)
        for names, kinds, test, _ in ACCEPTED
    )
