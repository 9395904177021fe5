"""The common special functions, under the names that `scipy.special` has for them. They fuse."""

from ._functions import erfinv, expit, gammaln, i0, logit, logsumexp, ndtr, ndtri
from ._table import erf, erfc

__all__ = ["erf", "erfc", "erfinv", "expit", "gammaln", "i0", "logit", "logsumexp", "ndtr", "ndtri"]
