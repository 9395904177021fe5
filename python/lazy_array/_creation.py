"""Making arrays. Apart from `asarray` and its kin, these make index arithmetic, not memory."""

from __future__ import annotations

from typing import Any

import numpy as np

from . import _core, _exchange, _functions
from ._dtypes import can_cast
from ._errors import LackingType
from ._runtime import device_scope
from ._traced_numbers import TracedNumber
from ._typing import ArrayLike, DeviceLike, DTypeLike, ShapeLike, ndarray

__all__ = [
    "arange", "array", "asanyarray", "asarray", "ascontiguousarray", "asfortranarray", "astype", "copy", "empty",
    "empty_like", "eye", "from_dlpack", "frombuffer", "full", "full_like", "ones", "ones_like", "zeros", "zeros_like",
]  # fmt: skip


def placed(array: ndarray, device: DeviceLike) -> ndarray:
    """The array on a device, if one is named, and never as a scalar."""
    if device is not None and array.device != _core.find_device(device):
        array = _core.in_order(_core.to_device(array, device), _core.order_of_copy(array, "K"))
    return _core.as_writable(array)


def resolved_order(order: str | None, model: ndarray | _exchange.HostArray) -> str:
    """The letter "C", "F" or "K". The order "A" is "F" for a model that is column-major and not row-major."""
    if order not in (None, "C", "F", "A", "K"):
        raise ValueError(f'the order is "C", "F", "A" or "K", not {order!r}')
    if order == "A":
        return "F" if model.flags.fnc else "C"
    return order or "K"


def _has_order(array: ndarray, order: str | None) -> bool:
    return order in (None, "A", "K") or _core.is_contiguous(array, resolved_order(order, array) == "F")


def _fresh(array: ndarray, order: str | None, device: DeviceLike) -> ndarray:
    if order not in (None, "C", "F"):
        raise ValueError(f'the order of a new array is "C" or "F", not {order!r}')
    return placed(_core.in_order(array, range(array.ndim)[::-1]) if order == "F" else array, device)


def _starts_with_array(obj: object) -> bool:
    while isinstance(obj, (list, tuple)) and obj:
        obj = obj[0]
    return isinstance(obj, ndarray)


def asarray(
    obj: object,
    /,
    dtype: DTypeLike = None,
    order: str | None = None,
    *,
    device: DeviceLike = None,
    copy: bool | None = None,
    like: object = None,
) -> ndarray:
    """An array with the values of an array, a NumPy array, a buffer, a number or nested lists.

    Host values are copied, so changing them later changes nothing here. With `copy=False` the array lies over their
    memory instead: expressions read it when they run, and writes reach it by the next `synchronize`. The copy of a
    memory map or a buffer refuses writes, which would not reach it, unless `copy=True` asks for one.
    """
    wanted = None if dtype is None else _core.dtype(dtype)
    if isinstance(obj, ndarray):
        converts = wanted is not None and wanted != obj.dtype
        if order == "A" and converts and not obj.flags.fnc:
            order = "K"
        differs = not _has_order(obj, order) or converts
        result = placed(_core.converted(obj, wanted, order or "K") if differs or copy else obj, device)
        if copy is False and result is not obj and (differs or result.device != obj.device):
            raise ValueError("asarray: another type, order or device needs a copy")
        return result
    if isinstance(obj, (list, tuple)) and copy is not False and _starts_with_array(obj):
        stacked = _functions.stack([asarray(each, wanted) for each in obj], 0)
        return asarray(_core.in_order(stacked, ()), order=order, device=device)
    if type(obj) is TracedNumber and copy is not False and (wanted is None or wanted.kind in "fc"):
        return _core.as_writable(_functions.full((), obj, wanted))
    if isinstance(obj, np.ma.MaskedArray):
        raise TypeError("asarray: a masked array would lose its mask; pass its data or its filled values")
    with device_scope(device):
        return _exchange.from_object(obj, wanted, order, copy=copy)


def array(
    object: object,
    dtype: DTypeLike = None,
    *,
    copy: bool | None = True,
    order: str | None = None,
    subok: bool = False,
    ndmin: int = 0,
    like: object = None,
    device: DeviceLike = None,
) -> ndarray:
    """As `asarray`, but a copy by default, and with at least `ndmin` axes."""
    result = asarray(object, dtype, order, device=device, copy=copy)
    return result[(None,) * (ndmin - result.ndim)] if ndmin > result.ndim else result


