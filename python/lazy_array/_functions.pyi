# Written by tools/write_reference.py from the rows of lib/registry. Edit those, and run it again.
# mypy: disable-error-code="overload-overlap"

from collections.abc import Iterable
from typing import Any, Literal, NamedTuple, SupportsFloat, SupportsIndex, overload

from ._array import ndarray
from ._typing import ArrayLike, DeviceLike, DTypeLike, Operator, ShapeLike

__all__ = [
    'Indexed', 'Keyed', 'Partitioned', 'UniqueAllResult', 'UniqueCountsResult', 'UniqueInverseResult', 'all',
    'allclose', 'amax', 'amin', 'angle', 'any', 'append', 'argmax', 'argmin', 'argpartition', 'argsort', 'argwhere',
    'around', 'array_equal', 'array_equiv', 'average', 'bartlett', 'bincount', 'blackman', 'broadcast_shapes',
    'byteswap', 'choose', 'clip', 'column_stack', 'compress', 'concat', 'concatenate', 'conj', 'conjugate', 'convolve',
    'corrcoef', 'correlate', 'count_nonzero', 'cov', 'cross', 'cumprod', 'cumsum', 'cumulative_prod', 'cumulative_sum',
    'delete', 'diag_indices', 'diag_indices_from', 'diagflat', 'diff', 'digitize', 'dot', 'dstack', 'ediff1d', 'erfinv',
    'exclusive_scan', 'expit', 'extract', 'filter', 'fix', 'flatnonzero', 'from_vectors', 'gammaln', 'geomspace',
    'gradient', 'hamming', 'hanning', 'histogram', 'histogram2d', 'histogram_bin_edges', 'histogram_even', 'hstack',
    'i0', 'identity', 'inclusive_scan', 'indices', 'inner', 'insert', 'interp', 'intersect1d', 'isclose', 'iscomplex',
    'isin', 'isnat', 'isneginf', 'isposinf', 'isreal', 'kaiser', 'kron', 'length', 'lexsort', 'linspace', 'logit',
    'logspace', 'logsumexp', 'make_complex', 'matmul', 'matvec', 'max', 'mean', 'median', 'min', 'nanargmax',
    'nanargmin', 'nancumprod', 'nancumsum', 'nanmax', 'nanmean', 'nanmedian', 'nanmin', 'nanpercentile', 'nanprod',
    'nanquantile', 'nanstd', 'nansum', 'nanvar', 'ndtr', 'ndtri', 'nonzero', 'outer', 'pack', 'packbits', 'pad',
    'partition', 'percentile', 'polyadd', 'polyder', 'polydiv', 'polyint', 'polymul', 'polysub', 'polyval', 'prod',
    'ptp', 'quantile', 'ravel_multi_index', 'reduce', 'reduce_by_key', 'reduceat', 'reinterpret', 'repeat', 'resize',
    'roll', 'round', 'row_stack', 'searchsorted', 'segmented_reduce', 'segmented_scan', 'segmented_sort',
    'segmented_sort_by_key', 'select', 'setdiff1d', 'setxor1d', 'sinc', 'sort', 'sort_by_key', 'sort_complex',
    'stable_partition', 'stack', 'std', 'streaming', 'sum', 'take', 'take_along_axis', 'tensordot',
    'three_way_partition', 'tile', 'to_vectors', 'top_k', 'trace', 'trapezoid', 'tri', 'tril', 'tril_indices',
    'tril_indices_from', 'triu', 'triu_indices', 'triu_indices_from', 'union1d', 'unique', 'unique_all',
    'unique_by_key', 'unique_counts', 'unique_inverse', 'unique_values', 'unpackbits', 'unravel_index', 'unwrap',
    'vander', 'var', 'vdot', 'vecdot', 'vecmat', 'vstack', 'where',
]

class Keyed(NamedTuple):
    keys: ndarray
    values: ndarray

class Indexed(NamedTuple):
    values: ndarray
    indices: ndarray

class Partitioned(NamedTuple):
    values: ndarray
    count: ndarray  # type: ignore[assignment]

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

def geomspace(
    start: ArrayLike, stop: ArrayLike, num: SupportsIndex = 50, endpoint: bool = True, dtype: DTypeLike = None,
    axis: SupportsIndex = 0,
) -> ndarray:
    """Values from `start` to `stop` with a constant ratio."""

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

