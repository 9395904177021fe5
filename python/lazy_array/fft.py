"""Fourier transforms of any length, on the device. Each shape has kernels of its own."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal, TypeAlias

import lazy_array as xp

from . import _core
from ._typing import ArrayLike, Axes, DeviceLike, DTypeLike

if TYPE_CHECKING:
    from ._array import ndarray

__all__ = [
    "fft", "fft2", "fftfreq", "fftn", "fftshift", "hfft", "ifft", "ifft2", "ifftn", "ifftshift", "ihfft", "irfft",
    "irfft2", "irfftn", "rfft", "rfft2", "rfftfreq", "rfftn",
]  # fmt: skip

#: Which direction divides by the length; with "ortho", both divide by its root.
Norm: TypeAlias = Literal["backward", "ortho", "forward"] | None
Lengths: TypeAlias = Sequence[int] | None


def _transform(name: str, x: ArrayLike, lengths: int | Lengths, axes: Axes, norm: Norm) -> ndarray:
    values = xp.asarray(x)
    result = _core.fourier(name, values, lengths, axes, "backward" if norm is None else norm)
    chosen = lengths if axes is None else axes
    count = values.ndim if chosen is None else xp.size(chosen)
    # Along no axis the values stay as they are, and one real result keeps even the precision of float16.
    keeps_type = count == 0 or (count == 1 and values.dtype == xp.float16 and result.dtype.kind == "f")
    return (values if count == 0 else result).astype(values.dtype) if keeps_type else result


def fft(x: ArrayLike, /, n: int | None = None, axis: int = -1, norm: Norm = "backward") -> ndarray:
    """The discrete Fourier transform along one axis, which is first cut or padded to `n`."""
    return _transform("fft", x, n, axis, norm)


def ifft(x: ArrayLike, /, n: int | None = None, axis: int = -1, norm: Norm = "backward") -> ndarray:
    """The inverse of `fft`."""
    return _transform("ifft", x, n, axis, norm)


def rfft(x: ArrayLike, /, n: int | None = None, axis: int = -1, norm: Norm = "backward") -> ndarray:
    """The `n // 2 + 1` terms of a real signal's transform that the others mirror."""
    return _transform("rfft", x, n, axis, norm)


def irfft(x: ArrayLike, /, n: int | None = None, axis: int = -1, norm: Norm = "backward") -> ndarray:
    """The real signal of length `n` with this `rfft`; by default the length is even."""
    return _transform("irfft", x, n, axis, norm)


def hfft(x: ArrayLike, /, n: int | None = None, axis: int = -1, norm: Norm = "backward") -> ndarray:
    """The real transform, of length `n`, of a Hermitian signal of which `x` is the first half."""
    return _transform("hfft", x, n, axis, norm)


def ihfft(x: ArrayLike, /, n: int | None = None, axis: int = -1, norm: Norm = "backward") -> ndarray:
    """The inverse of `hfft`."""
    return _transform("ihfft", x, n, axis, norm)


def fft2(x: ArrayLike, /, s: Lengths = None, axes: Axes = (-2, -1), norm: Norm = "backward") -> ndarray:
    """The transform along two axes, which are first cut or padded to `s`."""
    return _transform("fft2", x, s, axes, norm)


def ifft2(x: ArrayLike, /, s: Lengths = None, axes: Axes = (-2, -1), norm: Norm = "backward") -> ndarray:
    """The inverse of `fft2`."""
    return _transform("ifft2", x, s, axes, norm)


def rfft2(x: ArrayLike, /, s: Lengths = None, axes: Axes = (-2, -1), norm: Norm = "backward") -> ndarray:
    """`rfft` along the last of two axes, and `fft` along the rest."""
    return _transform("rfft2", x, s, axes, norm)


def irfft2(x: ArrayLike, /, s: Lengths = None, axes: Axes = (-2, -1), norm: Norm = "backward") -> ndarray:
    """The inverse of `rfft2`."""
    return _transform("irfft2", x, s, axes, norm)


def fftn(x: ArrayLike, /, s: Lengths = None, axes: Axes = None, norm: Norm = "backward") -> ndarray:
    """The transform along the given axes or all, which are first cut or padded to `s`."""
    return _transform("fftn", x, s, axes, norm)


def ifftn(x: ArrayLike, /, s: Lengths = None, axes: Axes = None, norm: Norm = "backward") -> ndarray:
    """The inverse of `fftn`."""
    return _transform("ifftn", x, s, axes, norm)


def rfftn(x: ArrayLike, /, s: Lengths = None, axes: Axes = None, norm: Norm = "backward") -> ndarray:
    """`rfft` along the last of the given axes or all, and `fft` along the rest."""
    return _transform("rfftn", x, s, axes, norm)


def irfftn(x: ArrayLike, /, s: Lengths = None, axes: Axes = None, norm: Norm = "backward") -> ndarray:
    """The inverse of `rfftn`."""
    return _transform("irfftn", x, s, axes, norm)


def _frequencies(n: int, spacing: float, is_real: bool, dtype: DTypeLike, device: DeviceLike) -> ndarray:
    return xp.asarray(_core.frequencies(n, spacing, is_real, dtype), device=device)


def fftfreq(n: int, /, d: float = 1.0, *, dtype: DTypeLike = None, device: DeviceLike = None) -> ndarray:
    """The frequency of each term that `fft` gives for `n` samples taken `d` apart."""
    return _frequencies(n, d, False, dtype, device)


def rfftfreq(n: int, /, d: float = 1.0, *, dtype: DTypeLike = None, device: DeviceLike = None) -> ndarray:
    """The same for `rfft`."""
    return _frequencies(n, d, True, dtype, device)


def fftshift(x: ArrayLike, /, axes: Axes = None) -> ndarray:
    """Moves frequency 0 to the middle of the given axes, or all."""
    return _core.shift_frequencies(x, axes, False)


def ifftshift(x: ArrayLike, /, axes: Axes = None) -> ndarray:
    """Undoes `fftshift`."""
    return _core.shift_frequencies(x, axes, True)
