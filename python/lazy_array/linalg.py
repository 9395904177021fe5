"""Linear algebra on the matrices in the last two axes.

Solvers run as kernels or through LAPACK, and the other factorisations through LAPACK. Those that can fail run at the
call, which raises `LinAlgError`.
"""

import numpy as _np

from . import _fallback, _registry, _views
from ._typing import ArrayLike, ndarray


def diagonal(x: ArrayLike, /, *, offset: int = 0) -> ndarray:
    """A read-only view of the diagonal `offset` places above the main one of the last two axes."""
    return _views.diagonal(x, offset, -2, -1)


_members = _registry.members_of("linalg")
_members.update(LinAlgError=_np.linalg.LinAlgError, diagonal=diagonal, matrix_transpose=_views.matrix_transpose)
__all__ = list(_members)
globals().update(_members)
__getattr__ = _fallback.lookup_in(_np.linalg)
