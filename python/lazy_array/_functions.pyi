# Written by tools/write_reference.py from the rows of lib/registry. Edit those, and run it again.
# mypy: disable-error-code="overload-overlap"

from collections.abc import Iterable
from typing import Any, Literal, NamedTuple, SupportsFloat, SupportsIndex, overload

from ._array import ndarray
from ._typing import ArrayLike, DeviceLike, DTypeLike, Operator, ShapeLike

__all__ = [
    'Indexed', 'Keyed', 'Partitioned', 'UniqueAllResult', 'UniqueCountsResult', 'UniqueInverseResult', 'all',
    'allclose', 'amax', 'amin', 'angle', 'any', 'append', 'arange', 'argmax', 'argmin', 'argpartition', 'argsort',
    'argwhere', 'around', 'array_equal', 'average', 'bincount', 'broadcast_shapes', 'clip', 'column_stack', 'concat',
    'concatenate', 'conj', 'conjugate', 'convolve', 'corrcoef', 'count_nonzero', 'cov', 'cross', 'cumprod', 'cumsum',
    'cumulative_prod', 'cumulative_sum', 'deg2rad', 'degrees', 'delete', 'diff', 'digitize', 'divmod', 'dot', 'dstack',
    'exclusive_scan', 'extract', 'eye', 'fabs', 'filter', 'flatnonzero', 'from_vectors', 'gradient', 'histogram',
    'histogram_even', 'hstack', 'identity', 'inclusive_scan', 'indices', 'inner', 'interp', 'isclose', 'isin', 'isnat',
    'isneginf', 'isposinf', 'length', 'lexsort', 'linspace', 'logspace', 'make_complex', 'matmul', 'max', 'mean',
    'median', 'min', 'nanargmax', 'nanargmin', 'nanmax', 'nanmean', 'nanmin', 'nanprod', 'nanstd', 'nansum', 'nanvar',
    'nonzero', 'outer', 'pack', 'pad', 'partition', 'percentile', 'polyval', 'prod', 'ptp', 'quantile', 'rad2deg',
    'radians', 'ravel_multi_index', 'reduce', 'reduce_by_key', 'repeat', 'rint', 'roll', 'round', 'searchsorted',
    'segmented_reduce', 'segmented_scan', 'segmented_sort', 'segmented_sort_by_key', 'select', 'sinc', 'sort',
    'sort_by_key', 'stable_partition', 'stack', 'std', 'streaming', 'sum', 'take', 'take_along_axis', 'tensordot',
    'three_way_partition', 'tile', 'to_vectors', 'top_k', 'trace', 'trapezoid', 'tri', 'tril', 'tril_indices', 'triu',
    'triu_indices', 'unique', 'unique_all', 'unique_by_key', 'unique_counts', 'unique_inverse', 'unique_values',
    'unravel_index', 'var', 'vdot', 'vecdot', 'vstack', 'where',
]

class Keyed(NamedTuple):
    keys: ndarray
    values: ndarray

class Indexed(NamedTuple):
    values: ndarray
    indices: ndarray

class UniqueCountsResult(NamedTuple):
    values: ndarray
    counts: ndarray

class UniqueInverseResult(NamedTuple):
    values: ndarray
    inverse_indices: ndarray

class UniqueAllResult(NamedTuple):
    values: ndarray
    indices: ndarray
    inverse_indices: ndarray
    counts: ndarray

class Partitioned(NamedTuple):
    values: ndarray
    count: ndarray  # type: ignore[assignment]

def array(object: ArrayLike, dtype: DTypeLike = None) -> ndarray:
    """An array with the values of an array, a number or nested lists."""

def asarray(obj: ArrayLike, /, dtype: DTypeLike = None) -> ndarray:
    """As `array`, but an array that has the type is given back as it is."""

def astype(x: ArrayLike, /, dtype: DTypeLike) -> ndarray:
    """The values converted to another type. Floats saturate on the way to integers, and NaN gives 0."""

def zeros(shape: ShapeLike, dtype: DTypeLike = None) -> ndarray:
    """An array of zeros; float64 by default."""

def empty(shape: ShapeLike, dtype: DTypeLike = None) -> ndarray:
    """An array to be written to; its values are unspecified until then."""

def ones(shape: ShapeLike, dtype: DTypeLike = None) -> ndarray:
    """An array of ones; float64 by default."""

def full(shape: ShapeLike, fill_value: ArrayLike, dtype: DTypeLike = None) -> ndarray:
    """An array in which every element is `fill_value`, whose type it has by default."""

def zeros_like(x: ArrayLike, /, dtype: DTypeLike = None, *, shape: ShapeLike | None = None) -> ndarray:
    """`zeros` with the shape and type of another array."""

def empty_like(x: ArrayLike, /, dtype: DTypeLike = None, *, shape: ShapeLike | None = None) -> ndarray:
    """`empty` with the shape and type of another array."""

def ones_like(x: ArrayLike, /, dtype: DTypeLike = None, *, shape: ShapeLike | None = None) -> ndarray:
    """`ones` with the shape and type of another array."""

def full_like(
    x: ArrayLike, /, fill_value: ArrayLike, dtype: DTypeLike = None, *, shape: ShapeLike | None = None,
) -> ndarray:
    """`full` with the shape and type of another array."""

