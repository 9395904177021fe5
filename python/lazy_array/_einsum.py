"""Einstein's summation."""

from __future__ import annotations

import functools
import operator
import string
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

import lazy_array as xp

from ._assembly import delivered
from ._typing import DTypeLike
from ._views import einsum_view

if TYPE_CHECKING:
    from ._array import ndarray

__all__ = ["einsum"]

# The letters that the numbers in lists of subscripts stand for.
_LETTERS = string.ascii_uppercase + string.ascii_lowercase


class _Factor(NamedTuple):
    """An operand, and a distinct label for each axis. Those under an ellipsis are their distance from its end."""

    labels: list[str]
    values: ndarray


def einsum(
    subscripts: Any,
    /,
    *operands: Any,
    out: ndarray | None = None,
    dtype: DTypeLike = None,
    casting: Any = "safe",
    optimize: Any = False,
) -> ndarray:
    """Einstein's summation, as one fused sum of products. Of one operand that it does not sum, it is a view.

    With `optimize`, operands are contracted in the order that `numpy.einsum_path` finds, and large pairs by a BLAS.
    """
    if out is None and dtype is None and (view := einsum_view((subscripts, *operands))) is not None:
        return view
    if not isinstance(subscripts, str):
        subscripts, operands = _from_lists([subscripts, *operands])
    given, arrow, output = subscripts.replace(" ", "").replace("...", ".").partition("->")
    if len(terms := given.split(",")) != len(operands):
        raise ValueError(f"einsum: {subscripts!r} does not name {len(operands)} operands")
    arrays = [xp.asarray(each) for each in operands]
    common = xp.result_type(*arrays, *([] if out is None else [out])) if dtype is None else np.dtype(dtype)
    # Like a matrix product, it multiplies float16 as float32.
    wide = np.dtype(np.float32) if common == np.float16 and len(arrays) > 1 else common
    factors = [
        _labelled(term, xp.asarray(each.astype(common, casting=casting, copy=False), wide))
        for term, each in zip(terms, arrays, strict=True)
    ]
    known = {label for each in factors for label in each.labels}
    unnamed = sorted((label for label in known if label.isdigit()), key=int, reverse=True)
    if not arrow:
        output = "." + "".join(sorted(each for each in given if given.count(each) == 1 and each.isalpha()))
    kept = [label for each in output for label in (unnamed if each == "." else [each])]
    if len(set(kept)) < len(kept) or not set(unnamed) <= set(kept) <= known:
        raise ValueError(f"einsum: the output of {subscripts!r} does not follow from its inputs")
    result = xp.asarray(_in_steps(factors, kept, optimize) if optimize else _summed(factors, kept), common)
    return result[()] if out is None else delivered(result.astype(out.dtype, casting=casting, copy=False), out)


def _from_lists(arguments: Sequence[Any]) -> tuple[str, tuple[Any, ...]]:
    """The subscripts and operands of the form `einsum(a, [0, 1], b, [1, 2], [0, 2])`."""

    def spelled(axes: Sequence[Any]) -> str:
        if not all(each is ... or 0 <= operator.index(each) < len(_LETTERS) for each in axes):
            raise ValueError(f"einsum: the subscripts {list(axes)} are not all from 0 to {len(_LETTERS) - 1}")
        return "".join("..." if each is ... else _LETTERS[each] for each in axes)

    output = "->" + spelled(arguments[-1]) if len(arguments) % 2 else ""
    return ",".join(map(spelled, arguments[1::2])) + output, tuple(arguments[:-1:2])


def _labelled(term: str, values: ndarray) -> _Factor:
    """An operand, after taking the diagonals that repeated labels mean."""
    unnamed = [str(place) for place in range(values.ndim - len(term) + 1, 0, -1)]
    labels = [label for each in term for label in (unnamed if each == "." else [each])]
    if len(labels) != values.ndim or not all(each in _LETTERS for each in term.replace(".", "", 1)):
        raise ValueError(f"einsum: {term.replace('.', '...')!r} does not name the axes of shape {values.shape}")
    while repeated := [each for each in labels if labels.count(each) > 1]:
        first, second = [axis for axis, each in enumerate(labels) if each == repeated[0]][:2]
        if values.shape[first] != values.shape[second]:
            raise ValueError(f"einsum: the axes {repeated[0]!r} of shape {values.shape} differ")
        values = xp.diagonal(values, 0, first, second)
        labels = [each for axis, each in enumerate(labels) if axis not in (first, second)] + repeated[:1]
    return _Factor(labels, values)


def _summed(factors: Sequence[_Factor], kept: list[str]) -> ndarray:
    """The product of all the factors, summed over the labels that are not kept."""
    order = kept + sorted({label for each in factors for label in each.labels} - set(kept))
    aligned = (
        values.transpose([labels.index(each) for each in order if each in labels])[
            (*(slice(None) if each in labels else None for each in order), ...)
        ]
        for labels, values in factors
    )
    product = functools.reduce(xp.multiply, aligned)
    return product.sum(range(len(kept), len(order)), product.dtype)


def _contracted(factors: Sequence[_Factor], needed: set[str]) -> _Factor:
    """One factor in place of several, with those of their labels that are needed."""
    kept = list(dict.fromkeys(label for each in factors for label in each.labels if label in needed))
    if len(factors) == 2:
        first, second = factors
        shared = [label for label in first.labels if label in second.labels]
        axes = [[each.labels.index(label) for label in shared] for each in factors]
        broadcasts = [first.values.shape[axis] for axis in axes[0]] != [second.values.shape[axis] for axis in axes[1]]
        if set(kept) == set(first.labels) ^ set(second.labels) and not broadcasts:
            return _Factor(kept, xp.tensordot(first.values, second.values, axes))
    return _Factor(kept, _summed(factors, kept))


def _in_steps(factors: list[_Factor], kept: list[str], optimize: Any) -> ndarray:
    numbers = {label: place for place, label in enumerate(sorted({each for labels, _ in factors for each in labels}))}
    outline: list[Any] = []
    for labels, values in factors:
        outline += [np.broadcast_to(0, values.shape), [numbers[each] for each in labels]]
    for step in np.einsum_path(*outline, [numbers[each] for each in kept], optimize=optimize)[0][1:]:
        others = [each for place, each in enumerate(factors) if place not in step]
        needed = {*kept, *(label for each in others for label in each.labels)}
        factors = [*others, _contracted([factors[place] for place in step], needed)]
    return _summed(factors, kept)