def rollaxis(a: ArrayLike, /, axis: SupportsIndex, start: SupportsIndex = 0) -> ndarray:
    """Moves an axis to before the one that is at `start` now."""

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

def atleast_3d(*arys: ArrayLike) -> Any:
    """The array with three axes or more: a vector lies along axis 1, and a matrix is one layer. For several arrays, a
    tuple."""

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

def dsplit(ary: ArrayLike, /, indices_or_sections: ShapeLike) -> tuple[ndarray, ...]:
    """`split` along axis 2, of three or more."""

def concatenate(
    arrays: Iterable[ArrayLike], /, axis: SupportsIndex | None = 0, out: ndarray | None = None, *,
    dtype: DTypeLike = None, casting: str = 'same_kind',
) -> ndarray:
    """Joins arrays along an axis that they have; with None, end to end in row-major order."""

def concat(
    arrays: Iterable[ArrayLike], /, axis: SupportsIndex | None = 0, out: ndarray | None = None, *,
    dtype: DTypeLike = None, casting: str = 'same_kind',
) -> ndarray:
    """Joins arrays along an axis that they have; with None, end to end in row-major order."""

def stack(
    arrays: Iterable[ArrayLike], /, axis: SupportsIndex = 0, out: ndarray | None = None, *, dtype: DTypeLike = None,
    casting: str = 'same_kind',
) -> ndarray:
    """Joins arrays of one shape along a new axis."""

def hstack(tup: Iterable[ArrayLike], /, *, dtype: DTypeLike = None, casting: str = 'same_kind') -> ndarray:
    """Joins arrays side by side: along axis 1, or their only one."""

def vstack(tup: Iterable[ArrayLike], /, *, dtype: DTypeLike = None, casting: str = 'same_kind') -> ndarray:
    """Joins arrays one below the other; a vector is a row."""

def row_stack(tup: Iterable[ArrayLike], /, *, dtype: DTypeLike = None, casting: str = 'same_kind') -> ndarray:
    """Joins arrays one below the other; a vector is a row."""

def column_stack(tup: Iterable[ArrayLike], /) -> ndarray:
    """Joins arrays side by side; a vector is a column."""

def dstack(tup: Iterable[ArrayLike], /) -> ndarray:
    """Joins arrays along axis 2; a matrix is one layer."""

def block(arrays: object) -> ndarray:
    """Joins nested lists of blocks: the innermost lists along the last axis, those around them along the one before."""

def roll(x: ArrayLike, /, shift: ShapeLike, axis: ShapeLike | None = None) -> ndarray:
    """Shifts elements toward higher positions, wrapping round; without axes, in row-major order."""

def tile(x: ArrayLike, /, reps: ShapeLike) -> ndarray:
    """The whole array, repeated so often along each of the last axes."""

def repeat(x: ArrayLike, /, repeats: ArrayLike | slice, axis: SupportsIndex | None = None) -> ndarray:
    """Each element so many times along an axis, or in row-major order. An array of counts waits for their total."""

def diag(v: ArrayLike, k: SupportsIndex = 0) -> ndarray:
    """The `k`th diagonal of a matrix, or the matrix that has a vector there."""

def diagflat(v: ArrayLike, k: SupportsIndex = 0) -> ndarray:
    """The matrix that has the elements, in row-major order, on its `k`th diagonal."""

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
    mode: str = 'raise',
) -> ndarray:
    """The elements at these positions of an axis, or of the row-major order. `mode` says what becomes of a position
    outside it."""

def choose(a: ArrayLike, choices: Iterable[ArrayLike], out: ndarray | None = None, mode: str = 'raise') -> ndarray:
    """For each element of `a`, that of the choice at its position. All of them broadcast."""

def take_along_axis(x: ArrayLike, /, indices: ArrayLike, axis: SupportsIndex | None = -1) -> ndarray:
    """For each line along an axis, its elements at the positions in the matching line of `indices`."""

def append(arr: ArrayLike, values: ArrayLike, axis: SupportsIndex | None = None) -> ndarray:
    """The array followed by the values, along an axis or in row-major order."""

def delete(arr: ArrayLike, obj: ArrayLike | slice, axis: SupportsIndex | None = None) -> ndarray:
    """The array without some positions of an axis, or of the row-major order. In Python they may be a slice. Waits for
    the number of the others."""

