"""The array class. Its operators and indexing are in the extension; its methods lead to the functions."""

from __future__ import annotations

import builtins
import contextlib
import math
import operator
import pickle
from collections.abc import Iterator
from types import ModuleType
from typing import Any, NoReturn

import numpy as np

from . import (
    _core,
    _creation,
    _dispatch,
    _dtypes,
    _exchange,
    _fallback,
    _flags,
    _functions,
    _indices,
    _printing,
    _views,
    _writes,
)
from ._errors import LackingType, both
from ._typing import ArrayLike, DeviceLike, DTypeLike, ShapeLike


def _spread(arguments: tuple[Any, ...]) -> Any:
    """NumPy's methods take a tuple or its items."""
    return arguments[0] if len(arguments) == 1 else arguments


class ndarray(_core.array_base):
    """An n-dimensional array on a device, or an expression that becomes one when its values are needed.

    Make one with `asarray`, `zeros` and their kin. What is a view in NumPy shares writes with its source here too.
    An expression keeps the values that its operands had when it was written.

    Where NumPy gives a scalar, the result is a 0-d array that acts as one: it is hashable, and never changes.
    """

    __slots__ = ()
    __module__ = "lazy_array"

    def __new__(cls, shape: ShapeLike, dtype: DTypeLike = None, *, order: str | None = None) -> ndarray:
        return _creation.empty(shape, dtype, order)

    def __init__(self, *arguments: object, **keywords: object) -> None:
        """`__new__` has made the array, as `empty` does."""

    def __init_subclass__(cls) -> NoReturn:
        raise TypeError("lazy_array.ndarray cannot be subclassed")

    @property
    def device(self) -> _core.Device:
        """The device that holds the values, or will."""
        return _core.device_of(self)

    @property
    def itemsize(self) -> int:
        """The bytes of one element."""
        return _exchange.itemsize(self.dtype)

    @property
    def nbytes(self) -> int:
        """The bytes that the elements take without gaps."""
        return self.size * self.itemsize

    @property
    def flags(self) -> _flags.Flags:
        """Whether the array takes writes, and whether it lies without gaps."""
        return _flags.Flags(self)

    def setflags(self, write: bool | None = None) -> None:
        """Makes the array refuse or take writes. Its views so far stay as they are."""
        if write is not None:
            _core.set_writable(self, bool(write))

    @property
    def flat(self) -> _indices.Flat:
        """The elements by row-major position, to read, write or iterate over."""
        return _indices.Flat(self)

    @flat.setter
    def flat(self, values: ArrayLike) -> None:
        self.flat[:] = values

    @property
    def T(self) -> ndarray:
        """A view with the axes reversed."""
        return _core.transpose(self, None)

    @property
    def mT(self) -> ndarray:
        """A view with the last two axes swapped."""
        return _views.matrix_transpose(self)

    @property
    def real(self) -> ndarray:
        """A view of the real parts."""
        return self["real"] if self.dtype.kind == "c" else self

    @real.setter
    def real(self, value: ArrayLike) -> None:
        self.real[...] = value

    @property
    def imag(self) -> ndarray:
        """A view of the imaginary parts; read-only zeros for a real array."""
        return self._in_kind(_views.imag(self))

    @imag.setter
    def imag(self, value: ArrayLike) -> None:
        if self.dtype.kind != "c":
            raise both(TypeError, ValueError)(f"an array of {self.dtype} has no imaginary parts to set")
        self["imag"] = value

    def _in_kind(self, result: ndarray) -> ndarray:
        """A scalar's methods give scalars."""
        return result[()] if _core.is_scalar(self) else result

    def copy(self, order: str = "C") -> ndarray:
        """An array that shares no writes with this one. It shares memory until either is written to."""
        return self._in_kind(_creation.copy(self, order))

    def reshape(self, *shape: ShapeLike, order: str = "C", copy: bool | None = None) -> ndarray:
        """The same elements under another shape: a view if NumPy's would be one."""
        extents = _spread(shape)
        return _core.reshape(self, extents, copy) if order == "C" else _views.reshape(self, extents, order, copy=copy)

    def transpose(self, *axes: ShapeLike | None) -> ndarray:
        """A view with the axes in the given order, or reversed."""
        return _core.transpose(self, _spread(axes) if axes else None)

    def flatten(self, order: str = "C") -> ndarray:
        """A copy with one axis."""
        return _creation.copy(_views.ravel(self, order))

    def conj(self, out: ndarray | None = None) -> ndarray:
        """The complex conjugate; any other array itself."""
        if self.dtype.kind == "c":
            return _functions.conj(self, out)
        return _writes.delivered(self, out, broadcasts=True)

    def fill(self, value: ArrayLike) -> None:
        """Sets every element."""
        if self.dtype.kind != "V" and _views.ndim(value) > 0:
            raise both(ValueError, TypeError)(
                f"fill: takes one value, not shape {_views.shape(value)}; a[...] = x broadcasts"
            )
        self[...] = value

    def astype(
        self,
        dtype: DTypeLike,
        order: str = "K",
        casting: str = "unsafe",
        subok: bool = True,
        copy: bool = True,
        *,
        device: DeviceLike = None,
    ) -> Any:
        """The values converted to another type; a NumPy array, if that is one that ours cannot hold."""
        try:
            return _creation.astype(self, dtype, order, casting, copy=copy, device=device)
        except LackingType:
            return _fallback.call("astype for this type", lambda host: host.astype(dtype, order, casting), [self], {})

    def view(self, dtype: Any = None, type: Any = None) -> Any:
        """A view of the same bytes as another type. If that has another size, the last axis makes up for it."""
        if isinstance(dtype, builtins.type) and issubclass(dtype, (ndarray, np.ndarray)):
            dtype, type = None, dtype
        wanted = self.dtype if dtype is None else np.dtype(dtype)
        if type in (None, ndarray, np.ndarray) and wanted.subdtype is None:
            with contextlib.suppress(LackingType):
                return self._in_kind(_core.retyped_view(_core.as_writable(self), wanted))
        kind = np.ndarray if type in (None, ndarray) else type
        return _fallback.call("view of this type", lambda host: host.view(wanted, kind), [self], {})

    def byteswap(self, inplace: bool = False) -> ndarray:
        """Each number with its bytes in reverse order."""
        swapped = _functions.byteswap(self)
        return _writes.delivered(swapped, self) if inplace else self._in_kind(_core.as_writable(swapped).copy("A"))

    def resize(self, *new_shape: ShapeLike, refcheck: bool = True) -> None:
        """Takes another shape of the same size. For another size, the function `resize` makes a new array."""
        extents = _functions.broadcast_shapes(_spread(new_shape))
        if math.prod(extents) != self.size:
            raise ValueError("resize: an array cannot grow or shrink in place; use the function resize, or pad")
        self.shape = extents

    def sort(self, axis: int = -1, kind: str | None = None, order: Any = None, *, stable: bool | None = None) -> None:
        """Sorts in place."""
        self[...] = _functions.sort(self, axis, kind, order)

    def partition(self, kth: ArrayLike, axis: int = -1, kind: str = "introselect", order: Any = None) -> None:
        """Partitions in place."""
        self[...] = _functions.partition(self, kth, axis, kind, order)

    def choose(self, *choices: Any, out: ndarray | None = None, mode: str = "raise") -> ndarray:
        """For each element, that of the choice at its position."""
        return _functions.choose(self, _spread(choices), out, mode)

    def compress(self, condition: ArrayLike, axis: int | None = None, out: ndarray | None = None) -> ndarray:
        """The slices along an axis, or the elements in row-major order, for which the conditions are true."""
        return _functions.compress(condition, self, axis, out)

    def put(self, indices: ArrayLike, values: ArrayLike, mode: str = "raise") -> None:
        """Writes values at row-major positions, as the function `put` does."""
        _writes.put(self, indices, values, mode)

    def item(self, *position: int | tuple[int, ...]) -> Any:
        """Waits, and gives one element as a Python value: the only one, or one by flat position or by index."""
        index = position[0] if len(position) == 1 and isinstance(position[0], tuple) else position
        element = self if not index else self.reshape(-1)[index] if len(index) == 1 else self[index]
        return _exchange.host_element(element).tolist()

    def tolist(self) -> Any:
        """Waits, and gives the elements as nested lists."""
        return _exchange.asnumpy(self).tolist()

    def tobytes(self, order: str = "C") -> bytes:
        """Waits, and gives the elements' bytes in row-major order, or with "F" in column-major order."""
        return _exchange.asnumpy(self.T if _creation.resolved_order(order, self) == "F" else self).tobytes()

    def tofile(self, fid: Any, /, sep: str = "", format: str = "%s") -> None:
        """Waits, and writes the elements in row-major order: their bytes, or with a separator, text."""
        _exchange.asnumpy(self).tofile(fid, sep, format)

    def dumps(self) -> bytes:
        """The array's pickle."""
        return pickle.dumps(self)

    def dump(self, file: Any) -> None:
        """Writes the array's pickle to a file, or to a path."""
        with contextlib.nullcontext(file) if hasattr(file, "write") else open(file, "wb") as stream:
            pickle.dump(self, stream)

    def to_device(self, device: DeviceLike, /, *, stream: object = None) -> ndarray:
        """The same values on another device or queue."""
        if stream is not None:
            raise ValueError("to_device: there are no streams; a queue is a device, from Device.new_queue")
        return self._in_kind(_creation.asarray(self, device=device))

    def __iter__(self) -> Iterator[ndarray]:
        count = len(self)
        # Storing a view stores its base, which is too much for a small part.
        if self.base is None or 2 * self.size >= self.base.size:
            _core.eval(self)
        return (self[position] for position in range(count))

    def __reversed__(self) -> Iterator[ndarray]:
        return iter(self[::-1])

    def __contains__(self, value: ArrayLike) -> bool:
        return bool(_functions.any(self == value))

    def _one_number(self) -> ndarray:
        if self.size != 1:
            raise TypeError(f"an array of shape {self.shape} is not one number")
        return self if self.ndim == 0 else self[(0,) * self.ndim]

    def _number(self) -> Any:
        if (known := _core.known_number(self)) is not None:
            return known
        if self.dtype.kind in "Mm":
            raise TypeError(f"{self.dtype} is no number; astype converts it to the int64 that counts its unit")
        return _exchange.host_element(self._one_number()).item()

    def _truth(self) -> bool:
        known = _core.known_number(self)
        return bool(_exchange.host_element(self) if known is None else known)

    def __int__(self) -> int:
        return int(self._number())

    def __float__(self) -> float:
        return float(self._number())

    def __complex__(self) -> complex:
        return complex(self._number())

    def __index__(self) -> int:
        if self.dtype.kind not in "iu" or self.ndim > 0:
            raise TypeError(f"only a 0-d integer array is an index, not {self.dtype} of shape {self.shape}")
        return operator.index(self._number())

    def __round__(self, ndigits: int | None = None) -> Any:
        return round(self._number()) if ndigits is None else _functions.round(self._one_number(), ndigits)

    def __trunc__(self) -> int:
        return int(self)

    def __floor__(self) -> int:
        return math.floor(self._number())  # type: ignore[no-any-return]

    def __ceil__(self) -> int:
        return math.ceil(self._number())  # type: ignore[no-any-return]

    def __hash__(self) -> int:
        if not _core.is_scalar(self):
            raise TypeError("unhashable type: an array can change; a reduction or an element is a hashable scalar")
        value = _exchange.host_element(self)[()]
        # A NaN's hash follows its address, which differs at each read.
        return hash(value) if value == value else object.__hash__(self)

    def __divmod__(self, other: ArrayLike) -> tuple[ndarray, ndarray]:
        return self // other, self % other

    def __rdivmod__(self, other: ArrayLike) -> tuple[ndarray, ndarray]:
        quotient, rest = _functions.divmod(other, self)
        return quotient, rest

    def __imatmul__(self, other: ArrayLike, /) -> ndarray:
        if not _dtypes.can_cast(common := _dtypes.result_type(self, _creation.asarray(other)), self.dtype, "same_kind"):
            raise TypeError(f"matmul: a result of {common} does not fit an array of {self.dtype}")
        product = _functions.matmul(self, other)
        if product.shape != self.shape:
            raise ValueError(f"matmul: a result of shape {product.shape} does not fit an array of shape {self.shape}")
        _writes.copyto(self, product)
        return self

    def __str__(self) -> str:
        return _printing.array_str(self)

    def __repr__(self) -> str:
        return _printing.array_repr(self)

    def __format__(self, specification: str) -> str:
        return format(_exchange.asnumpy(self), specification) if specification else str(self)

    def __copy__(self) -> ndarray:
        return self.copy("K")

    def __deepcopy__(self, memo: object) -> ndarray:
        return self.copy("K")

    def __reduce__(self) -> tuple[Any, ...]:
        if _core.is_scalar(self):
            return operator.getitem, (_creation.asarray(self), ())
        return _dispatch.namespace().asarray, (_exchange.host_copy(self, "A"), self.dtype)

    def __array_namespace__(self, /, *, api_version: str | None = None) -> ModuleType:
        if api_version not in (None, "2021.12", "2022.12", "2023.12", "2024.12", "2025.12"):
            raise ValueError(f"version {api_version!r} of the array API standard is not supported")
        return _dispatch.namespace()

    __array__ = _exchange.to_numpy
    __array_interface__ = property(_exchange.image_interface)
    to_numpy = _exchange.to_numpy
    __array_priority__ = 100.0
    __array_ufunc__ = _dispatch.array_ufunc
    __array_function__ = _dispatch.array_function
    __dlpack__ = _exchange.to_dlpack
    __dlpack_device__ = _exchange.dlpack_device

    # These functions take the array first, and so serve as methods.
    ravel = _views.ravel
    squeeze = _views.squeeze
    swapaxes = _views.swapaxes
    diagonal = _views.diagonal
    repeat = _functions.repeat
    take = _functions.take
    clip = _functions.clip
    round = _functions.round
    conjugate = conj
    sum = _functions.sum
    prod = _functions.prod
    min = _functions.min
    max = _functions.max
    mean = _functions.mean
    var = _functions.var
    std = _functions.std
    any = _functions.any
    all = _functions.all
    argmin = _functions.argmin
    argmax = _functions.argmax
    cumsum = _functions.cumsum
    cumprod = _functions.cumprod
    argsort = _functions.argsort
    argpartition = _functions.argpartition
    nonzero = _functions.nonzero
    searchsorted = _functions.searchsorted
    dot = _functions.dot
    trace = _functions.trace


_core.set_array_class(ndarray, _creation.asarray)
