"""Linear algebra on the matrices in the last two axes.

Factorisations run on the host, through LAPACK. Those that can fail run at the call, which raises `LinAlgError`.
"""

from __future__ import annotations

import operator
from typing import TYPE_CHECKING, Literal, NamedTuple, TypeVar, overload

import numpy as np
from numpy.lib.array_utils import normalize_axis_index
from numpy.linalg import LinAlgError

import lazy_array as xp

from . import _core
from ._products import cross, matmul, tensordot, vecdot
from ._typing import ArrayLike, Axes, DTypeLike
from ._views import matrix_transpose

if TYPE_CHECKING:
    from ._array import ndarray

__all__ = [
    "LinAlgError", "cholesky", "cross", "det", "diagonal", "eig", "eigh", "eigvals", "eigvalsh", "inv", "matmul",
    "matrix_norm", "matrix_power", "matrix_rank", "matrix_transpose", "norm", "outer", "pinv", "qr", "slogdet", "solve",
    "svd", "svdvals", "tensordot", "trace", "vecdot", "vector_norm",
]  # fmt: skip


# NumPy's. It is told from a given `rtol` by its identity.
_PINV_TOLERANCE = 1e-15
# The matrix norms that need singular values.
_SPECTRAL_ORDERS = (2, -2, "nuc")


class EigResult(NamedTuple):
    eigenvalues: ndarray
    eigenvectors: ndarray


class QRResult(NamedTuple):
    Q: ndarray
    R: ndarray


class SlogdetResult(NamedTuple):
    sign: ndarray
    logabsdet: ndarray


class SVDResult(NamedTuple):
    U: ndarray
    S: ndarray
    Vh: ndarray


_Results = TypeVar("_Results", "ndarray", "tuple[ndarray, ...]")


def _solved(results: _Results) -> _Results:
    """Runs a factorisation, so that its error comes from the call."""
    xp.eval(*(results if isinstance(results, tuple) else [results]))
    return results


def _matrices(name: str, x: ArrayLike, *, square: bool = True) -> ndarray:
    """NumPy's error for the wrong shape is `LinAlgError` too."""
    stack = xp.asarray(x)
    if stack.ndim < 2 or (square and stack.shape[-1] != stack.shape[-2]):
        raise LinAlgError(f"{name}: takes {'square ' * square}matrices in the last two axes, not shape {stack.shape}")
    return stack


def _is_second(parameter: str, given: str, first: str, second: str) -> bool:
    if given not in (first, second):
        raise ValueError(f"{parameter} can be {first!r} or {second!r}, not {given!r}")
    return given == second


def _order(ord: float | str | None) -> tuple[float | None, str | None]:
    return (None, ord) if isinstance(ord, str) else (ord, None)


def solve(x1: ArrayLike, x2: ArrayLike, /) -> ndarray:
    """The `x` for which `x1 @ x` is `x2`, which is one vector, or matrices that broadcast with those of `x1`."""
    return _solved(_core.solve(_matrices("solve", x1), x2))


def inv(x: ArrayLike, /) -> ndarray:
    """The inverse."""
    return _solved(_core.inv(_matrices("inv", x)))


def det(x: ArrayLike, /) -> ndarray:
    """The determinant."""
    return _core.det(_matrices("det", x))


def slogdet(x: ArrayLike, /) -> SlogdetResult:
    """The determinant's sign, and the logarithm of its magnitude; 0 and minus infinity for a singular matrix."""
    return SlogdetResult(*_core.slogdet(_matrices("slogdet", x)))


def cholesky(x: ArrayLike, /, *, upper: bool = False) -> ndarray:
    """The triangular factor of a positive definite matrix, of which it reads the same half."""
    return _solved(_core.cholesky(_matrices("cholesky", x), upper))


def qr(x: ArrayLike, /, mode: Literal["reduced", "complete"] = "reduced") -> QRResult:
    """Orthonormal columns and an upper triangle, whose product is `x`. "complete" makes Q square."""
    return QRResult(*_core.qr(_matrices("qr", x, square=False), _is_second("qr: mode", mode, "reduced", "complete")))


@overload
def svd(x: ArrayLike, /, full_matrices: bool = True, compute_uv: Literal[True] = True) -> SVDResult: ...
@overload
def svd(x: ArrayLike, /, full_matrices: bool = True, *, compute_uv: Literal[False]) -> ndarray: ...
def svd(x: ArrayLike, /, full_matrices: bool = True, compute_uv: bool = True) -> SVDResult | ndarray:
    """The singular value decomposition. With `full_matrices`, U and Vh are square."""
    stack = _matrices("svd", x, square=False)
    return SVDResult(*_solved(_core.svd(stack, full_matrices))) if compute_uv else svdvals(stack)