def asanyarray(
    a: object,
    dtype: DTypeLike = None,
    order: str | None = None,
    *,
    device: DeviceLike = None,
    copy: bool | None = None,
    like: object = None,
) -> ndarray:
    """As `asarray`: there are no subclasses to keep."""
    return asarray(a, dtype, order, device=device, copy=copy)


def ascontiguousarray(a: object, dtype: DTypeLike = None, *, like: object = None) -> ndarray:
    """A row-major array with at least one axis. Layout never limits what a function takes."""
    return array(a, dtype, copy=None, order="C", ndmin=1)


def asfortranarray(a: object, dtype: DTypeLike = None, *, like: object = None) -> ndarray:
    """A column-major array with at least one axis."""
    return array(a, dtype, copy=None, order="F", ndmin=1)


def frombuffer(
    buffer: Any, dtype: DTypeLike = None, count: int = -1, offset: int = 0, *, like: object = None
) -> ndarray:
    """A copy of the elements in a buffer. It refuses writes, which would not reach the buffer."""
    element = _core.dtype(dtype)
    return _exchange.from_object(np.frombuffer(buffer, element, count, offset), element, copy=None, shared=True)


def from_dlpack(x: Any, /, *, device: DeviceLike = None, copy: bool | None = None) -> ndarray:
    """An array with the values of another library's. With `copy=False` it shares their memory.

    By default it is a copy that refuses writes, since they would not reach the other array; `copy=True` takes them.
    """
    if isinstance(x, ndarray):
        return asarray(x, device=device, copy=copy)
    on_host = tuple(x.__dlpack_device__()) == _exchange.DLPACK_CPU
    host = np.from_dlpack(x) if on_host else np.from_dlpack(x, device="cpu", copy=copy)
    try:
        with device_scope(device):
            return _exchange.from_object(host, None, copy=copy, shared=True)
    except ValueError as failure:
        raise BufferError(str(failure)) from None


def copy(a: ArrayLike, order: str = "K", subok: bool = False) -> ndarray:
    """An array that shares no writes with `a`. It shares memory until either is written to."""
    if order in ("C", "K") and isinstance(a, ndarray):
        return _core.as_writable(_core.converted(a, None, order))
    return asarray(a, order=order, copy=True)


def astype(
    x: ndarray,
    /,
    dtype: DTypeLike,
    order: str = "K",
    casting: str = "unsafe",
    subok: bool = True,
    copy: bool = True,
    *,
    device: DeviceLike = None,
) -> ndarray:
    """The values converted to another type. Floats saturate on the way to integers, and NaN gives 0."""
    if casting != "unsafe" and not can_cast(x, dtype, casting):
        raise TypeError(f"astype: {x.dtype} does not convert to {np.dtype(dtype)} under the rule {casting!r}")
    if copy and device is None:
        result = _core.converted(x, np.dtype(dtype), order or "K")
    else:
        values = asarray(x)
        # Unlike `asarray`, this leaves no gaps under the order "A".
        letter = resolved_order(order, values) if order == "A" else order
        result = asarray(values, np.dtype(dtype), letter, device=device, copy=True if copy else None)
    return result[()] if _core.is_scalar(x) else _core.as_writable(result)


def arange(
    start: Any = None,
    stop: Any = None,
    step: Any = 1,
    dtype: DTypeLike = None,
    *,
    device: DeviceLike = None,
    like: object = None,
) -> ndarray:
    """Evenly spaced numbers, dates or durations from `start`, or 0, up to `stop`."""
    try:
        return _functions.arange(start, stop, step, dtype, device=device)
    except TypeError:
        kinds = {np.dtype(dtype).kind, *(np.asarray(each).dtype.kind for each in (start, stop))}
        if kinds.isdisjoint("Mm"):
            raise
    raise LackingType("arange: only NumPy reads dates, and knows the unit that several have in common")


def zeros(
    shape: ShapeLike,
    dtype: DTypeLike = None,
    order: str | None = None,
    *,
    device: DeviceLike = None,
    like: object = None,
) -> ndarray:
    """An array of zeros; float64 by default."""
    return _fresh(_functions.zeros(shape, dtype), order, device)


