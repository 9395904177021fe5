"""The order of axes in memory that NumPy gives each function's result. It decides whether a later `reshape` is a view.

A rule takes a call's arrays and its arguments by name, and gives the axes from the largest stride to the smallest.
The binding asks only about a result of two axes or more, and mostly only if an operand is not row-major.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from . import _core

Order = Sequence[int]
Rule = Callable[[list[Any], dict[str, Any]], Order]


def with_strides(operand: Any) -> Any:
    """An operand as an array of either kind."""
    if isinstance(operand, (_core.array_base, np.ndarray)):
        return operand
    return np.asarray(operand) if np.isscalar(operand) else _core.to_array(operand)


def _without(order: Order, axis: Any, keeps: bool = False) -> Order:
    """What remains of an order when some axes are reduced."""
    if keeps or axis is None:
        return order
    dropped = {each % len(order) for each in np.atleast_1d(np.asarray(axis)).tolist()}
    return [each - sum(other < each for other in dropped) for each in order if each not in dropped]


def _operands(arrays: list[Any], given: dict[str, Any]) -> Order:
    return _core.iteration_order(arrays)


def _first_operand(arrays: list[Any], given: dict[str, Any]) -> Order:
    return _core.iteration_order(arrays[:1])


def _copy(arrays: list[Any], given: dict[str, Any]) -> Order:
    return _core.order_of_copy(arrays[0], "K")


def _column_major_if_it_was(arrays: list[Any], given: dict[str, Any]) -> Order:
    return _core.order_of_copy(arrays[0], "A")


def _rounded(arrays: list[Any], given: dict[str, Any]) -> Order:
    if (arrays[0].dtype.kind in "iu" and given["decimals"] >= 0) or arrays[0].dtype.kind == "c":
        return _copy(arrays, given)
    return (_operands if given["decimals"] == 0 else _column_major_if_it_was)(arrays, given)


def _reduced(arrays: list[Any], given: dict[str, Any]) -> Order:
    walked = [arrays[0], *(each for each in arrays[1:] if each.shape == arrays[0].shape or each is given.get("where"))]
    return _without(_core.iteration_order(walked), given["axis"], given.get("keepdims", False))


def _triangle(arrays: list[Any], given: dict[str, Any]) -> Order:
    return _core.iteration_order([arrays[0], np.empty((2, 2), bool)])


def _stacks_of_cores(result_axes: int, operand_axes: int) -> Rule:
    """A function of matrices or vectors: the leading axes follow the operands', and the others lie innermost."""

    def rule(arrays: list[Any], given: dict[str, Any]) -> Order:
        if any(each.ndim < operand_axes or each.size == 0 for each in arrays) or given.get("axis", -1) != -1:
            return ()
        leading = _core.iteration_order([each[(..., *[slice(1)] * operand_axes)] for each in arrays])
        count = len(leading) - operand_axes
        return [*(each for each in leading if each < count), *range(count, count + result_axes)]

    return rule


def _joined(arrays: list[Any], given: dict[str, Any] | None = None) -> Order:
    """From the first axis on, each moves outward past those that it lies outside of in every part that has both."""
    parts = {(each.shape, each.strides) for each in arrays}
    order = list(range(arrays[0].ndim))
    if any(len(extents) != len(order) for extents, _ in parts):
        return ()
    for axis in range(len(order)):
        place = axis
        for at in reversed(range(axis)):
            inner = order[at]
            pairs = [(steps[axis], steps[inner]) for sizes, steps in parts if 1 not in (sizes[axis], sizes[inner])]
            if any(abs(own) <= abs(other) for own, other in pairs):
                break
            place = at if pairs else place
        order.insert(place, order.pop(axis))
    return order


def _joined_as(index_for: Callable[[int, dict[str, Any]], Any]) -> Rule:
    """A function that first gives each part further axes, with an index that depends on its rank."""
    return lambda arrays, given: _joined([each[index_for(each.ndim, given)] for each in arrays])


def _differences(arrays: list[Any], given: dict[str, Any]) -> Order:
    if given["n"] == 0:
        return _copy(arrays, given)
    extents = list(arrays[0].shape)
    extents[given["axis"]] = 1
    ends = [np.broadcast_to(0, extents) if each.ndim == 0 else each for each in arrays[1:]]
    return _joined([arrays[0], *ends]) if ends else _operands(arrays, given)