def arange(
    start: ArrayLike | None = None, stop: ArrayLike | None = None, step: ArrayLike | None = 1, dtype: DTypeLike = None,
    *, device: DeviceLike = None,
) -> ndarray:
    """`start`, `start + step`, ... short of `stop`; with one argument, from 0."""

@overload
def linspace(
    start: ArrayLike, stop: ArrayLike, num: SupportsIndex = 50, endpoint: bool = True, retstep: Literal[False] = False,
    dtype: DTypeLike = None, axis: SupportsIndex = 0, *, device: DeviceLike = None,
) -> ndarray:
    """`num` evenly spaced values from `start` to `stop`, which is the last of them if `endpoint` is set. Between
    arrays, the values run along a new axis. With `retstep`, the result is paired with the step."""

@overload
def linspace(
    start: ArrayLike, stop: ArrayLike, num: SupportsIndex = 50, endpoint: bool = True, retstep: bool = False,
    dtype: DTypeLike = None, axis: SupportsIndex = 0, *, device: DeviceLike = None,
) -> tuple[ndarray, ...]:
    """`num` evenly spaced values from `start` to `stop`, which is the last of them if `endpoint` is set. Between
    arrays, the values run along a new axis. With `retstep`, the result is paired with the step."""

def logspace(
    start: ArrayLike, stop: ArrayLike, num: SupportsIndex = 50, endpoint: bool = True, base: ArrayLike = 10.0,
    dtype: DTypeLike = None, axis: SupportsIndex = 0,
) -> ndarray:
    """`base` to the powers that `linspace` gives."""

def eye(
    n_rows: SupportsIndex, n_cols: SupportsIndex | None = None, /, k: SupportsIndex = 0, dtype: DTypeLike = None, *,
    device: DeviceLike = None,
) -> ndarray:
    """Ones on the `k`th diagonal above the main one, zeros elsewhere."""

def identity(n: SupportsIndex, dtype: DTypeLike = None) -> ndarray:
    """The identity matrix."""

def tri(N: SupportsIndex, M: SupportsIndex | None = None, k: SupportsIndex = 0, dtype: DTypeLike = None) -> ndarray:
    """Ones at and below the `k`th diagonal, zeros above."""

def reshape(x: ArrayLike, /, shape: ShapeLike) -> ndarray:
    """The same elements under another shape, in which one extent may be -1."""

def ravel(a: ArrayLike, /) -> ndarray:
    """The elements in row-major order, along one axis."""

def transpose(a: ArrayLike, /, axes: ShapeLike | None = None) -> ndarray:
    """The axes in the given order, or reversed."""

def permute_dims(x: ArrayLike, /, axes: ShapeLike | None = None) -> ndarray:
    """The array API standard's name for `transpose`."""

def matrix_transpose(x: ArrayLike, /) -> ndarray:
    """Exchanges the last two axes."""

def swapaxes(a: ArrayLike, /, axis1: SupportsIndex, axis2: SupportsIndex) -> ndarray:
    """Exchanges two axes."""

def moveaxis(x: ArrayLike, /, source: ShapeLike, destination: ShapeLike) -> ndarray:
    """Moves axes to new places; the others keep their order."""

def expand_dims(x: ArrayLike, /, axis: ShapeLike = 0) -> ndarray:
    """Adds axes of extent 1 at the given places in the result."""

def squeeze(x: ArrayLike, /, axis: ShapeLike | None = None) -> ndarray:
    """Drops the given axes, which have extent 1, or else all that have."""

def flip(x: ArrayLike, /, axis: ShapeLike | None = None) -> ndarray:
    """Reverses the given axes, or all."""

def flipud(m: ArrayLike, /) -> ndarray:
    """Reverses the first axis."""

def fliplr(m: ArrayLike, /) -> ndarray:
    """Reverses the second axis."""

def rot90(m: ArrayLike, /, k: SupportsIndex = 1, axes: ShapeLike = (0, 1)) -> ndarray:
    """Turns by `k` right angles, from the first of two axes toward the second."""

def atleast_1d(*arys: ArrayLike) -> Any:
    """The array, with an axis added if it has none; for several arrays, a tuple."""

def atleast_2d(*arys: ArrayLike) -> Any:
    """The array, with axes added in front until it has two; for several arrays, a tuple."""

def broadcast_shapes(*shapes: ShapeLike) -> tuple[int, ...]:
    """The shape that the shapes broadcast to."""

def broadcast_to(x: ArrayLike, /, shape: ShapeLike) -> ndarray:
    """The values repeated to a shape that they broadcast to. Takes no memory."""

def broadcast_arrays(*arrays: ArrayLike) -> tuple[ndarray, ...]:
    """The arrays under their common shape."""

def meshgrid(*arrays: ArrayLike, indexing: str = 'xy', sparse: bool = False, copy: bool = True) -> tuple[ndarray, ...]:
    """Coordinate grids from coordinate vectors. 'xy' swaps the first two axes, as plots do; 'ij' keeps them."""

def diagonal(a: ArrayLike, /, offset: SupportsIndex = 0, axis1: SupportsIndex = 0, axis2: SupportsIndex = 1) -> ndarray:
    """The diagonal `offset` places above the main one of two axes, as a new last axis."""

def sliding_window_view(x: ArrayLike, window_shape: ShapeLike, axis: ShapeLike | None = None) -> ndarray:
    """Every window of the given extents over the given axes, or all. Takes no memory."""

