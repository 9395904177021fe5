"""Inner, outer and matrix products."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Literal

import lazy_array as xp

from . import _core
from ._assembly import delivered
from ._errors import both
from ._typing import ArrayLike, DTypeLike

if TYPE_CHECKING:
    from ._array import ndarray

__all__ = [
    "cross", "dot", "inner", "matmul", "outer", "set_matmul_method", "tensordot", "trace", "vdot", "vecdot",
]  # fmt: skip


def dot(a: ArrayLike, b: ArrayLike, out: ndarray | None = None) -> ndarray:
    """The sum of products over the last axis of `a` and the last but one, or only one, of `b`."""
    product = _core.dot(a, b)
    if out is not None and out.dtype != product.dtype and xp.ndim(a) > 0 and xp.ndim(b) > 0:
        raise both(ValueError, TypeError)(f"dot: `out` must have the product's type, {product.dtype}, not {out.dtype}")
    return delivered(product, out)


def vdot(a: ArrayLike, b: ArrayLike, /) -> ndarray:
    """The sum of `conj(a) * b` over all elements in row-major order."""
    return _core.vdot(a, b)


def vecdot(x1: ArrayLike, x2: ArrayLike, /, *, axis: int = -1) -> ndarray:
    """The sum of `conj(x1) * x2` along one axis; the others broadcast."""
    return _core.vecdot(x1, x2, axis)


def inner(a: ArrayLike, b: ArrayLike, /) -> ndarray:
    """The sum of products over the last axis of each."""
    return tensordot(a, b, (-1, -1) if xp.ndim(a) and xp.ndim(b) else 0)[()]


def outer(a: ArrayLike, b: ArrayLike, out: ndarray | None = None) -> ndarray:
    """The matrix of the products of each element of `a` with each of `b`."""
    return delivered(_core.outer(a, b), out)


def matmul(x1: ArrayLike, x2: ArrayLike, /, out: ndarray | None = None) -> ndarray:
    """The matrix product over the last two axes; the others broadcast. A vector is a row or a column as needed."""
    return delivered(_core.matmul(x1, x2), out)


def tensordot(x1: ArrayLike, x2: ArrayLike, /, axes: int | Sequence[int | Sequence[int]] = 2) -> ndarray:
    """The sum of products over the last so many axes of `x1` and the first of `x2`, or over two lists of axes."""
    first, second = axes if isinstance(axes, Iterable) else (range(-axes, 0), range(axes))
    return xp.asarray(_core.tensordot(x1, x2, first, second))


def trace(a: ArrayLike, /, offset: int = 0, axis1: int = 0, axis2: int = 1, dtype: DTypeLike = None) -> ndarray:
    """The sum along a diagonal."""
    return xp.sum(xp.diagonal(a, offset, axis1, axis2), -1, dtype)


def cross(x1: ArrayLike, x2: ArrayLike, /, *, axis: int = -1) -> ndarray:
    """The cross product along an axis of extent 3; the others broadcast."""
    return _core.cross(x1, x2, axis)


def set_matmul_method(method: Literal["automatic", "fused"], /) -> None:
    """Whether large products written from now on go to a BLAS, or to our own reduction, which can be prewarmed."""
    if method not in ("automatic", "fused"):
        raise ValueError(f'set_matmul_method: the methods are "automatic" and "fused", not {method!r}')
    _core.set_matmul_fused(method == "fused")
