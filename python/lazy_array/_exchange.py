"""Moving elements between NumPy arrays and the device, and DLPack."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from . import _core, _functions
from ._typing import ArrayLike, DTypeLike, ndarray

__all__ = ["asnumpy"]

HostArray = np.ndarray[Any, Any]
DLPACK_CPU = (1, 0)
# Gaps of fewer bytes are not worth a mapping of their own.
_LEAST_RESERVED = 1 << 16


def _carrier(dtype: np.dtype[Any]) -> np.dtype[Any]:
    """An element as the device has it. NumPy spreads a vector over a further axis, so it travels as a struct."""
    if dtype.subdtype is not None:
        return np.dtype({"names": ["vector"], "formats": [dtype], "itemsize": _core.itemsize(dtype)})
    return dtype if dtype.names is None else _core.device_dtype(dtype)


def itemsize(dtype: np.dtype[Any]) -> int:
    """The bytes of one element: NumPy's, except that a vector of three takes the room of four."""
    return dtype.itemsize if dtype.subdtype is None else _core.itemsize(dtype)


def native(dtype: np.dtype[Any]) -> np.dtype[Any]:
    """The type in the host's byte order, which is the only one that arrays have."""
    return dtype if dtype.isnative and dtype.names is None else dtype.newbyteorder("=")


def _contents(carrier: HostArray, dtype: np.dtype[Any]) -> HostArray:
    """Undoes `_carrier`, in the same memory unless a struct is packed."""
    if dtype.subdtype is not None:
        return carrier["vector"]
    if dtype.names is None or carrier.dtype == dtype:
        return carrier
    packed = np.zeros(carrier.shape, dtype)
    packed[...] = carrier
    return packed


def _bytes_of(host: HostArray) -> HostArray:
    return host.reshape(-1).view(np.uint8)


def _laid_out(host: HostArray, dtype: np.dtype[Any]) -> HostArray:
    """The elements in row-major order as the device has them, in the same memory if they are so already."""
    if dtype.subdtype is None:
        return np.asarray(host, _carrier(dtype), order="C")
    if host.shape[-1:] != dtype.shape:
        raise ValueError(f"asarray: vectors of {dtype.shape[0]} components do not come from shape {host.shape}")
    carrier = _carrier(dtype)
    if host.dtype == dtype.base and host.flags.c_contiguous and carrier.itemsize == dtype.itemsize:
        return host.view(carrier)[..., 0]
    padded = np.zeros(host.shape[:-1], carrier)
    padded["vector"] = host
    return padded


def _inverse(axes: Sequence[int]) -> list[int]:
    return sorted(range(len(axes)), key=axes.__getitem__)


def _from_host(host: HostArray, dtype: np.dtype[Any], axes: Sequence[int], *, borrow: bool) -> ndarray:
    """An array on the current device with a copy of the elements, or over their own memory.

    `axes` is their order in memory; without any, it is row-major.
    """
    elements = _laid_out(host.transpose(axes) if axes else host, dtype)
    if not borrow:
        return _core.upload(_bytes_of(elements), dtype, elements.shape, axes)
    if host.size > 0 and not np.may_share_memory(elements, host):
        raise ValueError(f"asarray: copy=False needs elements of {dtype} that lie without gaps")
    whole = _core.borrow(_bytes_of(elements), dtype, elements.shape)
    return whole.transpose(_inverse(axes)) if axes else whole


def _looks_shared(source: object, host: HostArray) -> bool:
    """Whether a program would expect its writes to an array of `source` to reach it, as with a file or a buffer."""
    if isinstance(source, np.memmap):
        return source.mode is not None and np.may_share_memory(source, host)
    return isinstance(host.base, memoryview) and not isinstance(source, (np.ndarray, np.generic))


def from_object(
    source: object, dtype: np.dtype[Any] | None, order: Any = None, *, copy: bool | None, shared: bool = False
) -> ndarray:
    """An array on the current device from whatever `numpy.asarray` takes.

    A copy that nobody asked for refuses writes if the source is `shared`, or looks it, since they would not arrive.
    """
    host = np.asarray(source, None if dtype is None else dtype.base, order, copy=False if copy is False else None)
    if dtype is None or dtype.kind in "Mm":
        dtype = _core.dtype(native(host.dtype))
    axes: Sequence[int] = ()
    if (order == "F" or not host.flags.c_contiguous) and dtype.subdtype is None:
        axes = _core.order_of_copy(host, order or "K") if copy or order == "F" else _core.iteration_order([host])
    array = _from_host(host, dtype, axes, borrow=copy is False)
    loses_writes = not host.flags.writeable if copy is False else not copy and (shared or _looks_shared(source, host))
    return _core.refuse_writes(array) if loses_writes else array


def asnumpy(x: ArrayLike, /) -> HostArray:
    """Waits, and gives the values as a new row-major NumPy array. Vectors get a last axis."""
    array = x if isinstance(x, ndarray) else _functions.asarray(x)
    host = np.zeros(array.shape, _carrier(array.dtype))
    _core.download(array, _bytes_of(host))
    return _contents(host, array.dtype)


def host_copy(x: ndarray, order: str) -> HostArray:
    """A new NumPy array with the memory order that `x.copy(order)` has."""
    axes = _core.order_of_copy(x, order)
    if list(axes) == sorted(axes):
        return asnumpy(x)
    if x.base is None:
        _core.eval(x)
    host = asnumpy(x.transpose(axes))
    return host.transpose(*_inverse(axes), *range(x.ndim, host.ndim))