def insert(arr: ArrayLike, obj: ArrayLike | slice, values: ArrayLike, axis: SupportsIndex | None = None) -> ndarray:
    """The array with values put in before some positions of an axis, or of the row-major order. Before one position,
    any number of slices may go in."""

def resize(a: ArrayLike, new_shape: ShapeLike) -> ndarray:
    """The elements in row-major order under any shape, repeated or cut short as need be."""

def trim_zeros(filt: ArrayLike, trim: str = 'fb', axis: ShapeLike | None = None) -> ndarray:
    """The array without the zeros at its front and back, or the slices of zeros along some axes. Waits to find them."""

def compress(
    condition: ArrayLike, a: ArrayLike, axis: SupportsIndex | None = None, out: ndarray | None = None,
) -> ndarray:
    """The slices along an axis, or the elements in row-major order, for which a vector of conditions is true."""

def pad(
    array: ArrayLike, pad_width: ArrayLike, mode: str = 'constant', *, constant_values: ArrayLike | None = None,
    stat_length: ArrayLike | None = None, end_values: ArrayLike | None = None, reflect_type: str | None = None,
) -> ndarray:
    """Adds a border. The widths and the other numbers are one for all, one for each side, or such a pair for each
    axis."""

def nonzero(x: ArrayLike, /) -> tuple[ndarray, ...]:
    """For each axis, the coordinates of the elements that are not zero."""

def flatnonzero(a: ArrayLike, /) -> ndarray:
    """The row-major positions of the elements that are not zero."""

def argwhere(a: ArrayLike, /) -> ndarray:
    """The coordinates of the elements that are not zero, one element to a row."""

@overload
def indices(dimensions: ShapeLike, dtype: DTypeLike = 'int64', sparse: Literal[False] = False) -> ndarray:
    """The coordinates of every element of a shape, stacked along a first axis; with `sparse`, lines that broadcast to
    it."""

@overload
def indices(dimensions: ShapeLike, dtype: DTypeLike = 'int64', sparse: bool = False) -> tuple[ndarray, ...]:
    """The coordinates of every element of a shape, stacked along a first axis; with `sparse`, lines that broadcast to
    it."""

def ix_(*args: ArrayLike | slice) -> tuple[ndarray, ...]:
    """Index arrays that pick every combination of these positions, or of the true ones of masks."""

def tril_indices(n: SupportsIndex, k: SupportsIndex = 0, m: SupportsIndex | None = None) -> tuple[ndarray, ...]:
    """The rows and the columns of the elements at and below the `k`th diagonal."""

def triu_indices(n: SupportsIndex, k: SupportsIndex = 0, m: SupportsIndex | None = None) -> tuple[ndarray, ...]:
    """The rows and the columns of the elements at and above the `k`th diagonal."""

def tril_indices_from(arr: ArrayLike, k: SupportsIndex = 0) -> tuple[ndarray, ...]:
    """`tril_indices` for the shape of a matrix."""

def triu_indices_from(arr: ArrayLike, k: SupportsIndex = 0) -> tuple[ndarray, ...]:
    """`triu_indices` for the shape of a matrix."""

def diag_indices(n: SupportsIndex, ndim: SupportsIndex = 2) -> tuple[ndarray, ...]:
    """For each axis, the coordinates along the main diagonal of an array with `ndim` axes of extent `n`."""

def diag_indices_from(arr: ArrayLike) -> tuple[ndarray, ...]:
    """`diag_indices` for the shape of an array."""

def unravel_index(indices: ArrayLike, shape: ShapeLike, order: str = 'C') -> tuple[ndarray, ...]:
    """For each axis of `shape`, the coordinates of row-major positions. One out of range is an error when a result is
    read."""

def ravel_multi_index(
    multi_index: Iterable[ArrayLike], dims: ShapeLike, mode: object = 'raise', order: str = 'C',
) -> ndarray:
    """The row-major positions of coordinates, which come as one array for each axis. One out of range is an error when
    the result is read, unless the mode, for all axes or for each, is 'wrap' or 'clip'."""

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

def fix(x: ArrayLike, /, out: ndarray | None = None) -> ndarray:
    """Rounds toward zero, as `trunc` does."""

def modf(x: ArrayLike, /) -> tuple[ndarray, ...]:
    """The fractional and the whole parts, both with the sign of `x`."""