def empty(
    shape: ShapeLike,
    dtype: DTypeLike = None,
    order: str | None = None,
    *,
    device: DeviceLike = None,
    like: object = None,
) -> ndarray:
    """An array to be written to; its values are unspecified until then."""
    return zeros(shape, dtype, order, device=device)


def ones(
    shape: ShapeLike,
    dtype: DTypeLike = None,
    order: str | None = None,
    *,
    device: DeviceLike = None,
    like: object = None,
) -> ndarray:
    """An array of ones; float64 by default."""
    return full(shape, 1, np.dtype(dtype), order, device=device)


def full(
    shape: ShapeLike,
    fill_value: ArrayLike,
    dtype: DTypeLike = None,
    order: str | None = None,
    *,
    device: DeviceLike = None,
    like: object = None,
) -> ndarray:
    """An array in which every element is `fill_value`, whose type it has by default."""
    if dtype is not None and type(fill_value) is int and np.dtype(dtype).kind in "fc":
        fill_value = float(fill_value)
    if isinstance(fill_value, (list, tuple)):
        fill_value = asarray(fill_value, dtype)
    return _fresh(_functions.full(shape, fill_value, dtype), order, device)


def eye(
    n_rows: int | None = None,
    n_cols: int | None = None,
    /,
    k: int = 0,
    dtype: DTypeLike = None,
    order: str | None = None,
    *,
    N: int | None = None,
    M: int | None = None,
    device: DeviceLike = None,
    like: object = None,
) -> ndarray:
    """Ones on the `k`th diagonal above the main one, zeros elsewhere. `N` and `M` are NumPy's names for the extents."""
    rows: Any = N if n_rows is None else n_rows
    return _fresh(_functions.eye(rows, M if n_cols is None else n_cols, k, dtype), order, device)


def _like(
    x: ArrayLike,
    fill_value: ArrayLike | None,
    dtype: DTypeLike,
    order: str,
    shape: ShapeLike | None,
    device: DeviceLike,
) -> ndarray:
    """Zeros if there is no value, since every type has those."""
    model = x if isinstance(x, (ndarray, np.ndarray)) else np.asarray(x)
    extents = model.shape if shape is None else shape
    element = _exchange.native(model.dtype) if dtype is None else dtype
    made = zeros(extents, element) if fill_value is None else full(extents, fill_value, element)
    letter = resolved_order(order, model)
    _core.in_order(made, _core.order_of_copy(model if letter == "K" else made, letter))
    return placed(made, x.device if device is None and isinstance(x, ndarray) else device)


def zeros_like(
    x: ArrayLike,
    /,
    dtype: DTypeLike = None,
    order: str = "K",
    subok: bool = True,
    shape: ShapeLike | None = None,
    *,
    device: DeviceLike = None,
) -> ndarray:
    """`zeros` with the shape, type, memory order and device of another array."""
    return _like(x, None, dtype, order, shape, device)


def empty_like(
    x: ArrayLike,
    /,
    dtype: DTypeLike = None,
    order: str = "K",
    subok: bool = True,
    shape: ShapeLike | None = None,
    *,
    device: DeviceLike = None,
) -> ndarray:
    """`empty` with the shape, type, memory order and device of another array."""
    return zeros_like(x, dtype, order, shape=shape, device=device)


def ones_like(
    x: ArrayLike,
    /,
    dtype: DTypeLike = None,
    order: str = "K",
    subok: bool = True,
    shape: ShapeLike | None = None,
    *,
    device: DeviceLike = None,
) -> ndarray:
    """`ones` with the shape, type, memory order and device of another array."""
    return full_like(x, 1, dtype, order, shape=shape, device=device)


def full_like(
    x: ArrayLike,
    /,
    fill_value: ArrayLike,
    dtype: DTypeLike = None,
    order: str = "K",
    subok: bool = True,
    shape: ShapeLike | None = None,
    *,
    device: DeviceLike = None,
) -> ndarray:
    """`full` with the shape, type, memory order and device of another array."""
    if fill_value is None:
        raise TypeError("full_like: None is no value to fill with")
    return _like(x, fill_value, dtype, order, shape, device)