def as_strided(x: ArrayLike, shape: ShapeLike, strides: ShapeLike) -> ndarray:
    """The array's memory under other extents and byte strides. Reaching outside it is an error."""

def unstack(x: ArrayLike, /, axis: SupportsIndex = 0) -> tuple[ndarray, ...]:
    """The array at each position along an axis."""

def split(ary: ArrayLike, /, indices_or_sections: ShapeLike, axis: SupportsIndex = 0) -> tuple[ndarray, ...]:
    """So many equal parts, or the parts between the given positions."""

def array_split(ary: ArrayLike, /, indices_or_sections: ShapeLike, axis: SupportsIndex = 0) -> tuple[ndarray, ...]:
    """So many parts, of which the first may be one longer, or the parts between the given positions."""

def hsplit(ary: ArrayLike, /, indices_or_sections: ShapeLike) -> tuple[ndarray, ...]:
    """`split` along axis 1, or the only one."""

def vsplit(ary: ArrayLike, /, indices_or_sections: ShapeLike) -> tuple[ndarray, ...]:
    """`split` along axis 0, of two or more."""

def concatenate(
    arrays: Iterable[ArrayLike], /, axis: SupportsIndex | None = 0, out: ndarray | None = None, *,
    dtype: DTypeLike = None,
) -> ndarray:
    """Joins arrays along an axis that they have; with None, end to end in row-major order."""

def concat(
    arrays: Iterable[ArrayLike], /, axis: SupportsIndex | None = 0, out: ndarray | None = None, *,
    dtype: DTypeLike = None,
) -> ndarray:
    """Joins arrays along an axis that they have; with None, end to end in row-major order."""

def stack(
    arrays: Iterable[ArrayLike], /, axis: SupportsIndex = 0, out: ndarray | None = None, *, dtype: DTypeLike = None,
) -> ndarray:
    """Joins arrays of one shape along a new axis."""

def hstack(tup: Iterable[ArrayLike], /) -> ndarray:
    """Joins arrays side by side: along axis 1, or their only one."""

def vstack(tup: Iterable[ArrayLike], /) -> ndarray:
    """Joins arrays one below the other; a vector is a row."""

def column_stack(tup: Iterable[ArrayLike], /) -> ndarray:
    """Joins arrays side by side; a vector is a column."""

def dstack(tup: Iterable[ArrayLike], /) -> ndarray:
    """Joins arrays along axis 2; a matrix is one layer."""

def append(arr: ArrayLike, values: ArrayLike, axis: SupportsIndex | None = None) -> ndarray:
    """The array followed by the values, along an axis or in row-major order."""

def delete(arr: ArrayLike, obj: ArrayLike | slice, axis: SupportsIndex | None = None) -> ndarray:
    """The array without some positions of an axis, or of the row-major order. In Python they may be a slice. Waits for
    the number of the others."""

def roll(x: ArrayLike, /, shift: ShapeLike, axis: ShapeLike | None = None) -> ndarray:
    """Shifts elements toward higher positions, wrapping round; without axes, in row-major order."""

def tile(x: ArrayLike, /, reps: ShapeLike) -> ndarray:
    """The whole array, repeated so often along each of the last axes."""

def repeat(x: ArrayLike, /, repeats: ArrayLike | slice, axis: SupportsIndex | None = None) -> ndarray:
    """Each element so many times along an axis, or in row-major order. An array of counts waits for their total."""

def pad(
    array: ArrayLike, pad_width: ArrayLike, mode: str = 'constant', *, constant_values: ArrayLike | None = None,
) -> ndarray:
    """Adds a border. The widths and the constants are one for all, one for each side, or such a pair for each axis."""

def diag(v: ArrayLike, k: SupportsIndex = 0) -> ndarray:
    """The `k`th diagonal of a matrix, or the matrix that has a vector there."""

def tril(x: ArrayLike, /, k: SupportsIndex = 0) -> ndarray:
    """Zeros above the `k`th diagonal of the last two axes."""

def triu(x: ArrayLike, /, k: SupportsIndex = 0) -> ndarray:
    """Zeros below the `k`th diagonal of the last two axes."""

def diff(
    x: ArrayLike, /, n: SupportsIndex = 1, axis: SupportsIndex = -1, prepend: ArrayLike | None = None,
    append: ArrayLike | None = None,
) -> ndarray:
    """Each element minus the one before it, `n` times over, after joining `prepend` and `append` to the ends."""

def take(
    x: ArrayLike, /, indices: ArrayLike | slice, axis: SupportsIndex | None = None, out: ndarray | None = None,
) -> ndarray:
    """The elements at these positions of an axis, or of the row-major order."""

def take_along_axis(x: ArrayLike, /, indices: ArrayLike, axis: SupportsIndex | None = -1) -> ndarray:
    """For each line along an axis, its elements at the positions in the matching line of `indices`."""

def nonzero(x: ArrayLike, /) -> tuple[ndarray, ...]:
    """For each axis, the coordinates of the elements that are not zero."""

def flatnonzero(a: ArrayLike, /) -> ndarray:
    """The row-major positions of the elements that are not zero."""

def argwhere(a: ArrayLike, /) -> ndarray:
    """The coordinates of the elements that are not zero, one element to a row."""

def indices(dimensions: ShapeLike, dtype: DTypeLike = 'int64') -> ndarray:
    """The coordinates of every element of a shape, stacked along a first axis."""