def picked_along(array: Any, axis: int) -> Order:
    """The order after indexing one axis with an array."""
    first = operator.index(axis) % array.ndim
    return [first, *(each for each in _core.order_of_copy(array, "K") if each != first)]


def _deleted(arrays: list[Any], given: dict[str, Any]) -> Order:
    if isinstance(given["obj"], slice) or np.size(given["obj"]) == 1:
        return _column_major_if_it_was(arrays, given)
    return picked_along(arrays[0], given["axis"])


def _spaced(arrays: list[Any], given: dict[str, Any]) -> Order:
    """The new axis is made first, and then moved."""
    ends = _core.iteration_order(arrays)
    axis = operator.index(given["axis"]) % (len(ends) + 1)
    return [axis, *(each + (each >= axis) for each in ends)]


def of_einsum(subscripts: str, arrays: list[Any]) -> Order:
    """NumPy's own choice for operands that are ordered alike, and have two positions at most along each axis."""
    small = []
    for each in arrays:
        order = _core.iteration_order([each])
        small.append(np.zeros([min(each.shape[axis], 2) for axis in order], bool).transpose(np.argsort(order)))
    return _core.iteration_order([np.einsum(subscripts, *small)])


def _by_name(rules: dict[str, Rule | None]) -> dict[str, Rule | None]:
    return {name: rule for names, rule in rules.items() for name in names.split()}


_RULES = _by_name({
    "argmin argmax nanargmin nanargmax select quantile percentile nanquantile nanpercentile": None,
    "sort partition sort_complex unwrap gradient nan_to_num fft.fftshift fft.ifftshift": _copy,
    "cumsum cumprod nancumsum nancumprod cumulative_sum cumulative_prod": _first_operand,
    "inclusive_scan exclusive_scan unravel_index": _first_operand,
    "polyval": lambda arrays, given: _copy(arrays[1:], given),
    "roll": lambda arrays, given: () if given["axis"] is None else _copy(arrays, given),
    "take_along_axis": lambda arrays, given: _operands(arrays[1:], given),
    "trace": lambda arrays, given: _without(_operands(arrays, given), (given["axis1"], given["axis2"])),
    "tile": lambda arrays, given: _copy(arrays, given) if np.all(np.asarray(given["reps"]) == 1) else (),
    "round": _rounded,
    "trapezoid": _reduced,
    "pad insert packbits unpackbits": _column_major_if_it_was,
    "tril triu": _triangle,
    "concatenate append hstack": _joined,
    "stack": _joined_as(lambda rank, given: (*[slice(None)] * (operator.index(given["axis"]) % (rank + 1)), None)),
    "vstack": _joined_as(lambda rank, given: (None,) * (2 - rank)),
    "column_stack": _joined_as(lambda rank, given: (..., *[None] * (2 - rank))),
    "dstack": _joined_as(lambda rank, given: (*[None] * (2 - rank), ..., *[None] * (rank < 3))),
    "diff": _differences,
    "delete": _deleted,
    "matmul linalg.inv linalg.solve linalg.cholesky": _stacks_of_cores(2, 2),
    "linalg.det linalg.slogdet": _stacks_of_cores(0, 2),
    "vecdot": _stacks_of_cores(0, 1),
    "linspace logspace geomspace": _spaced,
    "argwhere": lambda arrays, given: (1, 0),
})  # fmt: skip
#: The results of these may not be row-major even if all their operands are.
ALWAYS_ASKED = ("delete", "linspace", "logspace", "geomspace", "argwhere")


_ELEMENTWISE = ("Other functions of elements", "Bits and bytes", "Special functions and windows")


def rule_for(name: str, subject: str, parameters: Sequence[str]) -> Rule | None:
    """None if the result is row-major. A function that is not listed goes by its kind."""
    if name in _RULES:
        return _RULES[name]
    if name.startswith("fft."):
        return _copy
    if "keepdims" in parameters and "axis" in parameters:
        return _reduced
    return _operands if subject in _ELEMENTWISE else None