def host_element(x: ndarray) -> HostArray:
    """The only element, as a 0-d NumPy array."""
    dtype = x.dtype
    return _contents(np.ndarray((), _carrier(dtype), _core.item_bytes(x)), dtype)


def _over(memory: Any, offset: int, x: ndarray) -> HostArray:
    """The NumPy array with the shape and strides of `x` whose first element is at an offset in some memory."""
    if x.dtype.subdtype is None:
        return np.ndarray(x.shape, x.dtype, memory, offset, x.strides)
    return _contents(np.ndarray(x.shape, _carrier(x.dtype), memory, offset, x.strides), x.dtype)


def _copy_with_strides(x: ndarray) -> HostArray:
    """Code that reads `x.strides` and then converts `x`, as callers of NumPy's `as_strided` do, needs them to agree."""
    if x.size == 0:
        return _over(bytearray(x.itemsize), 0, x)
    once = (*(slice(None if stride else 1) for stride in x.strides), ...)
    values = host_copy(x[once] if 0 in x.strides else x, "K")
    if values.strides[: x.ndim] == x.strides:
        return values
    reaches = [stride * (extent - 1) for extent, stride in zip(x.shape, x.strides, strict=True)]
    size = sum(map(abs, reaches)) + x.itemsize
    memory = _core.reserve(size) if size > 2 * values.nbytes + _LEAST_RESERVED else np.zeros(size, np.uint8)
    if memory is None:
        # Only an expression can have gaps wider than the host's addresses.
        return asnumpy(x)
    host = _over(memory, -sum(each for each in reaches if each < 0), x)
    host[once] = values
    return host


def _own_memory(x: ndarray, *, insists: bool, writable: bool) -> tuple[object, int] | None:
    """Host memory that holds the array, and the offset of its first element."""
    if x.device.is_gpu:
        return _core.lent_memory(x) if insists and not writable else None
    return _core.map_for_writing(x) if writable else _core.lent_memory(x) or _core.map(x, insists)


def _exported(x: ndarray, *, may_copy: bool, writable: bool = False) -> HostArray:
    """A NumPy array with the strides of `x`. Later writes to `x` leave it alone, unless `x` borrows its memory."""
    if x.size > 0 and (found := _own_memory(x, insists=not may_copy, writable=writable)):
        host = _over(*found, x)
    elif may_copy or x.size == 0:
        host = _copy_with_strides(x)
    elif x.device.is_gpu:
        raise ValueError(f"an array on {x.device.name} cannot reach the host without a copy")
    else:
        raise ValueError("packed structs cannot reach the host without a copy, since the device holds them aligned")
    host.flags.writeable = writable
    return host


def to_numpy(self: ndarray, dtype: DTypeLike = None, copy: bool | None = None) -> HostArray:
    """NumPy's protocol. Unless a copy is asked for the result is read-only, so that no write meant for us is lost."""
    host = host_copy(self, "K") if copy else _exported(self, may_copy=copy is None)
    return np.asarray(host, dtype, copy=False if copy is False else None)


def image_interface(self: ndarray) -> dict[str, Any]:
    """NumPy's older protocol, which Pillow insists on. It knows nothing of `copy=`, so only images have it."""
    if self.ndim not in (2, 3) or self.dtype.char not in "?BH" or self.size == 0:
        raise AttributeError("only an image of bool, uint8 or uint16 has __array_interface__; use numpy.asarray")
    host = to_numpy(self)
    first, end = np.lib.array_utils.byte_bounds(host)
    ascending = host[tuple(slice(None, None, -1 if stride < 0 else 1) for stride in host.strides)]
    # Unlike an address, a buffer keeps the memory alive.
    memory = np.lib.stride_tricks.as_strided(ascending, [(end - first) // host.itemsize], [host.itemsize])
    return {**host.__array_interface__, "data": memory, "offset": host.ctypes.data - first, "strides": host.strides}


def dlpack_device(self: ndarray, /) -> tuple[int, int]:
    """DLPack's type and number of the device that an export is on: the host, even for an array on a GPU."""
    return DLPACK_CPU


def to_dlpack(
    self: ndarray,
    /,
    *,
    stream: object = None,
    max_version: tuple[int, int] | None = None,
    dl_device: tuple[int, int] | None = None,
    copy: bool | None = None,
) -> object:
    """Waits, and exports the values in host memory: read-only and without a copy where that is possible."""
    if stream is not None:
        raise ValueError("__dlpack__: there are no streams")
    if dl_device is not None and tuple(dl_device) != DLPACK_CPU:
        raise BufferError(f"__dlpack__: an array can be exported to the CPU, not to device {dl_device}")
    # Before version 1, DLPack could not mark memory as read-only, so such a consumer shares it only by insisting.
    marks_read_only = max_version is not None and max_version[0] >= 1
    try:
        host = _exported(self, may_copy=copy is not False, writable=copy is False and not marks_read_only)
    except ValueError as failure:
        raise BufferError(f"__dlpack__: {failure}") from None
    # DLPack counts strides in elements, which those of a struct's field need not be.
    needs_copy = not marks_read_only or any(stride % host.itemsize for stride in host.strides)
    # NumPy marks the capsule as a copy only if it makes that copy itself.
    return host.__dlpack__(max_version=max_version, copy=bool(copy or (copy is None and needs_copy)))