def ix_(*args: ArrayLike | slice) -> tuple[ndarray, ...]:
    """Index arrays that pick every combination of these positions, or of the true ones of masks."""

def tril_indices(n: SupportsIndex, k: SupportsIndex = 0, m: SupportsIndex | None = None) -> tuple[ndarray, ...]:
    """The rows and the columns of the elements at and below the `k`th diagonal."""

def triu_indices(n: SupportsIndex, k: SupportsIndex = 0, m: SupportsIndex | None = None) -> tuple[ndarray, ...]:
    """The rows and the columns of the elements at and above the `k`th diagonal."""

def unravel_index(indices: ArrayLike, shape: ShapeLike) -> tuple[ndarray, ...]:
    """For each axis of `shape`, the coordinates of row-major positions. One out of range is an error when a result is
    read."""

def ravel_multi_index(multi_index: Iterable[ArrayLike], dims: ShapeLike) -> ndarray:
    """The row-major positions of coordinates, which come as one array for each axis. One out of range is an error when
    the result is read."""

@overload
def where(condition: ArrayLike, x1: None = None, x2: None = None, /) -> tuple[ndarray, ...]:
    """`x1` where the condition is true, else `x2`. Without those two, `nonzero`."""

@overload
def where(condition: ArrayLike, x1: ArrayLike | None = None, x2: ArrayLike | None = None, /) -> ndarray:
    """`x1` where the condition is true, else `x2`. Without those two, `nonzero`."""

def clip(
    x: ArrayLike, /, min: ArrayLike | None = None, max: ArrayLike | None = None, out: ndarray | None = None, *,
    a_min: ArrayLike | None = None, a_max: ArrayLike | None = None,
) -> ndarray:
    """The values held between two bounds, either of which may be None."""

def rint(x: ArrayLike, /, out: ndarray | None = None) -> ndarray:
    """The nearest whole number as a float, ties to even."""

def round(x: ArrayLike, /, decimals: SupportsIndex = 0, out: ndarray | None = None) -> ndarray:
    """Rounds to so many places after the point, or if that is negative, before it. Ties go to even."""

def around(x: ArrayLike, /, decimals: SupportsIndex = 0, out: ndarray | None = None) -> ndarray:
    """Rounds to so many places after the point, or if that is negative, before it. Ties go to even."""

def fabs(x: ArrayLike, /, out: ndarray | None = None) -> ndarray:
    """The absolute value, as a float."""

def divmod(x1: ArrayLike, x2: ArrayLike, /) -> tuple[ndarray, ...]:
    """`x1 // x2` and `x1 % x2`."""

def deg2rad(x: ArrayLike, /, out: ndarray | None = None) -> ndarray:
    """Degrees as radians."""

def radians(x: ArrayLike, /, out: ndarray | None = None) -> ndarray:
    """Degrees as radians."""

def rad2deg(x: ArrayLike, /, out: ndarray | None = None) -> ndarray:
    """Radians as degrees."""

def degrees(x: ArrayLike, /, out: ndarray | None = None) -> ndarray:
    """Radians as degrees."""

def sinc(x: ArrayLike, /) -> ndarray:
    """`sin(pi x) / (pi x)`, and 1 at 0."""

def isposinf(x: ArrayLike, /) -> ndarray:
    """Whether each element is plus infinity."""

def isneginf(x: ArrayLike, /) -> ndarray:
    """Whether each element is minus infinity."""

def isnat(x: ArrayLike, /) -> ndarray:
    """Whether each date or duration is NaT."""

def nan_to_num(
    x: ArrayLike, /, *, nan: ArrayLike = 0.0, posinf: ArrayLike | None = None, neginf: ArrayLike | None = None,
) -> ndarray:
    """The values with NaN and the infinities replaced; by default with 0 and the largest finite numbers. A replacement
    is a number, or an array that broadcasts to `x`."""

def select(condlist: Iterable[ArrayLike], choicelist: Iterable[ArrayLike], default: ArrayLike = 0) -> ndarray:
    """For each element, the choice that goes with the first true condition."""

def isclose(
    a: ArrayLike, b: ArrayLike, rtol: ArrayLike = 1e-05, atol: ArrayLike = 1e-08, equal_nan: bool = False,
) -> ndarray:
    """Whether `abs(a - b) <= atol + rtol * abs(b)`. An infinity is close only to itself."""

def allclose(
    a: ArrayLike, b: ArrayLike, rtol: ArrayLike = 1e-05, atol: ArrayLike = 1e-08, equal_nan: bool = False,
) -> bool:
    """Whether `isclose` holds everywhere."""

def array_equal(a1: ArrayLike, a2: ArrayLike, equal_nan: bool = False) -> bool:
    """Whether the shapes and all elements are equal."""

def real(x: ArrayLike, /) -> ndarray:
    """The real parts; a real array itself."""

def imag(x: ArrayLike, /) -> ndarray:
    """The imaginary parts; zeros for a real array."""

def conj(x: ArrayLike, /, out: ndarray | None = None) -> ndarray:
    """The complex conjugate."""

def conjugate(x: ArrayLike, /, out: ndarray | None = None) -> ndarray:
    """The complex conjugate."""

def angle(z: ArrayLike, deg: bool = False) -> ndarray:
    """The argument of each complex number, from -pi to pi, or in degrees."""

