# Written by tools/write_reference.py from the rows of lib/registry. Edit those, and run it again.
# mypy: disable-error-code="overload-overlap"

from typing import SupportsFloat, SupportsIndex

from ._array import ndarray
from ._typing import ArrayLike, DeviceLike, DTypeLike, ShapeLike

__all__ = [
    'fft', 'fft2', 'fftfreq', 'fftn', 'fftshift', 'hfft', 'ifft', 'ifft2', 'ifftn', 'ifftshift', 'ihfft', 'irfft',
    'irfft2', 'irfftn', 'rfft', 'rfft2', 'rfftfreq', 'rfftn',
]

def fft(
    x: ArrayLike, /, n: SupportsIndex | None = None, axis: SupportsIndex = -1, norm: str | None = 'backward',
    out: ndarray | None = None,
) -> ndarray:
    """The discrete Fourier transform along one axis, which is first cut or padded to `n`. `norm` says which direction
    divides by the length; with 'ortho', both divide by its root."""

def ifft(
    x: ArrayLike, /, n: SupportsIndex | None = None, axis: SupportsIndex = -1, norm: str | None = 'backward',
    out: ndarray | None = None,
) -> ndarray:
    """The inverse of `fft`."""

def rfft(
    x: ArrayLike, /, n: SupportsIndex | None = None, axis: SupportsIndex = -1, norm: str | None = 'backward',
    out: ndarray | None = None,
) -> ndarray:
    """The `n // 2 + 1` terms of a real signal's transform that the others mirror."""

def irfft(
    x: ArrayLike, /, n: SupportsIndex | None = None, axis: SupportsIndex = -1, norm: str | None = 'backward',
    out: ndarray | None = None,
) -> ndarray:
    """The real signal of length `n` with this `rfft`; by default the length is even."""

def hfft(
    x: ArrayLike, /, n: SupportsIndex | None = None, axis: SupportsIndex = -1, norm: str | None = 'backward',
    out: ndarray | None = None,
) -> ndarray:
    """The real transform, of length `n`, of a Hermitian signal of which `x` is the first half."""

def ihfft(
    x: ArrayLike, /, n: SupportsIndex | None = None, axis: SupportsIndex = -1, norm: str | None = 'backward',
    out: ndarray | None = None,
) -> ndarray:
    """The inverse of `hfft`."""

def fft2(
    x: ArrayLike, /, s: ShapeLike | None = None, axes: ShapeLike | None = (-2, -1), norm: str | None = 'backward',
    out: ndarray | None = None,
) -> ndarray:
    """The transform along two axes, which are first cut or padded to `s`."""

def ifft2(
    x: ArrayLike, /, s: ShapeLike | None = None, axes: ShapeLike | None = (-2, -1), norm: str | None = 'backward',
    out: ndarray | None = None,
) -> ndarray:
    """The inverse of `fft2`."""

def rfft2(
    x: ArrayLike, /, s: ShapeLike | None = None, axes: ShapeLike | None = (-2, -1), norm: str | None = 'backward',
    out: ndarray | None = None,
) -> ndarray:
    """`rfft` along the last of two axes, and `fft` along the other."""

def irfft2(
    x: ArrayLike, /, s: ShapeLike | None = None, axes: ShapeLike | None = (-2, -1), norm: str | None = 'backward',
    out: ndarray | None = None,
) -> ndarray:
    """The inverse of `rfft2`."""

def fftn(
    x: ArrayLike, /, s: ShapeLike | None = None, axes: ShapeLike | None = None, norm: str | None = 'backward',
    out: ndarray | None = None,
) -> ndarray:
    """The transform along the given axes or all, which are first cut or padded to `s`."""

def ifftn(
    x: ArrayLike, /, s: ShapeLike | None = None, axes: ShapeLike | None = None, norm: str | None = 'backward',
    out: ndarray | None = None,
) -> ndarray:
    """The inverse of `fftn`."""

def rfftn(
    x: ArrayLike, /, s: ShapeLike | None = None, axes: ShapeLike | None = None, norm: str | None = 'backward',
    out: ndarray | None = None,
) -> ndarray:
    """`rfft` along the last of the given axes or all, and `fft` along the rest."""

def irfftn(
    x: ArrayLike, /, s: ShapeLike | None = None, axes: ShapeLike | None = None, norm: str | None = 'backward',
    out: ndarray | None = None,
) -> ndarray:
    """The inverse of `rfftn`."""

def fftfreq(
    n: SupportsIndex, /, d: SupportsFloat = 1.0, *, dtype: DTypeLike = None, device: DeviceLike = None,
) -> ndarray:
    """The frequency of each term that `fft` gives for `n` samples taken `d` apart."""

def rfftfreq(
    n: SupportsIndex, /, d: SupportsFloat = 1.0, *, dtype: DTypeLike = None, device: DeviceLike = None,
) -> ndarray:
    """The frequency of each term that `rfft` gives for `n` samples taken `d` apart."""

def fftshift(x: ArrayLike, /, axes: ShapeLike | None = None) -> ndarray:
    """Moves frequency 0 to the middle of the given axes, or all."""

def ifftshift(x: ArrayLike, /, axes: ShapeLike | None = None) -> ndarray:
    """Undoes `fftshift`."""
