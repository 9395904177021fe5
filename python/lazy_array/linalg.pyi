# Written by tools/write_reference.py from the rows of lib/registry. Edit those, and run it again.
# mypy: disable-error-code="overload-overlap"

from collections.abc import Iterable
from typing import Any, Literal, NamedTuple, SupportsFloat, SupportsIndex, overload

from numpy.linalg import LinAlgError

from ._array import ndarray
from ._typing import ArrayLike, DTypeLike, ShapeLike

__all__ = [
    'EigResult', 'LinAlgError', 'QRResult', 'SVDResult', 'SlogdetResult', 'cholesky', 'cond', 'cross', 'det',
    'diagonal', 'eig', 'eigh', 'eigvals', 'eigvalsh', 'inv', 'lstsq', 'matmul', 'matrix_norm', 'matrix_power',
    'matrix_rank', 'matrix_transpose', 'multi_dot', 'norm', 'outer', 'pinv', 'qr', 'slogdet', 'solve', 'svd', 'svdvals',
    'tensordot', 'tensorinv', 'tensorsolve', 'trace', 'vecdot', 'vector_norm',
]

class SlogdetResult(NamedTuple):
    sign: ndarray
    logabsdet: ndarray

class QRResult(NamedTuple):
    Q: ndarray
    R: ndarray

class SVDResult(NamedTuple):
    U: ndarray
    S: ndarray
    Vh: ndarray

class EigResult(NamedTuple):
    eigenvalues: ndarray
    eigenvectors: ndarray

def matrix_transpose(x: ArrayLike, /) -> ndarray:
    """Exchanges the last two axes."""

def matmul(x1: ArrayLike, x2: ArrayLike, /, out: ndarray | None = None) -> ndarray:
    """The matrix product over the last two axes; the others broadcast. A vector is a row or a column as needed."""

def vecdot(x1: ArrayLike, x2: ArrayLike, /, *, axis: SupportsIndex = -1) -> ndarray:
    """The sum of `conj(x1) * x2` along one axis; the others broadcast."""

def tensordot(x1: ArrayLike, x2: ArrayLike, /, axes: object = 2) -> ndarray:
    """The sum of products over the last so many axes of `x1` and the first of `x2`, or over two lists of axes."""

def cross(x1: ArrayLike, x2: ArrayLike, /, *, axis: SupportsIndex = -1) -> ndarray:
    """The cross product along an axis of extent 3; the others broadcast."""

def solve(x1: ArrayLike, x2: ArrayLike, /) -> ndarray:
    """The `x` for which `x1 @ x` is `x2`, which is one vector, or matrices that broadcast with those of `x1`."""

def inv(x: ArrayLike, /) -> ndarray:
    """The inverse."""

def det(x: ArrayLike, /) -> ndarray:
    """The determinant."""

def slogdet(x: ArrayLike, /) -> SlogdetResult:
    """The determinant's sign, and the logarithm of its magnitude; 0 and minus infinity for a singular matrix."""

def cholesky(x: ArrayLike, /, *, upper: bool = False) -> ndarray:
    """The triangular factor of a positive definite matrix, of which it reads the same half."""

@overload
def qr(x: ArrayLike, /, mode: Literal['reduced'] = 'reduced') -> QRResult:
    """Orthonormal columns and an upper triangle, whose product is `x`. 'complete' makes Q square, and 'r' gives R
    alone."""

@overload
def qr(x: ArrayLike, /, mode: str = 'reduced') -> Any:
    """Orthonormal columns and an upper triangle, whose product is `x`. 'complete' makes Q square, and 'r' gives R
    alone."""

@overload
def svd(
    x: ArrayLike, /, full_matrices: bool = True, compute_uv: Literal[True] = True, hermitian: bool = False,
) -> SVDResult:
    """The singular value decomposition. With `full_matrices`, U and Vh are square; without `compute_uv`, the result is
    S alone."""