def make_complex(real: ArrayLike, imag: ArrayLike) -> ndarray:
    """Complex numbers from their parts. Unlike `x + 1j * y`, it keeps infinities and -0."""

def pack(dtype: DTypeLike, /, *fields: ArrayLike) -> ndarray:
    """Structs, vectors or complex numbers from an array or a number for each field, in order. Moves no data."""

def to_vectors(x: ArrayLike, /) -> ndarray:
    """An array of shape (..., N) as vectors of N components, of shape (...)."""

def from_vectors(x: ArrayLike, /) -> ndarray:
    """Vectors of N components as an array of shape (..., N)."""

def length(x: ArrayLike, /) -> ndarray:
    """The Euclidean length of each vector."""

def streaming(x: ArrayLike, /) -> ndarray:
    """The same values, with the hint that they are read only once and should not push others out of the cache."""

def sum(
    x: ArrayLike, /, axis: ShapeLike | None = None, dtype: DTypeLike = None, out: ndarray | None = None,
    keepdims: bool = False, initial: ArrayLike | None = None, where: ArrayLike | None = True,
) -> ndarray:
    """The sum, added in blocks in a fixed order. Narrow integers widen to 64 bits."""

def prod(
    x: ArrayLike, /, axis: ShapeLike | None = None, dtype: DTypeLike = None, out: ndarray | None = None,
    keepdims: bool = False, initial: ArrayLike | None = None, where: ArrayLike | None = True,
) -> ndarray:
    """The product. Narrow integers widen to 64 bits."""

def min(
    x: ArrayLike, /, axis: ShapeLike | None = None, out: ndarray | None = None, keepdims: bool = False,
    initial: ArrayLike | None = None, where: ArrayLike | None = True,
) -> ndarray:
    """The least element; NaN if there is one."""

def amin(
    x: ArrayLike, /, axis: ShapeLike | None = None, out: ndarray | None = None, keepdims: bool = False,
    initial: ArrayLike | None = None, where: ArrayLike | None = True,
) -> ndarray:
    """The least element; NaN if there is one."""

def max(
    x: ArrayLike, /, axis: ShapeLike | None = None, out: ndarray | None = None, keepdims: bool = False,
    initial: ArrayLike | None = None, where: ArrayLike | None = True,
) -> ndarray:
    """The greatest element; NaN if there is one."""

def amax(
    x: ArrayLike, /, axis: ShapeLike | None = None, out: ndarray | None = None, keepdims: bool = False,
    initial: ArrayLike | None = None, where: ArrayLike | None = True,
) -> ndarray:
    """The greatest element; NaN if there is one."""

def mean(
    x: ArrayLike, /, axis: ShapeLike | None = None, dtype: DTypeLike = None, out: ndarray | None = None,
    keepdims: bool = False, *, where: ArrayLike | None = True,
) -> ndarray:
    """The arithmetic mean; float64 for integers."""

def any(
    x: ArrayLike, /, axis: ShapeLike | None = None, out: ndarray | None = None, keepdims: bool = False, *,
    where: ArrayLike | None = True,
) -> ndarray:
    """Whether any element is true."""

def all(
    x: ArrayLike, /, axis: ShapeLike | None = None, out: ndarray | None = None, keepdims: bool = False, *,
    where: ArrayLike | None = True,
) -> ndarray:
    """Whether every element is true."""

def var(
    x: ArrayLike, /, axis: ShapeLike | None = None, dtype: DTypeLike = None, out: ndarray | None = None,
    ddof: SupportsFloat = 0, keepdims: bool = False, *, where: ArrayLike | None = True,
    correction: SupportsFloat | None = None,
) -> ndarray:
    """The variance. The divisor is the count minus `ddof`, or minus `correction`."""

def std(
    x: ArrayLike, /, axis: ShapeLike | None = None, dtype: DTypeLike = None, out: ndarray | None = None,
    ddof: SupportsFloat = 0, keepdims: bool = False, *, where: ArrayLike | None = True,
    correction: SupportsFloat | None = None,
) -> ndarray:
    """The standard deviation. The divisor is the count minus `ddof`, or minus `correction`."""

def argmin(
    x: ArrayLike, /, axis: ShapeLike | None = None, out: ndarray | None = None, *, keepdims: bool = False,
) -> ndarray:
    """The position of the first least element, or of the first NaN."""

def argmax(
    x: ArrayLike, /, axis: ShapeLike | None = None, out: ndarray | None = None, *, keepdims: bool = False,
) -> ndarray:
    """The position of the first greatest element, or of the first NaN."""

def count_nonzero(x: ArrayLike, /, axis: ShapeLike | None = None, *, keepdims: bool = False) -> ndarray:
    """How many elements are not zero."""

def nansum(
    x: ArrayLike, /, axis: ShapeLike | None = None, dtype: DTypeLike = None, out: ndarray | None = None,
    keepdims: bool = False, initial: ArrayLike | None = None, where: ArrayLike | None = True,
) -> ndarray:
    """`sum` of the elements that are not NaN."""

def nanprod(
    x: ArrayLike, /, axis: ShapeLike | None = None, dtype: DTypeLike = None, out: ndarray | None = None,
    keepdims: bool = False, initial: ArrayLike | None = None, where: ArrayLike | None = True,
) -> ndarray:
    """`prod` of the elements that are not NaN."""

