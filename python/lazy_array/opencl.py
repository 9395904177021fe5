"""Sharing queues and buffers with PyOpenCL, without a copy."""

from __future__ import annotations

from typing import Any

import pyopencl
import pyopencl.array

from . import _core
from ._core import Device
from ._typing import DeviceLike, ndarray

__all__ = ["adopt", "from_pyopencl", "queue_of", "to_pyopencl"]

# Our devices by the address of their queue. They live until the process ends.
_devices: dict[int, Device] = {}


def queue_of(device: DeviceLike = None) -> Any:
    """The PyOpenCL queue, and through it the context, that a device works on; by default the current device."""
    ours = _core.current_device() if device is None else _core.find_device(device)
    address = _core.native_queue(ours)
    _devices[address] = ours
    return pyopencl.CommandQueue.from_int_ptr(address)


def adopt(queue: Any) -> Device:
    """The device that works in the context and on the in-order queue of the application's, which it keeps for good."""
    if queue.int_ptr not in _devices:
        _devices[queue.int_ptr] = _core.adopt_queue(queue.int_ptr)
    return _devices[queue.int_ptr]


def from_pyopencl(array: Any) -> ndarray:
    """An array over the buffer of a PyOpenCL array that lies in row-major order from its start.

    Expressions read the buffer when they run, not when they are written, and writes to the array reach it.
    """
    if not array.flags.c_contiguous or array.offset != 0 or array.queue is None or array.size == 0:
        raise ValueError("from_pyopencl: the array needs a queue, and row-major elements from the start of its buffer")
    array.finish()
    return _core.wrap_buffer(array.base_data.int_ptr, array.shape, array.dtype, adopt(array.queue))


def to_pyopencl(array: ndarray) -> Any:
    """Queues an array that is no view, and gives a PyOpenCL array over its buffer. Each sees the other's writes."""
    if not isinstance(array, ndarray) or array.base is not None:
        raise ValueError("to_pyopencl: takes one of our arrays that is no view; pass its base, or a copy")
    address = _core.native_buffer(array)
    buffer = pyopencl.Buffer.from_int_ptr(address) if address else None
    return pyopencl.array.Array(queue_of(array.device), array.shape, array.dtype, data=buffer)