@overload
def svd(x: ArrayLike, /, full_matrices: bool = True, compute_uv: bool = True, hermitian: bool = False) -> ndarray:
    """The singular value decomposition. With `full_matrices`, U and Vh are square; without `compute_uv`, the result is
    S alone."""

def svdvals(x: ArrayLike, /) -> ndarray:
    """The singular values, falling."""

def eigh(x: ArrayLike, /, UPLO: str = 'L') -> EigResult:
    """The eigenvalues of a symmetric or Hermitian matrix, rising, and its eigenvectors as columns."""

def eigvalsh(x: ArrayLike, /, UPLO: str = 'L') -> ndarray:
    """The eigenvalues of a symmetric or Hermitian matrix, rising."""

def eig(x: ArrayLike, /) -> EigResult:
    """The eigenvalues of any square matrix, and its eigenvectors as columns. They are always complex."""

def eigvals(x: ArrayLike, /) -> ndarray:
    """The eigenvalues of any square matrix. They are always complex."""

def pinv(
    x: ArrayLike, /, rcond: ArrayLike | None = None, hermitian: bool = False, *, rtol: ArrayLike | None = 1e-15,
) -> ndarray:
    """The pseudo-inverse, in which singular values up to `rtol`, or `rcond`, times the greatest count as 0. `rtol=None`
    is the array API standard's tolerance: the longer side times the type's epsilon."""

def matrix_rank(
    x: ArrayLike, /, tol: ArrayLike | None = None, hermitian: bool = False, *, rtol: ArrayLike | None = None,
) -> ndarray:
    """How many singular values are over `tol`, or else over `rtol` times the greatest; by default as `pinv`'s None."""

def matrix_power(x: ArrayLike, n: SupportsIndex, /) -> ndarray:
    """`x` multiplied by itself, or for a negative `n` its inverse."""

def lstsq(a: ArrayLike, b: ArrayLike, rcond: SupportsFloat | None = None) -> tuple[ndarray, ...]:
    """The shortest `x` that brings `a @ x` nearest to `b`, the squared errors, the rank and the singular values. Those
    up to `rcond` times the greatest count as 0."""

def cond(x: ArrayLike, p: object = None) -> ndarray:
    """The norm of order `p` of a matrix times that of its inverse, by default the 2-norm; infinite for a singular
    one."""

def tensorsolve(a: ArrayLike, b: ArrayLike, axes: ShapeLike | None = None) -> ndarray:
    """The `x` for which `tensordot(a, x, x.ndim)` is `b`, once the given axes of `a` have been moved to its end."""

def tensorinv(a: ArrayLike, ind: SupportsIndex = 2) -> ndarray:
    """The inverse of `a` as a matrix whose rows are its first `ind` axes, with the axes of the columns first."""

def multi_dot(arrays: Iterable[ArrayLike], *, out: ndarray | None = None) -> ndarray:
    """The product of matrices, in the order that takes the fewest operations. The first and the last may be vectors."""

def norm(x: ArrayLike, ord: object = None, axis: ShapeLike | None = None, keepdims: bool = False) -> ndarray:
    """A vector norm over one axis, a matrix norm over two."""

def vector_norm(x: ArrayLike, /, *, axis: ShapeLike | None = None, keepdims: bool = False, ord: object = 2) -> ndarray:
    """The norm of all the elements along the given axes, or all axes, as one vector."""

def matrix_norm(x: ArrayLike, /, *, keepdims: bool = False, ord: object = 'fro') -> ndarray:
    """The norm of order 1, 2, infinity, their negatives, 'fro' or 'nuc'. The 2-norms and 'nuc' run on the host."""

def diagonal(x: ArrayLike, /, *, offset: SupportsIndex = 0) -> ndarray:
    """The diagonal `offset` places above the main one of the last two axes."""

def trace(x: ArrayLike, /, *, offset: SupportsIndex = 0, dtype: DTypeLike = None) -> ndarray:
    """The sum along `linalg.diagonal`."""

def outer(x1: ArrayLike, x2: ArrayLike, /) -> ndarray:
    """The matrix of the products of the elements of two vectors."""