def nanmin(
    x: ArrayLike, /, axis: ShapeLike | None = None, out: ndarray | None = None, keepdims: bool = False,
    initial: ArrayLike | None = None, where: ArrayLike | None = True,
) -> ndarray:
    """`min` of the elements that are not NaN."""

def nanmax(
    x: ArrayLike, /, axis: ShapeLike | None = None, out: ndarray | None = None, keepdims: bool = False,
    initial: ArrayLike | None = None, where: ArrayLike | None = True,
) -> ndarray:
    """`max` of the elements that are not NaN."""

def nanmean(
    x: ArrayLike, /, axis: ShapeLike | None = None, dtype: DTypeLike = None, out: ndarray | None = None,
    keepdims: bool = False, *, where: ArrayLike | None = True,
) -> ndarray:
    """`mean` of the elements that are not NaN."""

def nanvar(
    x: ArrayLike, /, axis: ShapeLike | None = None, dtype: DTypeLike = None, out: ndarray | None = None,
    ddof: SupportsFloat = 0, keepdims: bool = False, *, where: ArrayLike | None = True,
    correction: SupportsFloat | None = None,
) -> ndarray:
    """`var` of the elements that are not NaN."""

def nanstd(
    x: ArrayLike, /, axis: ShapeLike | None = None, dtype: DTypeLike = None, out: ndarray | None = None,
    ddof: SupportsFloat = 0, keepdims: bool = False, *, where: ArrayLike | None = True,
    correction: SupportsFloat | None = None,
) -> ndarray:
    """`std` of the elements that are not NaN."""

def nanargmin(
    x: ArrayLike, /, axis: ShapeLike | None = None, out: ndarray | None = None, *, keepdims: bool = False,
) -> ndarray:
    """`argmin` of the elements that are not NaN. If there are none, reading the result fails."""

def nanargmax(
    x: ArrayLike, /, axis: ShapeLike | None = None, out: ndarray | None = None, *, keepdims: bool = False,
) -> ndarray:
    """`argmax` of the elements that are not NaN. If there are none, reading the result fails."""

def ptp(a: ArrayLike, axis: ShapeLike | None = None, out: ndarray | None = None, keepdims: bool = False) -> ndarray:
    """The greatest element minus the least."""

@overload
def average(
    a: ArrayLike, axis: ShapeLike | None = None, weights: ArrayLike | None = None, returned: Literal[False] = False, *,
    keepdims: bool = False,
) -> ndarray:
    """The weighted mean, and with `returned` the total weight too. The weights have the array's shape, or that of the
    given axes. Waits to see that their total is not 0."""

@overload
def average(
    a: ArrayLike, axis: ShapeLike | None = None, weights: ArrayLike | None = None, returned: bool = False, *,
    keepdims: bool = False,
) -> tuple[ndarray, ...]:
    """The weighted mean, and with `returned` the total weight too. The weights have the array's shape, or that of the
    given axes. Waits to see that their total is not 0."""

def median(a: ArrayLike, axis: ShapeLike | None = None, *, keepdims: bool = False) -> ndarray:
    """The middle element, or the mean of the middle two; NaN if there is one."""

def quantile(
    a: ArrayLike, q: ArrayLike, axis: ShapeLike | None = None, *, method: str = 'linear', keepdims: bool = False,
) -> ndarray:
    """The value below which the fraction `q` of the elements lie, interpolated linearly. The axes of `q` come first. As
    in arithmetic, only a plain number adapts to the elements' type."""

def percentile(
    a: ArrayLike, q: ArrayLike, axis: ShapeLike | None = None, *, method: str = 'linear', keepdims: bool = False,
) -> ndarray:
    """`quantile`, in hundredths."""

def cov(
    m: ArrayLike, y: ArrayLike | None = None, rowvar: bool = True, bias: bool = False,
    ddof: SupportsFloat | None = None,
) -> ndarray:
    """The covariances of variables, each a row of observations, or a column unless `rowvar` is set. The divisor is the
    count minus `ddof`, which by default is 1, or 0 with `bias`."""

def corrcoef(x: ArrayLike, y: ArrayLike | None = None, rowvar: bool = True) -> ndarray:
    """Pearson's correlation coefficients of variables, which are given as for `cov`."""

def histogram(
    a: ArrayLike, bins: ArrayLike = 10, range: Iterable[ArrayLike] | None = None, density: bool | None = None,
    weights: ArrayLike | None = None,
) -> tuple[ndarray, ...]:
    """The count or weight in each bin, and the edges. A bin holds its left edge, and the last its right one too. With
    `density`, the integral over the bins is 1."""

def histogram_even(x: ArrayLike, /, bins: SupportsIndex, low: SupportsFloat, high: SupportsFloat) -> ndarray:
    """The counts in so many even bins from `low` up to `high`, which is excluded."""

def bincount(x: ArrayLike, /, weights: ArrayLike | None = None, minlength: SupportsIndex = 0) -> ndarray:
    """How often each integer from 0 to the greatest occurs, or its total weight. Waits for the greatest."""

def cumsum(
    a: ArrayLike, /, axis: SupportsIndex | None = None, dtype: DTypeLike = None, out: ndarray | None = None,
) -> ndarray:
    """The running sums along an axis, or in row-major order. Narrow integers widen to 64 bits."""

def cumprod(
    a: ArrayLike, /, axis: SupportsIndex | None = None, dtype: DTypeLike = None, out: ndarray | None = None,
) -> ndarray:
    """The running products along an axis, or in row-major order. Narrow integers widen to 64 bits."""

