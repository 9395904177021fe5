from ._array import ndarray as ndarray