def heaviside(x1: ArrayLike, x2: ArrayLike, /, out: ndarray | None = None) -> ndarray:
    """0 where `x1` is negative, 1 where it is positive, and `x2` where it is zero."""

def float_power(x1: ArrayLike, x2: ArrayLike, /, out: ndarray | None = None) -> ndarray:
    """`pow` in double precision, whatever the operands' types."""

def logaddexp2(x1: ArrayLike, x2: ArrayLike, /, out: ndarray | None = None) -> ndarray:
    """`log2(exp2(x1) + exp2(x2))` without overflow."""

def gcd(x1: ArrayLike, x2: ArrayLike, /, out: ndarray | None = None) -> ndarray:
    """The greatest common divisor of the magnitudes of integers."""

def lcm(x1: ArrayLike, x2: ArrayLike, /, out: ndarray | None = None) -> ndarray:
    """The least common multiple of the magnitudes of integers."""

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

def isposinf(x: ArrayLike, /, out: ndarray | None = None) -> ndarray:
    """Whether each element is plus infinity."""

def isneginf(x: ArrayLike, /, out: ndarray | None = None) -> ndarray:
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

def array_equiv(a1: ArrayLike, a2: ArrayLike) -> bool:
    """Whether the arrays broadcast together and are equal everywhere."""

def iscomplex(x: ArrayLike) -> ndarray:
    """Whether each element has an imaginary part that is not zero."""

def isreal(x: ArrayLike) -> ndarray:
    """Whether each element has none."""

def real_if_close(a: ArrayLike, tol: SupportsFloat = 100) -> ndarray:
    """The real parts, if every imaginary part is below `tol` epsilons, or below a `tol` of at most 1; else the array.
    Waits to see which."""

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

def reinterpret(x: ArrayLike, /, dtype: DTypeLike) -> ndarray:
    """The same bytes as elements of another type. If that has another size, the last axis takes up the difference. In
    Python, the method `view` shares writes too."""

def byteswap(x: ArrayLike, /) -> ndarray:
    """Each number with its bytes in reverse order."""

def frexp(x: ArrayLike, /) -> tuple[ndarray, ...]:
    """A fraction, from 0.5 up to 1 in magnitude, and the power of two that it is multiplied by."""

def ldexp(x1: ArrayLike, x2: ArrayLike, /, out: ndarray | None = None) -> ndarray:
    """`x1` times two to the integer power `x2`, rounded once."""

def spacing(x: ArrayLike, /, out: ndarray | None = None) -> ndarray:
    """The distance from each float to the next one away from zero, with its sign."""

def bitwise_count(x: ArrayLike, /, out: ndarray | None = None) -> ndarray:
    """How many bits of each integer's magnitude are set."""

def packbits(a: ArrayLike, /, axis: SupportsIndex | None = None, bitorder: str = 'big') -> ndarray:
    """A byte for every eight integers or bools along an axis, or in row-major order, with a bit for whether each is not
    zero."""

def unpackbits(
    a: ArrayLike, /, axis: SupportsIndex | None = None, count: SupportsIndex | None = None, bitorder: str = 'big',
) -> ndarray:
    """The bits of uint8 elements. `count` says how many to give, or if it is negative, to leave off the end."""

def gammaln(x: ArrayLike, /, out: ndarray | None = None) -> ndarray:
    """The logarithm of the magnitude of the gamma function."""

def expit(x: ArrayLike, /, out: ndarray | None = None) -> ndarray:
    """The logistic function, `1 / (1 + exp(-x))`."""

def logit(x: ArrayLike, /, out: ndarray | None = None) -> ndarray:
    """The inverse of `expit`."""

def erfinv(x: ArrayLike, /, out: ndarray | None = None) -> ndarray:
    """The inverse of `erf`."""

def ndtr(x: ArrayLike, /, out: ndarray | None = None) -> ndarray:
    """The probability that a standard normal number is below `x`."""

def ndtri(x: ArrayLike, /, out: ndarray | None = None) -> ndarray:
    """The inverse of `ndtr`."""

def i0(x: ArrayLike, /) -> ndarray:
    """The modified Bessel function of the first kind, of order 0."""

def logsumexp(
    a: ArrayLike, axis: ShapeLike | None = None, b: ArrayLike | None = None, keepdims: bool = False,
) -> ndarray:
    """`log(sum(b * exp(a)))` without overflow."""