def cumulative_sum(
    x: ArrayLike, /, *, axis: SupportsIndex | None = None, dtype: DTypeLike = None, out: ndarray | None = None,
    include_initial: bool = False,
) -> ndarray:
    """The running sums along an axis, after a 0 if `include_initial` is set."""

def cumulative_prod(
    x: ArrayLike, /, *, axis: SupportsIndex | None = None, dtype: DTypeLike = None, out: ndarray | None = None,
    include_initial: bool = False,
) -> ndarray:
    """The running products along an axis, after a 1 if `include_initial` is set."""

def inclusive_scan(
    x: ArrayLike, /, op: Operator | str = 'add', axis: SupportsIndex | None = None, *, initial: ArrayLike | None = None,
    heads: ArrayLike | None = None,
) -> ndarray:
    """`x0, op(x0, x1), op(op(x0, x1), x2), ...` for an associative operator. It starts afresh wherever the mask `heads`
    is true."""

def exclusive_scan(
    x: ArrayLike, /, initial: ArrayLike, op: Operator | str = 'add', axis: SupportsIndex | None = None, *,
    heads: ArrayLike | None = None,
) -> ndarray:
    """`initial, op(initial, x0), ...`, without the last element."""

def segmented_scan(x: ArrayLike, /, heads: ArrayLike, op: Operator | str = 'add') -> ndarray:
    """An inclusive scan that starts afresh wherever `heads` is true."""

def reduce(
    x: ArrayLike, /, initial: ArrayLike | None, op: Operator | str, axis: ShapeLike | None = None, *,
    keepdims: bool = False,
) -> ndarray:
    """`op(...op(op(initial, x0), x1)..., xn)` for an associative operator, which need not commute."""

def segmented_reduce(
    values: ArrayLike, starts: ArrayLike, ends: ArrayLike, initial: ArrayLike, op: Operator | str = 'add',
) -> ndarray:
    """For each `i`, the fold from `initial` of the elements from `starts[i]` up to `ends[i]`. Segments may overlap."""

def reduce_by_key(
    keys: ArrayLike, values: ArrayLike, op: Operator | str = 'add', equal: Operator | str | None = None,
) -> Keyed:
    """For each run of equal neighbouring keys, its first key and the fold of its values."""

def sort(
    x: ArrayLike, /, axis: SupportsIndex | None = -1, kind: str | None = None, *, descending: bool = False,
    stable: bool | None = True, less: Operator | str | None = None,
) -> ndarray:
    """The elements in order along an axis; with None, along one axis for all. Every sort is stable, and puts NaNs
    last."""

def argsort(
    x: ArrayLike, /, axis: SupportsIndex | None = -1, kind: str | None = None, *, descending: bool = False,
    stable: bool | None = True, less: Operator | str | None = None,
) -> ndarray:
    """The positions along the axis from which `sort` takes its elements."""

def sort_by_key(
    keys: ArrayLike, values: ArrayLike, axis: SupportsIndex | None = -1, *, descending: bool = False,
    less: Operator | str | None = None,
) -> Keyed:
    """Sorts the keys, and moves the values with them."""

def segmented_sort(
    keys: ArrayLike, starts: ArrayLike, ends: ArrayLike, *, descending: bool = False,
    less: Operator | str | None = None,
) -> ndarray:
    """Sorts the elements from each `starts[i]` up to `ends[i]`. Segments may not overlap, and elements outside them
    stay where they are."""

def segmented_sort_by_key(
    keys: ArrayLike, values: ArrayLike, starts: ArrayLike, ends: ArrayLike, *, descending: bool = False,
    less: Operator | str | None = None,
) -> Keyed:
    """`segmented_sort` that moves values with the keys."""

def top_k(x: ArrayLike, k: SupportsIndex, /, axis: SupportsIndex | None = -1, *, largest: bool = True) -> Indexed:
    """The `k` largest elements along an axis, the largest first, or the smallest. Ties go to the first position."""

def lexsort(keys: Iterable[ArrayLike], axis: SupportsIndex = -1) -> ndarray:
    """The positions that sort by the last key, then by the one before, and so on."""

def partition(a: ArrayLike, kth: ArrayLike, axis: SupportsIndex | None = -1) -> ndarray:
    """The elements with each `kth` in its sorted place, and none greater before it. It costs a whole sort."""

def argpartition(a: ArrayLike, kth: ArrayLike, axis: SupportsIndex | None = -1) -> ndarray:
    """The positions from which `partition` takes its elements. It costs a whole sort; `top_k` may not."""

def searchsorted(
    x1: ArrayLike, x2: ArrayLike, /, side: str = 'left', sorter: ArrayLike | None = None, *,
    less: Operator | str | None = None,
) -> ndarray:
    """For each value of `x2`, where it would go in `x1`, which is sorted, or is once `sorter` has ordered it."""

def digitize(x: ArrayLike, bins: ArrayLike, right: bool = False) -> ndarray:
    """For each value, the number of its bin between rising or falling edges. With `right`, a bin holds its greater edge
    rather than its lesser. Waits for the edges."""

def isin(x1: ArrayLike, x2: ArrayLike, /, assume_unique: bool = False, invert: bool = False) -> ndarray:
    """Whether each element of `x1` equals one of `x2`, or with `invert`, none."""

