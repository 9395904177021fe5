"""Making arrays. Apart from `asarray` and its kin, these make index arithmetic, not memory.

With `order="F"` the result is the transpose of a row-major array. "K" makes a new array row-major.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

import lazy_array as xp

from . import _core, _exchange
from ._typing import ArrayLike, DeviceLike, DTypeLike, ShapeLike

if TYPE_CHECKING:
    from ._array import ndarray

__all__ = [
    "array", "asanyarray", "asarray", "ascontiguousarray", "astype", "copy", "empty", "empty_like", "frombuffer",
    "full", "full_like", "ones", "ones_like", "zeros", "zeros_like",
]  # fmt: skip


def placed(array: ndarray, device: DeviceLike) -> ndarray:
    """The array on a device, if one is named, and never as a scalar."""
    is_there = device is None or array.device == _core.find_device(device)
    return _core.as_writable(array if is_there else _core.to_device(array, device))


def layout_for(order: str | None, model: object) -> str:
    """What `order` asks of an array that is made from `model`: "C", "F", or "K" for no change."""
    if order not in (None, "C", "F", "A", "K"):
        raise ValueError(f'the order is "C", "F", "A" or "K", not {order!r}')
    if order != "A":
        return order or "K"
    if isinstance(model, xp.ndarray):
        return "F" if not _core.is_row_major(model) and _core.is_row_major(model.T) else "K"
    return "F" if isinstance(model, np.ndarray) and np.isfortran(model) else "K"


def _in_layout(array: ndarray, layout: str) -> ndarray:
    """The array itself if it has the layout, else a copy that has."""
    if layout == "C" and not _core.is_row_major(array):
        return _core.astype(array, array.dtype)
    if layout == "F" and not _core.is_row_major(array.T):
        return _core.astype(array.T, array.dtype).T
    return array


def _fresh(array: ndarray, order: str | None, device: DeviceLike) -> ndarray:
    if order not in (None, "C", "F"):
        raise ValueError(f'the order of a new array is "C" or "F", not {order!r}')
    return _in_layout(placed(array, device), "F") if order == "F" else placed(array, device)


def _starts_with_array(obj: object) -> bool:
    while isinstance(obj, (list, tuple)) and obj:
        obj = obj[0]
    return isinstance(obj, xp.ndarray)


def asarray(
    obj: object,
    /,
    dtype: DTypeLike = None,
    order: str | None = None,
    *,
    device: DeviceLike = None,
    copy: bool | None = None,
) -> ndarray:
    """An array with the values of an array, a NumPy array, a buffer, a number or nested lists.

    Host values are copied, so changing them later changes nothing here. With `copy=False` the array lies over their
    memory instead: expressions read it when they run, and writes reach it by the next `synchronize`. The copy of a
    memory map or a buffer refuses writes, which would not reach it, unless `copy=True` asks for one.
    """
    if order is not None:
        layout = layout_for(order, obj)
        if layout != "K" and isinstance(obj, np.ndarray):
            obj = np.array(obj, order="F" if layout == "F" else "C", copy=False if copy is False else None, subok=True)
        values = asarray(obj, dtype, device=device, copy=copy)
        result = _in_layout(values, layout)
        if copy is False and result is not values:
            raise ValueError(f"asarray: the order {order!r} needs a copy")
        return result
    wanted = None if dtype is None else _core.dtype(dtype)
    if isinstance(obj, xp.ndarray):
        converts = wanted is not None and wanted != obj.dtype
        result = placed(
            _core.astype(obj, obj.dtype if wanted is None else wanted) if converts or copy else obj, device
        )
        if copy is False and result is not obj and (converts or result.device != obj.device):
            raise ValueError("asarray: another type or device needs a copy")
        return result
    if isinstance(obj, (list, tuple)) and copy is not False and _starts_with_array(obj):
        return placed(_core.stack([asarray(each, wanted) for each in obj], 0), device)
    if isinstance(obj, np.ma.MaskedArray):
        raise TypeError("asarray: a masked array would lose its mask; pass its data or its filled values")
    with xp.device_scope(device):
        return _exchange.from_object(obj, wanted, copy=copy)


def array(
    object: object,
    dtype: DTypeLike = None,
    *,
    copy: bool | None = True,
    order: str | None = None,
    ndmin: int = 0,
    device: DeviceLike = None,
) -> ndarray:
    """As `asarray`, but a copy by default, and with at least `ndmin` axes."""
    result = asarray(object, dtype, order, device=device, copy=copy)
    return result[(None,) * (ndmin - result.ndim)] if ndmin > result.ndim else result


# Pickles name this function, so it goes by its public place.
asarray.__module__ = "lazy_array"


def asanyarray(a: object, dtype: DTypeLike = None, order: str | None = None) -> ndarray:
    """As `asarray`: there are no subclasses to keep."""
    return asarray(a, dtype, order)


def ascontiguousarray(a: object, dtype: DTypeLike = None) -> ndarray:
    """A row-major array with at least one axis. Layout never limits what a function takes."""
    return array(a, dtype, copy=None, order="C", ndmin=1)


def frombuffer(buffer: Any, dtype: DTypeLike = None, count: int = -1, offset: int = 0) -> ndarray:
    """A copy of the elements in a buffer. It refuses writes, which would not reach the buffer."""
    element = _core.dtype(dtype)
    return _exchange.from_object(np.frombuffer(buffer, element, count, offset), element, copy=None, shared=True)


def copy(a: ArrayLike, order: str = "K") -> ndarray:
    """An array that shares no writes with `a`. It shares memory until either is written to."""
    return asarray(a, order=order, copy=True)


def astype(
    x: ndarray, /, dtype: DTypeLike, *, casting: str = "unsafe", copy: bool = True, device: DeviceLike = None
) -> ndarray:
    """The values converted to another type. Floats saturate on the way to integers, and NaN gives 0."""
    if casting != "unsafe" and not xp.can_cast(x, dtype, casting):
        raise TypeError(f"astype: {x.dtype} does not convert to {np.dtype(dtype)} under the rule {casting!r}")
    if copy and device is None:
        result = _core.astype(x, dtype)
    else:
        result = asarray(x, np.dtype(dtype), device=device, copy=True if copy else None)
    return result[()] if _core.is_scalar(x) else _core.as_writable(result)


def zeros(shape: ShapeLike, dtype: DTypeLike = None, order: str | None = None, *, device: DeviceLike = None) -> ndarray:
    """An array of zeros; float64 by default."""
    return _fresh(_core.zeros(shape, dtype), order, device)


def empty(shape: ShapeLike, dtype: DTypeLike = None, order: str | None = None, *, device: DeviceLike = None) -> ndarray:
    """An array to be written to; its values are unspecified until then."""
    return zeros(shape, dtype, order, device=device)


def ones(shape: ShapeLike, dtype: DTypeLike = None, order: str | None = None, *, device: DeviceLike = None) -> ndarray:
    """An array of ones; float64 by default."""
    return full(shape, 1, np.dtype(dtype), order, device=device)


def full(
    shape: ShapeLike,
    fill_value: ArrayLike,
    dtype: DTypeLike = None,
    order: str | None = None,
    *,
    device: DeviceLike = None,
) -> ndarray:
    """An array in which every element is `fill_value`, whose type it has by default."""
    if dtype is not None and type(fill_value) is int and np.dtype(dtype).kind in "fc":
        fill_value = float(fill_value)
    if isinstance(fill_value, (list, tuple)):
        fill_value = asarray(fill_value, dtype)
    return _fresh(_core.full(shape, fill_value, dtype), order, device)


def _like(x: ArrayLike, dtype: DTypeLike, shape: ShapeLike | None) -> tuple[ShapeLike, DTypeLike]:
    model = x if isinstance(x, (xp.ndarray, np.ndarray)) else np.asarray(x)
    return model.shape if shape is None else shape, _exchange.native(model.dtype) if dtype is None else dtype


def _order_like(x: ArrayLike, order: str) -> str:
    return "F" if layout_for(order, x) == "F" else "C"


def _device_like(x: ArrayLike, device: DeviceLike) -> DeviceLike:
    return x.device if device is None and isinstance(x, xp.ndarray) else device


def zeros_like(
    x: ArrayLike,
    /,
    dtype: DTypeLike = None,
    order: str = "K",
    *,
    shape: ShapeLike | None = None,
    device: DeviceLike = None,
) -> ndarray:
    """`zeros` with the shape, type and device of another array."""
    return zeros(*_like(x, dtype, shape), _order_like(x, order), device=_device_like(x, device))


def empty_like(
    x: ArrayLike,
    /,
    dtype: DTypeLike = None,
    order: str = "K",
    *,
    shape: ShapeLike | None = None,
    device: DeviceLike = None,
) -> ndarray:
    """`empty` with the shape, type and device of another array."""
    return zeros_like(x, dtype, order, shape=shape, device=device)


def ones_like(
    x: ArrayLike,
    /,
    dtype: DTypeLike = None,
    order: str = "K",
    *,
    shape: ShapeLike | None = None,
    device: DeviceLike = None,
) -> ndarray:
    """`ones` with the shape, type and device of another array."""
    return full_like(x, 1, dtype, order, shape=shape, device=device)


def full_like(
    x: ArrayLike,
    /,
    fill_value: ArrayLike,
    dtype: DTypeLike = None,
    order: str = "K",
    *,
    shape: ShapeLike | None = None,
    device: DeviceLike = None,
) -> ndarray:
    """`full` with the shape, type and device of another array."""
    shape, dtype = _like(x, dtype, shape)
    return full(shape, fill_value, dtype, _order_like(x, order), device=_device_like(x, device))
