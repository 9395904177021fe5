"""Runs a call under both modules, and says how the outcomes differ."""

import copy
import dataclasses
import math
import operator
import pickle
import warnings

import lazy_array as xp
import numpy as np

_NAMES = {"numpy": np, "nan": math.nan, "inf": math.inf, "operator": operator, "copy": copy, "pickle": pickle}
_TOLERANCES = {"float16": 8e-3, "float32": 4e-5, "complex64": 4e-5, "float64": 1e-11, "complex128": 1e-11}


@dataclasses.dataclass
class Outcome:
    """What a call raised, or else what it gave and the arrays that it wrote to, by name."""

    error: Exception | None
    results: dict
    arguments: dict = dataclasses.field(default_factory=dict)

    def arrays(self):
        return [leaf for _, leaf in _leaves(list(self.results.values()), "") if isinstance(leaf, xp.ndarray)]


@dataclasses.dataclass
class Call:
    """Statements that name the arguments, and those that leave the result in `r`."""

    name: str
    setup: list
    steps: list
    given: dict
    operands: list
    values: str

    def __str__(self):
        return "; ".join(self.setup + self.steps)

    def run(self, module, written=()):
        """Under NumPy, the arguments that changed count as results; `written` names them for the other module."""
        scope = {**_NAMES, "np": module}
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            exec("; ".join(self.setup), scope)
            before = {name: scope[name].tobytes() for name in self.given if isinstance(scope.get(name), np.ndarray)}
            try:
                exec("; ".join(self.steps), scope)
            except Exception as error:
                return Outcome(error, {})
        changed = [name for name in before if name == "out" or scope[name].tobytes() != before[name]]
        if scope["r"] is None and module is xp:
            # A write reports a bad index when its array is read.
            written = [*written, *(name for name in self.given if isinstance(scope.get(name), xp.ndarray))]
        arguments = {name: scope[name] for name in self.given if name in scope}
        return Outcome(None, {name: scope[name] for name in ("r", *written, *changed)}, arguments)


@dataclasses.dataclass
class Difference:
    """`kind` is one of refused, accepted, exception, structure, shape, dtype, scalar, values, view and order."""

    call: Call
    kind: str
    ours: object
    theirs: object
    place: str = "r"

    def __str__(self):
        both = f"{_brief(self.ours)}, not {_brief(self.theirs)}"
        return f"{self.call.name}: {self.kind} of {self.place}: {both}  <-  {self.call}"


def _brief(value):
    text = f"{type(value).__name__}({value})" if isinstance(value, Exception) else repr(value)
    text = " ".join((repr(value.tolist()) if isinstance(value, np.ndarray) else text).split())
    return text if len(text) <= 160 else text[:157] + "..."


def _leaves(value, place):
    if isinstance(value, (tuple, list)):
        yield place, (list if isinstance(value, list) else tuple, len(value))
        for position, each in enumerate(value):
            yield from _leaves(each, f"{place}[{position}]")
    else:
        yield place, value


def _is_caught_alike(ours, theirs):
    """Whether every clause that names a public class and catches NumPy's exception catches ours."""
    public = [kind for kind in type(theirs).__mro__ if "._" not in kind.__module__]
    return all(isinstance(ours, kind) for kind in public)


def _largest(values):
    magnitudes = np.abs(np.asarray(values, complex))
    return magnitudes.max(initial=0, where=np.isfinite(magnitudes))


def _are_equal(ours, theirs, call):
    if theirs.dtype.kind not in "fc":
        return np.array_equal(ours, theirs)
    parts = [(ours.real, theirs.real), (ours.imag, theirs.imag)]
    if call.values == "exact":
        return all(
            np.all(np.where(np.isnan(b), np.isnan(a), (a == b) & (np.signbit(a) == np.signbit(b)))) for a, b in parts
        )
    # Terms may cancel, so the error is measured against the largest number in the call, and its coarsest type.
    dtypes = [theirs.dtype.name, str(call.given.get("dtype")), *(each.dtype for each in call.operands)]
    tolerance = max(_TOLERANCES.get(each, 0) for each in dtypes)
    scale = max(map(_largest, [theirs, *(each.values for each in call.operands)]))
    return all(np.allclose(a.astype(float), b.astype(float), 0, tolerance * scale, equal_nan=True) for a, b in parts)