@overload
def unique(
    ar: ArrayLike, return_index: Literal[False] = False, return_inverse: Literal[False] = False,
    return_counts: Literal[False] = False, *, equal_nan: bool = True,
) -> ndarray:
    """The distinct elements, sorted; with any of the flags, a tuple that has those parts of `unique_all` too."""

@overload
def unique(
    ar: ArrayLike, return_index: bool = False, return_inverse: bool = False, return_counts: bool = False, *,
    equal_nan: bool = True,
) -> tuple[ndarray, ...]:
    """The distinct elements, sorted; with any of the flags, a tuple that has those parts of `unique_all` too."""

def unique_values(x: ArrayLike, /) -> ndarray:
    """The distinct elements, sorted. Every NaN is distinct."""

def unique_counts(x: ArrayLike, /) -> UniqueCountsResult:
    """The distinct elements, and how often each occurs."""

def unique_inverse(x: ArrayLike, /) -> UniqueInverseResult:
    """The distinct elements, and the positions among them from which `take` rebuilds the array."""

def unique_all(x: ArrayLike, /) -> UniqueAllResult:
    """The distinct elements, where each first occurs, the place among them of each element, and their counts."""

def unique_by_key(keys: ArrayLike, values: ArrayLike, equal: Operator | str | None = None) -> Keyed:
    """For each run of equal neighbouring keys, its first key and its first value."""

def extract(condition: ArrayLike, arr: ArrayLike) -> ndarray:
    """The elements where the condition is true, in row-major order."""

def filter(x: ArrayLike, /, predicate: Operator | ArrayLike) -> ndarray:
    """The elements that pass, in row-major order. Elementwise work and reductions on them store nothing."""

def stable_partition(x: ArrayLike, /, predicate: Operator | ArrayLike) -> Partitioned:
    """The elements that pass followed by the others, and how many pass."""

def three_way_partition(
    x: ArrayLike, /, first: Operator | ArrayLike, second: Operator | ArrayLike,
) -> tuple[ndarray, ...]:
    """The elements that pass `first`, the others that pass `second`, and the rest."""

def gradient(f: ArrayLike, *spacings: ArrayLike, axis: ShapeLike | None = None, edge_order: SupportsIndex = 1) -> Any:
    """Central differences, one-sided at the ends: an array for one axis, else a tuple. A spacing is the step along an
    axis, or the coordinates along it. One step serves for all axes."""

def trapezoid(y: ArrayLike, x: ArrayLike | None = None, dx: ArrayLike = 1.0, axis: SupportsIndex = -1) -> ndarray:
    """The integral along an axis by the trapezoidal rule, over the coordinates `x`, or else in steps of `dx`."""

def interp(
    x: ArrayLike, xp: ArrayLike, fp: ArrayLike, left: ArrayLike | None = None, right: ArrayLike | None = None,
) -> ndarray:
    """Linear interpolation between the values `fp` at the rising knots `xp`. Outside them it gives `left` and `right`,
    which by default are the values at the ends."""

def polyval(p: ArrayLike, x: ArrayLike) -> ndarray:
    """The polynomial with the coefficients `p`, the highest power's first, at each `x`."""

def convolve(a: ArrayLike, v: ArrayLike, mode: str = 'full') -> ndarray:
    """The convolution of two vectors, as a direct sum."""

def matmul(x1: ArrayLike, x2: ArrayLike, /, out: ndarray | None = None) -> ndarray:
    """The matrix product over the last two axes; the others broadcast. A vector is a row or a column as needed."""

def dot(a: ArrayLike, b: ArrayLike, out: ndarray | None = None) -> ndarray:
    """The sum of products over the last axis of `a` and the last but one, or only one, of `b`."""

def vdot(a: ArrayLike, b: ArrayLike, /) -> ndarray:
    """The sum of `conj(a) * b` over all elements in row-major order."""

def vecdot(x1: ArrayLike, x2: ArrayLike, /, *, axis: SupportsIndex = -1) -> ndarray:
    """The sum of `conj(x1) * x2` along one axis; the others broadcast."""

def inner(a: ArrayLike, b: ArrayLike, /) -> ndarray:
    """The sum of products over the last axis of each."""

def einsum(subscripts: str, /, *operands: ArrayLike, dtype: DTypeLike = None, optimize: object = False) -> ndarray:
    """Einstein's summation, as one fused sum of products. With `optimize`, which may be a path in the form that
    `numpy.einsum_path` gives, operands are contracted in pairs, and large pairs by a BLAS."""

def outer(a: ArrayLike, b: ArrayLike, out: ndarray | None = None) -> ndarray:
    """The matrix of the products of each element of `a` with each of `b`."""

def tensordot(x1: ArrayLike, x2: ArrayLike, /, axes: object = 2) -> ndarray:
    """The sum of products over the last so many axes of `x1` and the first of `x2`, or over two lists of axes."""

def cross(x1: ArrayLike, x2: ArrayLike, /, *, axis: SupportsIndex = -1) -> ndarray:
    """The cross product along an axis of extent 3; the others broadcast."""

def trace(
    a: ArrayLike, /, offset: SupportsIndex = 0, axis1: SupportsIndex = 0, axis2: SupportsIndex = 1,
    dtype: DTypeLike = None,
) -> ndarray:
    """The sum along the diagonal `offset` places above the main one of two axes."""
