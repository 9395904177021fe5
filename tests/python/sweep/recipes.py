"""How each parameter is drawn, by its name.

A recipe is a function of a `Draw`. `array_recipes` and `number_recipes` override them for some functions: a key there
lists names or patterns, a later entry beats an earlier one, and `Unswept` may replace an entry or a recipe. Beside
recipes, an entry may hold:

    CALL    the call's text, with a hole for each parameter
    FIRST   the parameters to draw before the others, in this order
    THEN    an expression of the result `r` to compare in its place, where several results are right
    VALUES  "exact" for equal bits, "close" for all but the last ones, or "any"
"""

import dataclasses

import numpy as np
from drawing import DTYPES, OMIT, REALS


@dataclasses.dataclass
class Unswept:
    reason: str


def array(**options):
    return lambda d: d.array(**options)


def among(*options):
    return lambda d: d.choice(options)


def word(*options):
    return lambda d: d.word(*options)


def flag(d):
    return d.flag()


def beside(d):
    return d.beside()


def own_array(d):
    return d.array(own=True)


def one_axis(d):
    return d.axis()


def axis_or_none(d):
    return None if d.chance(0.2) else d.axis()


def any_axes(d):
    return d.axes() if d.chance(0.3) else axis_or_none(d)


def mask(d):
    return d.array(d.shape_into(d.first.shape), ["bool"])


def new_shape(d):
    return d.count() if d.chance(0.2) else (2, -1) if d.errs() else d.shape()


def _operand(d):
    return d.beside() if d.operands else d.array()


def _out(d):
    result = d.result()
    if not isinstance(result, (np.ndarray, np.generic)) or result.dtype.name not in DTYPES:
        return OMIT
    if d.errs():
        return d.array((*result.shape, 2), [result.dtype.name], own=True)
    return d.array(result.shape, [result.dtype.name] if d.plain or d.chance(0.6) else DTYPES, special=0, own=True)


def _for_each(names, recipe):
    return dict.fromkeys(names.split(), recipe)


BY_PARAMETER = {
    **_for_each("x a x1 a1 m arr ary array ar z f obj object", _operand),
    **_for_each("x2 b a2 y value other", beside),
    **_for_each("keepdims endpoint equal_nan include_initial invert sparse deg upper retstep subok", flag),
    **_for_each("axis1 axis2", one_axis),
    **_for_each("k offset", lambda d: d.randint(-3, 3)),
    **_for_each("n N M num", lambda d: d.count()),
    "self": own_array,
    "axis": any_axes,
    "dtype": lambda d: d.dtype(),
    "out": _out,
    "where": mask,
    "initial": lambda d: d.number(REALS),
    "shape": new_shape,
    "copy": flag,
    "order": word("C", "F", "A", "K"),
    "casting": word("no", "equiv", "safe", "same_kind", "unsafe"),
    "device": Unswept("NumPy has one device"),
    "like": Unswept("it chooses another library"),
}
