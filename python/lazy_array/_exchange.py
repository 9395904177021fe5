"""Moving elements between NumPy arrays and the device, and DLPack."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

import lazy_array as xp

from . import _core
from ._typing import ArrayLike, DeviceLike, DTypeLike

if TYPE_CHECKING:
    from ._array import ndarray

__all__ = ["asnumpy", "from_dlpack"]

HostArray = np.ndarray[Any, Any]
_DLPACK_CPU = (1, 0)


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


def _from_host(host: HostArray, dtype: np.dtype[Any], *, borrow: bool) -> ndarray:
    """An array on the current device with a copy of the elements, or over their own memory."""
    if host.flags.f_contiguous and not host.flags.c_contiguous and dtype.subdtype is None:
        return _from_host(host.T, dtype, borrow=borrow).T
    elements = _laid_out(host, dtype)
    if borrow and host.size > 0 and not np.may_share_memory(elements, host):
        raise ValueError(f"asarray: copy=False needs elements of {dtype} that lie without gaps")
    return (_core.borrow if borrow else _core.upload)(_bytes_of(elements), dtype, elements.shape)


def _looks_shared(source: object, host: HostArray) -> bool:
    """Whether a program would expect its writes to an array of `source` to reach it, as with a file or a buffer."""
    if isinstance(source, np.memmap):
        return source.mode is not None and np.may_share_memory(source, host)
    return isinstance(host.base, memoryview) and not isinstance(source, (np.ndarray, np.generic))


def from_object(source: object, dtype: np.dtype[Any] | None, *, copy: bool | None, shared: bool = False) -> ndarray:
    """An array on the current device from whatever `numpy.asarray` takes.

    A copy that nobody asked for refuses writes if the source is `shared`, or looks it, since they would not arrive.
    """
    host = np.asarray(source, None if dtype is None else dtype.base, copy=False if copy is False else None)
    if dtype is None or dtype.kind in "Mm":
        dtype = _core.dtype(native(host.dtype))
    array = _core.as_writable(_from_host(host, dtype, borrow=copy is False))
    loses_writes = not host.flags.writeable if copy is False else not copy and (shared or _looks_shared(source, host))
    return _core.refuse_writes(array) if loses_writes else array


def asnumpy(x: ArrayLike, /) -> HostArray:
    """Waits, and gives the values as a new NumPy array. Vectors get a last axis."""
    array = xp.asarray(x)
    host = np.zeros(array.shape, _carrier(array.dtype))
    _core.download(array, _bytes_of(host))
    return _contents(host, array.dtype)


def host_element(x: ndarray) -> HostArray:
    """The only element, as a 0-d NumPy array."""
    dtype = x.dtype
    return _contents(np.ndarray((), _carrier(dtype), _core.item_bytes(x)), dtype)


def _exported(x: ndarray, *, writable: bool = False) -> HostArray:
    """A NumPy array that later writes to `x` leave alone. It is over the memory of a CPU device where it can be."""
    if x.device.is_gpu or x.size == 0:
        host = asnumpy(x)
    else:
        memory = _core.map_for_writing(x) if writable else _core.map(x)
        host = _contents(np.frombuffer(memory, _carrier(x.dtype)).reshape(x.shape), x.dtype)
    host.flags.writeable = writable
    return host


def _why_copied(x: ndarray) -> str | None:
    if x.device.is_gpu:
        return f"an array on {x.device.name} cannot reach the host without a copy"
    if x.dtype.names is not None and _carrier(x.dtype) != x.dtype:
        return "packed structs cannot reach the host without a copy, since the device holds them aligned"
    return None


def to_numpy(self: ndarray, dtype: DTypeLike = None, copy: bool | None = None) -> HostArray:
    """NumPy's protocol. Unless a copy is asked for the result is read-only, so that no write meant for us is lost."""
    if copy is False and (reason := _why_copied(self)):
        raise ValueError(reason)
    return np.asarray(asnumpy(self) if copy else _exported(self), dtype, copy=False if copy is False else None)


def dlpack_device(self: ndarray, /) -> tuple[int, int]:
    """DLPack's type and number of the device that an export is on: the host, even for an array on a GPU."""
    return _DLPACK_CPU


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
    if dl_device is not None and tuple(dl_device) != _DLPACK_CPU:
        raise BufferError(f"__dlpack__: an array can be exported to the CPU, not to device {dl_device}")
    # Before version 1, DLPack could not mark memory as read-only, so such a consumer shares it only by insisting.
    marks_read_only = max_version is not None and max_version[0] >= 1
    if copy is False and (reason := _why_copied(self)):
        raise BufferError(f"__dlpack__: {reason}")
    try:
        host = _exported(self, writable=copy is False and not marks_read_only)
    except ValueError as failure:
        raise BufferError(f"__dlpack__: {failure}") from None
    # NumPy marks the capsule as a copy only if it makes that copy itself.
    return host.__dlpack__(max_version=max_version, copy=bool(copy or (copy is None and not marks_read_only)))


def from_dlpack(x: Any, /, *, device: DeviceLike = None, copy: bool | None = None) -> ndarray:
    """An array with the values of another library's. With `copy=False` it shares their memory.

    By default it is a copy that refuses writes, since they would not reach the other array; `copy=True` takes them.
    """
    if isinstance(x, xp.ndarray):
        return xp.asarray(x, device=device, copy=copy)
    on_host = tuple(x.__dlpack_device__()) == _DLPACK_CPU
    host = np.from_dlpack(x) if on_host else np.from_dlpack(x, device="cpu", copy=copy)
    try:
        with xp.device_scope(device):
            return from_object(host, None, copy=copy, shared=True)
    except ValueError as failure:
        raise BufferError(str(failure)) from None