def _compare(call, place, ours, theirs, reads):
    is_array = isinstance(theirs, (np.ndarray, np.generic))
    # One of our scalars stands in for a Python number too, which has a kind but no size.
    if isinstance(ours, xp.ndarray) and type(theirs) in (bool, int, float, complex):
        is_array, theirs = (
            True,
            np.asarray(theirs, ours.dtype if type(ours.dtype.type().item()) is type(theirs) else None)[()],
        )
    if not is_array:
        if type(ours) is not type(theirs):
            yield Difference(call, "structure", ours, theirs, place)
        elif isinstance(theirs, tuple) or call.values != "any":
            yield from [Difference(call, "values", ours, theirs, place)] * (repr(ours) != repr(theirs))
    elif not isinstance(ours, (xp.ndarray, np.ndarray, np.generic)):
        yield Difference(call, "structure", type(ours), type(theirs), place)
    elif ours.shape != theirs.shape:
        yield Difference(call, "shape", ours.shape, theirs.shape, place)
    elif ours.dtype != theirs.dtype:
        yield Difference(call, "dtype", ours.dtype, theirs.dtype, place)
    elif isinstance(theirs, np.generic) != xp.isscalar(ours):
        yield Difference(call, "scalar", xp.isscalar(ours), isinstance(theirs, np.generic), place)
    elif reads and call.values != "any" and not _are_equal(np.asarray(ours), np.asarray(theirs), call):
        yield Difference(call, "values", np.asarray(ours), np.asarray(theirs), place)


def _owner(array):
    while getattr(array, "base", None) is not None:
        array = array.base
    return array


def _sharing(array, outcome):
    """Whether the array takes writes, and the arguments that they would reach."""
    return array.flags.writeable, [name for name, each in outcome.arguments.items() if _owner(each) is _owner(array)]


def _memory_order(array):
    return sorted((axis for axis in range(array.ndim) if array.shape[axis] > 1), key=lambda at: -abs(array.strides[at]))


def _compare_memory(call, ours, theirs):
    """Arguments on the host are copied, so nothing is a view of those."""
    is_all_ours = all(isinstance(each, xp.ndarray) for each in ours.arguments.values())
    for (place, one), (_, other) in zip(
        _leaves(ours.results["r"], "r"), _leaves(theirs.results["r"], "r"), strict=True
    ):
        if not isinstance(one, xp.ndarray) or not isinstance(other, np.ndarray) or other.size == 0:
            continue
        is_view = _sharing(other, theirs) != (True, [])
        if is_all_ours and ours.arguments and _sharing(one, ours) != _sharing(other, theirs):
            yield Difference(call, "view", _sharing(one, ours), _sharing(other, theirs), place)
        elif (is_all_ours or not is_view) and _memory_order(one) != _memory_order(other):
            yield Difference(call, "order", one.strides, other.strides, place)


def difference(call, ours, theirs, *, reads):
    """The first difference between two outcomes, or None. Values are compared only if `reads` is set."""
    try:
        if ours.error is not None:
            raise ours.error
        if theirs.error is not None:
            # An error about values on the device comes when they are read.
            for each in [] if isinstance(theirs.error, (TypeError, np.exceptions.AxisError)) else ours.arrays():
                np.asarray(each)
            return Difference(call, "accepted", "no error", theirs.error)
        with np.errstate(all="ignore"):
            for name, wanted in theirs.results.items():
                for (place, one), (_, other) in zip(
                    _leaves(ours.results[name], name), _leaves(wanted, name), strict=False
                ):
                    for found in _compare(call, place, one, other, reads):
                        return found
        # NumPy warns of the flags of a broadcast that takes writes.
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", FutureWarning)
            return next(_compare_memory(call, ours, theirs), None)
    except Exception as error:
        if theirs.error is None:
            return Difference(call, "refused", error, theirs.results["r"])
        if not _is_caught_alike(error, theirs.error):
            return Difference(call, "exception", error, theirs.error)
    return None