def bartlett(M: SupportsFloat) -> ndarray:
    """A triangular window of `M` points that ends at 0."""

def blackman(M: SupportsFloat) -> ndarray:
    """A window of three cosine terms."""

def hamming(M: SupportsFloat) -> ndarray:
    """A raised cosine that ends at 0.08."""

def hanning(M: SupportsFloat) -> ndarray:
    """A raised cosine that ends at 0."""

def kaiser(M: SupportsFloat, beta: SupportsFloat) -> ndarray:
    """Kaiser's window, which narrows as `beta` grows."""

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
    ddof: SupportsFloat = 0, keepdims: bool = False, *, where: ArrayLike | None = True, mean: ArrayLike | None = None,
    correction: SupportsFloat | None = None,
) -> ndarray:
    """The variance. The divisor is the count minus `ddof`, or minus `correction`."""

def std(
    x: ArrayLike, /, axis: ShapeLike | None = None, dtype: DTypeLike = None, out: ndarray | None = None,
    ddof: SupportsFloat = 0, keepdims: bool = False, *, where: ArrayLike | None = True, mean: ArrayLike | None = None,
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
    ddof: SupportsFloat = 0, keepdims: bool = False, *, where: ArrayLike | None = True, mean: ArrayLike | None = None,
    correction: SupportsFloat | None = None,
) -> ndarray:
    """`var` of the elements that are not NaN."""