def svdvals(x: ArrayLike, /) -> ndarray:
    """The singular values, falling."""
    return _solved(_core.svdvals(_matrices("svdvals", x, square=False)))


def eigh(x: ArrayLike, /, UPLO: str = "L") -> EigResult:
    """The eigenvalues of a symmetric or Hermitian matrix, rising, and its eigenvectors as columns."""
    return EigResult(*_solved(_core.eigh(_matrices("eigh", x), _is_second("eigh: UPLO", UPLO.upper(), "L", "U"))))


def eigvalsh(x: ArrayLike, /, UPLO: str = "L") -> ndarray:
    """The eigenvalues of a symmetric or Hermitian matrix, rising."""
    return _solved(_core.eigvalsh(_matrices("eigvalsh", x), _is_second("eigvalsh: UPLO", UPLO.upper(), "L", "U")))


def eig(x: ArrayLike, /) -> EigResult:
    """The eigenvalues of any square matrix, and its eigenvectors as columns. They are always complex."""
    return EigResult(*_solved(_core.eig(_matrices("eig", x))))


def eigvals(x: ArrayLike, /) -> ndarray:
    """The eigenvalues of any square matrix. They are always complex."""
    return _solved(_core.eigvals(_matrices("eigvals", x)))


def pinv(x: ArrayLike, /, rcond: ArrayLike | None = None, *, rtol: ArrayLike | None = _PINV_TOLERANCE) -> ndarray:
    """The pseudo-inverse. Singular values up to `rtol`, or `rcond`, times the greatest count as 0.

    `rtol=None` is the array API standard's tolerance: the longer side times the type's epsilon.
    """
    if rcond is not None and rtol is not _PINV_TOLERANCE:
        raise ValueError("pinv: give rtol or rcond, not both")
    return _solved(_core.pinv(_matrices("pinv", x, square=False), rtol if rcond is None else rcond))


def matrix_rank(x: ArrayLike, /, tol: ArrayLike | None = None, *, rtol: ArrayLike | None = None) -> ndarray:
    """How many singular values are over `tol`, or else over `rtol` times the greatest; by default as `pinv`'s None."""
    if tol is None:
        return _solved(_core.matrix_rank(x, rtol))
    if rtol is not None:
        raise ValueError("matrix_rank: give tol or rtol, not both")
    return _solved(_core.rank_above(x, tol))


def matrix_power(x: ArrayLike, n: int, /) -> ndarray:
    """`x` multiplied by itself, or for a negative `n` its inverse."""
    stack = _matrices("matrix_power", x)
    return _core.matrix_power(inv(stack), -n) if operator.index(n) < 0 else _core.matrix_power(stack, n)


def norm(x: ArrayLike, ord: float | str | None = None, axis: Axes = None, keepdims: bool = False) -> ndarray:
    """A vector norm over one axis, a matrix norm over two."""
    values = xp.asarray(x)
    result = _core.norm(values, *_order(ord), axis, keepdims)
    is_of_matrices = (values.ndim if axis is None else np.size(axis)) == 2
    return _solved(result) if is_of_matrices and ord in _SPECTRAL_ORDERS else result


def vector_norm(x: ArrayLike, /, *, axis: Axes = None, keepdims: bool = False, ord: float = 2) -> ndarray:
    """The norm of all the elements along the given axes, or all axes, as one vector."""
    return _core.vector_norm(x, *_order(ord), axis, keepdims)


def matrix_norm(x: ArrayLike, /, *, keepdims: bool = False, ord: float | str | None = "fro") -> ndarray:
    """The norm of order 1, 2, infinity, their negatives, "fro" or "nuc". The 2-norms and "nuc" run on the host."""
    normalize_axis_index(-2, xp.ndim(x), "matrix_norm")
    result = _core.matrix_norm(x, *_order(ord), None, keepdims)
    return _solved(result) if ord in _SPECTRAL_ORDERS else result


def diagonal(x: ArrayLike, /, *, offset: int = 0) -> ndarray:
    """The diagonal `offset` places above the main one."""
    return xp.diagonal(x, offset, -2, -1)


def trace(x: ArrayLike, /, *, offset: int = 0, dtype: DTypeLike = None) -> ndarray:
    """The sum along that diagonal."""
    return xp.trace(x, offset, -2, -1, dtype)


def outer(x1: ArrayLike, x2: ArrayLike, /) -> ndarray:
    """The matrix of the products of the elements of two vectors."""
    if xp.ndim(x1) != 1 or xp.ndim(x2) != 1:
        raise ValueError(f"outer: takes two vectors, not shapes {xp.shape(x1)} and {xp.shape(x2)}")
    return xp.outer(x1, x2)
