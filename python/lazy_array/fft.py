"""Fourier transforms of any length, on the device. Each shape has kernels of its own."""

from . import _registry

_members = _registry.members_of("fft")
__all__ = list(_members)
globals().update(_members)