def nanstd(
    x: ArrayLike, /, axis: ShapeLike | None = None, dtype: DTypeLike = None, out: ndarray | None = None,
    ddof: SupportsFloat = 0, keepdims: bool = False, *, where: ArrayLike | None = True, mean: ArrayLike | None = None,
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

def median(
    a: ArrayLike, axis: ShapeLike | None = None, out: ndarray | None = None, overwrite_input: bool = False,
    keepdims: bool = False,
) -> ndarray:
    """The middle element, or the mean of the middle two; NaN if there is one."""

def quantile(
    a: ArrayLike, q: ArrayLike, axis: ShapeLike | None = None, out: ndarray | None = None,
    overwrite_input: bool = False, method: str = 'linear', keepdims: bool = False, *, weights: ArrayLike | None = None,
) -> ndarray:
    """The value below which the fraction `q` of the elements lie. The axes of `q` come first. As in arithmetic, only a
    plain number adapts to the elements' type. Only the method 'inverted_cdf' takes weights."""

def percentile(
    a: ArrayLike, q: ArrayLike, axis: ShapeLike | None = None, out: ndarray | None = None,
    overwrite_input: bool = False, method: str = 'linear', keepdims: bool = False, *, weights: ArrayLike | None = None,
) -> ndarray:
    """`quantile`, in hundredths."""

def nanmedian(
    a: ArrayLike, axis: ShapeLike | None = None, out: ndarray | None = None, overwrite_input: bool = False,
    keepdims: bool = False,
) -> ndarray:
    """`median` of the elements that are not NaN."""

def nanquantile(
    a: ArrayLike, q: ArrayLike, axis: ShapeLike | None = None, out: ndarray | None = None,
    overwrite_input: bool = False, method: str = 'linear', keepdims: bool = False, *, weights: ArrayLike | None = None,
) -> ndarray:
    """`quantile` of the elements that are not NaN."""

def nanpercentile(
    a: ArrayLike, q: ArrayLike, axis: ShapeLike | None = None, out: ndarray | None = None,
    overwrite_input: bool = False, method: str = 'linear', keepdims: bool = False, *, weights: ArrayLike | None = None,
) -> ndarray:
    """`percentile` of the elements that are not NaN."""

def cov(
    m: ArrayLike, y: ArrayLike | None = None, rowvar: bool = True, bias: bool = False,
    ddof: SupportsFloat | None = None, fweights: ArrayLike | None = None, aweights: ArrayLike | None = None, *,
    dtype: DTypeLike = None,
) -> ndarray:
    """The covariances of variables, each a row of observations, or a column unless `rowvar` is set. The divisor is the
    count minus `ddof`, which by default is 1, or 0 with `bias`. The weights say how often each observation was made,
    and how much it is trusted."""

def corrcoef(x: ArrayLike, y: ArrayLike | None = None, rowvar: bool = True, *, dtype: DTypeLike = None) -> ndarray:
    """Pearson's correlation coefficients of variables, which are given as for `cov`."""

def histogram(
    a: ArrayLike, bins: ArrayLike = 10, range: Iterable[ArrayLike] | None = None, density: bool | None = None,
    weights: ArrayLike | None = None,
) -> tuple[ndarray, ...]:
    """The count or weight in each bin, and the edges. A bin holds its left edge, and the last its right one too. `bins`
    is a count, the edges, or the name of one of NumPy's rules, such as 'auto'. With `density`, the integral over the
    bins is 1."""

def histogram_even(x: ArrayLike, /, bins: SupportsIndex, low: SupportsFloat, high: SupportsFloat) -> ndarray:
    """The counts in so many even bins from `low` up to `high`, which is excluded."""

def bincount(x: ArrayLike, /, weights: ArrayLike | None = None, minlength: SupportsIndex = 0) -> ndarray:
    """How often each integer from 0 to the greatest occurs, or its total weight. Waits for the greatest."""

def histogram_bin_edges(
    a: ArrayLike, bins: ArrayLike = 10, range: Iterable[ArrayLike] | None = None, weights: ArrayLike | None = None,
) -> ndarray:
    """The edges that `histogram` would use."""

def histogram2d(
    x: ArrayLike, y: ArrayLike, bins: object = 10, range: object = None, density: bool | None = None,
    weights: ArrayLike | None = None,
) -> tuple[ndarray, ...]:
    """The joint histogram of two vectors, and the edges of each. The bins are a count or edges, for both or for
    each."""

def histogramdd(
    sample: ArrayLike, bins: object = 10, range: object = None, density: bool | None = None,
    weights: ArrayLike | None = None,
) -> Any:
    """The joint histogram of the columns of a matrix, and a list of their edges. The bins are one count, or a count or
    edges for each."""

def cumsum(
    a: ArrayLike, /, axis: SupportsIndex | None = None, dtype: DTypeLike = None, out: ndarray | None = None,
) -> ndarray:
    """The running sums along an axis, or in row-major order. Narrow integers widen to 64 bits."""

def cumprod(
    a: ArrayLike, /, axis: SupportsIndex | None = None, dtype: DTypeLike = None, out: ndarray | None = None,
) -> ndarray:
    """The running products along an axis, or in row-major order. Narrow integers widen to 64 bits."""

def nancumsum(
    a: ArrayLike, /, axis: SupportsIndex | None = None, dtype: DTypeLike = None, out: ndarray | None = None,
) -> ndarray:
    """`cumsum` that passes over NaNs."""

def nancumprod(
    a: ArrayLike, /, axis: SupportsIndex | None = None, dtype: DTypeLike = None, out: ndarray | None = None,
) -> ndarray:
    """`cumprod` that passes over NaNs."""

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

def reduceat(
    values: ArrayLike, starts: ArrayLike | slice, initial: ArrayLike, op: Operator | str = 'add',
    axis: SupportsIndex = 0,
) -> ndarray:
    """Along an axis, the folds from each start up to the next, or to the end. Where the next is no greater, the segment
    is the one element. `initial` is the operator's identity."""

def reduce_by_key(
    keys: ArrayLike, values: ArrayLike, op: Operator | str = 'add', equal: Operator | str | None = None,
) -> Keyed:
    """For each run of equal neighbouring keys, its first key and the fold of its values."""

def sort(
    x: ArrayLike, /, axis: SupportsIndex | None = -1, kind: str | None = None, order: object = None, *,
    descending: bool = False, stable: bool | None = True, less: Operator | str | None = None,
) -> ndarray:
    """The elements in order along an axis; with None, along one axis for all. Every sort is stable, and puts NaNs last.
    `order` names the fields that structs are compared by first."""

def argsort(
    x: ArrayLike, /, axis: SupportsIndex | None = -1, kind: str | None = None, order: object = None, *,
    descending: bool = False, stable: bool | None = True, less: Operator | str | None = None,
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

def sort_complex(a: ArrayLike) -> ndarray:
    """The elements as complex numbers, sorted along the last axis by their real and then their imaginary parts."""

def lexsort(keys: Iterable[ArrayLike], axis: SupportsIndex = -1) -> ndarray:
    """The positions that sort by the last key, then by the one before, and so on."""

def partition(
    a: ArrayLike, kth: ArrayLike, axis: SupportsIndex | None = -1, kind: str = 'introselect', order: object = None,
) -> ndarray:
    """The elements with each `kth` in its sorted place, and none greater before it. It costs a whole sort."""

def argpartition(
    a: ArrayLike, kth: ArrayLike, axis: SupportsIndex | None = -1, kind: str = 'introselect', order: object = None,
) -> ndarray:
    """The positions from which `partition` takes its elements. It costs a whole sort; `top_k` may not."""

def searchsorted(
    x1: ArrayLike, x2: ArrayLike, /, side: str = 'left', sorter: ArrayLike | None = None, *,
    less: Operator | str | None = None,
) -> ndarray:
    """For each value of `x2`, where it would go in `x1`, which is sorted, or is once `sorter` has ordered it."""

def digitize(x: ArrayLike, bins: ArrayLike, right: bool = False) -> ndarray:
    """For each value, the number of its bin between rising or falling edges. With `right`, a bin holds its greater edge
    rather than its lesser. Waits for the edges."""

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

def isin(
    x1: ArrayLike, x2: ArrayLike, /, assume_unique: bool = False, invert: bool = False, *, kind: str | None = None,
) -> ndarray:
    """Whether each element of `x1` equals one of `x2`, or with `invert`, none."""

@overload
def unique(
    ar: ArrayLike, return_index: Literal[False] = False, return_inverse: Literal[False] = False,
    return_counts: Literal[False] = False, axis: SupportsIndex | None = None, *, equal_nan: bool = True,
    sorted: bool = True,
) -> ndarray:
    """The distinct elements, or slices along an axis, sorted; with any of the flags, a tuple that has those parts of
    `unique_all` too."""

@overload
def unique(
    ar: ArrayLike, return_index: bool = False, return_inverse: bool = False, return_counts: bool = False,
    axis: SupportsIndex | None = None, *, equal_nan: bool = True, sorted: bool = True,
) -> tuple[ndarray, ...]:
    """The distinct elements, or slices along an axis, sorted; with any of the flags, a tuple that has those parts of
    `unique_all` too."""

def unique_values(x: ArrayLike, /) -> ndarray:
    """The distinct elements, sorted. Every NaN is distinct."""

def unique_counts(x: ArrayLike, /) -> UniqueCountsResult:
    """The distinct elements, and how often each occurs."""

def unique_inverse(x: ArrayLike, /) -> UniqueInverseResult:
    """The distinct elements, and the positions among them from which `take` rebuilds the array."""

def unique_all(x: ArrayLike, /) -> UniqueAllResult:
    """The distinct elements, where each first occurs, the place among them of each element, and their counts."""

def union1d(ar1: ArrayLike, ar2: ArrayLike) -> ndarray:
    """The values that are in either array, sorted."""

@overload
def intersect1d(
    ar1: ArrayLike, ar2: ArrayLike, assume_unique: bool = False, return_indices: Literal[False] = False,
) -> ndarray:
    """The values that are in both, sorted; with `return_indices`, also where each first occurs in either."""

@overload
def intersect1d(
    ar1: ArrayLike, ar2: ArrayLike, assume_unique: bool = False, return_indices: bool = False,
) -> tuple[ndarray, ...]:
    """The values that are in both, sorted; with `return_indices`, also where each first occurs in either."""

def setdiff1d(ar1: ArrayLike, ar2: ArrayLike, assume_unique: bool = False) -> ndarray:
    """The values of `ar1` that are not in `ar2`, sorted; with `assume_unique`, in their own order."""

def setxor1d(ar1: ArrayLike, ar2: ArrayLike, assume_unique: bool = False) -> ndarray:
    """The values that are in exactly one of the two, sorted."""

def gradient(f: ArrayLike, *spacings: ArrayLike, axis: ShapeLike | None = None, edge_order: SupportsIndex = 1) -> Any:
    """Central differences, one-sided at the ends: an array for one axis, else a tuple. A spacing is the step along an
    axis, or the coordinates along it. One step serves for all axes."""

def trapezoid(y: ArrayLike, x: ArrayLike | None = None, dx: ArrayLike = 1.0, axis: SupportsIndex = -1) -> ndarray:
    """The integral along an axis by the trapezoidal rule, over the coordinates `x`, or else in steps of `dx`."""

def interp(
    x: ArrayLike, xp: ArrayLike, fp: ArrayLike, left: ArrayLike | None = None, right: ArrayLike | None = None,
    period: SupportsFloat | None = None,
) -> ndarray:
    """Linear interpolation between the values `fp` at the rising knots `xp`. Outside them it gives `left` and `right`,
    which by default are the values at the ends. With a period, the curve repeats, and the knots may come in any
    order."""

def convolve(a: ArrayLike, v: ArrayLike, mode: str = 'full') -> ndarray:
    """The convolution of two vectors, as a direct sum."""

def correlate(a: ArrayLike, v: ArrayLike, mode: str = 'valid') -> ndarray:
    """The sums of `a[n + k] * conj(v[n])`, likewise."""

def unwrap(
    p: ArrayLike, discont: ArrayLike | None = None, axis: SupportsIndex = -1, *, period: ArrayLike = 6.283185307179586,
) -> ndarray:
    """Phases with whole periods added, so that no step between neighbours is more than half a period, or `discont`."""

def ediff1d(ary: ArrayLike, to_end: ArrayLike | None = None, to_begin: ArrayLike | None = None) -> ndarray:
    """The differences of neighbours in row-major order, with any further values after and before them."""

def polyval(p: ArrayLike, x: ArrayLike) -> ndarray:
    """The polynomial with the coefficients `p`, the highest power's first, at each `x`."""

def polyadd(a1: ArrayLike, a2: ArrayLike) -> ndarray:
    """The sum of two polynomials."""

def polysub(a1: ArrayLike, a2: ArrayLike) -> ndarray:
    """The difference of two polynomials."""

def polymul(a1: ArrayLike, a2: ArrayLike) -> ndarray:
    """The product of two polynomials. Waits to leave out leading zeros."""

def polydiv(u: ArrayLike, v: ArrayLike) -> tuple[ndarray, ...]:
    """The quotient and the remainder. Waits to leave out the remainder's leading coefficients up to 1e-8."""

def polyder(p: ArrayLike, m: SupportsIndex = 1) -> ndarray:
    """The `m`th derivative."""

def polyint(p: ArrayLike, m: SupportsIndex = 1, k: ArrayLike | None = None) -> ndarray:
    """The `m`th antiderivative, with a constant for each integration, or one for all. They are 0 by default."""

def vander(x: ArrayLike, N: SupportsIndex | None = None, increasing: bool = False) -> ndarray:
    """The first `N` powers of a vector as columns, the highest first unless `increasing` is set."""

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
    """Einstein's summation. Much work is contracted in pairs, and large pairs as matrix products. With `optimize`,
    which may be a path in the form that `numpy.einsum_path` gives, any work is."""

def outer(a: ArrayLike, b: ArrayLike, out: ndarray | None = None) -> ndarray:
    """The matrix of the products of each element of `a` with each of `b`."""

def tensordot(x1: ArrayLike, x2: ArrayLike, /, axes: object = 2) -> ndarray:
    """The sum of products over the last so many axes of `x1` and the first of `x2`, or over two lists of axes."""

def kron(a: ArrayLike, b: ArrayLike) -> ndarray:
    """The Kronecker product: a block for each element of `a`, which is that element times `b`."""

def matvec(x1: ArrayLike, x2: ArrayLike, /, out: ndarray | None = None) -> ndarray:
    """Each matrix in the last two axes of `x1` times the vector in the last axis of `x2`."""

def vecmat(x1: ArrayLike, x2: ArrayLike, /, out: ndarray | None = None) -> ndarray:
    """Each vector in the last axis of `x1`, conjugated, times the matrix of `x2`."""

def cross(
    x1: ArrayLike, x2: ArrayLike, /, axisa: SupportsIndex = -1, axisb: SupportsIndex = -1, axisc: SupportsIndex = -1,
    axis: SupportsIndex | None = None,
) -> ndarray:
    """The cross product along an axis of extent 3 of each operand, as that axis of the result. `axis` stands for all
    three."""

def trace(
    a: ArrayLike, /, offset: SupportsIndex = 0, axis1: SupportsIndex = 0, axis2: SupportsIndex = 1,
    dtype: DTypeLike = None, out: ndarray | None = None,
) -> ndarray:
    """The sum along the diagonal `offset` places above the main one of two axes."""
