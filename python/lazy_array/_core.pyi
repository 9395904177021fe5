from collections.abc import Callable
from contextvars import ContextVar
from typing import Any

import numpy as np
from typing_extensions import Self

from ._array import ndarray
from ._typing import ArrayLike

class DeviceError(OSError): ...
class CompileError(DeviceError): ...

class Device:
    @property
    def name(self) -> str: ...
    @property
    def platform(self) -> str: ...
    @property
    def driver_version(self) -> str: ...
    @property
    def is_gpu(self) -> bool: ...
    @property
    def supports_float64(self) -> bool: ...
    @property
    def compute_units(self) -> int: ...
    @property
    def memory_bytes(self) -> int: ...
    @property
    def largest_buffer_bytes(self) -> int: ...
    def new_queue(self) -> Device: ...
    def synchronize(self) -> None: ...

class npz_file:
    def __init__(self, path: object, /) -> None: ...
    def members(self) -> tuple[str, ...]: ...
    def load(self, member: str, /) -> ndarray | bytes: ...

class array_base:
    @property
    def dtype(self) -> np.dtype[Any]: ...
    @property
    def shape(self) -> tuple[int, ...]: ...
    @property
    def ndim(self) -> int: ...
    @property
    def size(self) -> int: ...
    @property
    def strides(self) -> tuple[int, ...]: ...
    @property
    def is_evaluated(self) -> bool: ...
    @property
    def base(self) -> ndarray | None: ...
    def __getitem__(self, key: object, /) -> ndarray: ...
    def __setitem__(self, key: object, value: ArrayLike, /) -> None: ...
    def __neg__(self) -> ndarray: ...
    def __pos__(self) -> ndarray: ...
    def __abs__(self) -> ndarray: ...
    def __invert__(self) -> ndarray: ...
    def __eq__(self, other: object, /) -> ndarray: ...  # type: ignore[override]
    def __ne__(self, other: object, /) -> ndarray: ...  # type: ignore[override]
    def __lt__(self, other: ArrayLike, /) -> ndarray: ...
    def __le__(self, other: ArrayLike, /) -> ndarray: ...
    def __gt__(self, other: ArrayLike, /) -> ndarray: ...
    def __ge__(self, other: ArrayLike, /) -> ndarray: ...
    def __add__(self, other: ArrayLike, /) -> ndarray: ...
    def __radd__(self, other: ArrayLike, /) -> ndarray: ...
    def __iadd__(self, other: ArrayLike, /) -> Self: ...
    def __sub__(self, other: ArrayLike, /) -> ndarray: ...
    def __rsub__(self, other: ArrayLike, /) -> ndarray: ...
    def __isub__(self, other: ArrayLike, /) -> Self: ...
    def __mul__(self, other: ArrayLike, /) -> ndarray: ...
    def __rmul__(self, other: ArrayLike, /) -> ndarray: ...
    def __imul__(self, other: ArrayLike, /) -> Self: ...
    def __truediv__(self, other: ArrayLike, /) -> ndarray: ...
    def __rtruediv__(self, other: ArrayLike, /) -> ndarray: ...
    def __itruediv__(self, other: ArrayLike, /) -> Self: ...
    def __floordiv__(self, other: ArrayLike, /) -> ndarray: ...
    def __rfloordiv__(self, other: ArrayLike, /) -> ndarray: ...
    def __ifloordiv__(self, other: ArrayLike, /) -> Self: ...
    def __mod__(self, other: ArrayLike, /) -> ndarray: ...
    def __rmod__(self, other: ArrayLike, /) -> ndarray: ...
    def __imod__(self, other: ArrayLike, /) -> Self: ...
    def __pow__(self, other: ArrayLike, /) -> ndarray: ...
    def __rpow__(self, other: ArrayLike, /) -> ndarray: ...
    def __ipow__(self, other: ArrayLike, /) -> Self: ...
    def __and__(self, other: ArrayLike, /) -> ndarray: ...
    def __rand__(self, other: ArrayLike, /) -> ndarray: ...
    def __iand__(self, other: ArrayLike, /) -> Self: ...
    def __or__(self, other: ArrayLike, /) -> ndarray: ...
    def __ror__(self, other: ArrayLike, /) -> ndarray: ...
    def __ior__(self, other: ArrayLike, /) -> Self: ...
    def __xor__(self, other: ArrayLike, /) -> ndarray: ...
    def __rxor__(self, other: ArrayLike, /) -> ndarray: ...
    def __ixor__(self, other: ArrayLike, /) -> Self: ...
    def __lshift__(self, other: ArrayLike, /) -> ndarray: ...
    def __rlshift__(self, other: ArrayLike, /) -> ndarray: ...
    def __ilshift__(self, other: ArrayLike, /) -> Self: ...
    def __rshift__(self, other: ArrayLike, /) -> ndarray: ...
    def __rrshift__(self, other: ArrayLike, /) -> ndarray: ...
    def __irshift__(self, other: ArrayLike, /) -> Self: ...

class op_function:
    def __init__(self, row: int, /) -> None: ...
    def __call__(self, *operands: ArrayLike, **options: object) -> ndarray: ...

class deferring_function:
    def __init__(self, wrapped: Callable[..., Any], /) -> None: ...
    def __call__(self, *arguments: Any, **keywords: Any) -> Any: ...

class device_scope:
    def __init__(self, device: object, /) -> None: ...
    def close(self) -> None: ...

open_label: ContextVar[str]

class fast_math:
    def __init__(self, enabled: bool, /) -> None: ...
    def close(self) -> None: ...

op_table: list[tuple[str, int]]
reduction_rows: dict[str, int]

dtype: Callable[[object], np.dtype[Any]]
fold_type: Callable[..., np.dtype[Any]]
itemsize: Callable[[object], int]
device_dtype: Callable[[object], np.dtype[Any]]
refuse_writes: Callable[[ndarray], ndarray]
is_contiguous: Callable[[ndarray, bool], bool]
is_scalar: Callable[[object], bool]
is_writable: Callable[[ndarray], bool]
iteration_order: Callable[..., tuple[int, ...]]
order_of_copy: Callable[[object, str], tuple[int, ...]]
item_bytes: Callable[[ndarray], bytes]
lent_memory: Callable[[ndarray], tuple[object, int] | None]
map: Callable[[ndarray, bool], tuple[object, int] | None]
map_for_writing: Callable[[ndarray], tuple[object, int] | None]
reserve: Callable[[int], object]
broadcast_shapes: Callable[..., tuple[int, ...]]
stats: Callable[[], tuple[int, ...]]
explain: Callable[..., str]
cache_dir: Callable[[], str]
version: Callable[[], str]
is_forked_child: Callable[[], bool]
devices: Callable[[], tuple[Device, ...]]
current_device: Callable[[], Device]
find_device: Callable[[object], Device]
device_of: Callable[[ndarray], Device]

_Several = Callable[..., tuple[ndarray, ...]]
meshgrid: _Several
transform: _Several
loop: _Several
sort_by_key: _Several
top_k: _Several
unique_counts: _Several
unique_all: _Several
nonzero: _Several
histogram: _Several
reduce_by_key: _Several
unique_by_key: _Several
segmented_sort_by_key: _Several
eig: _Several
eigh: _Several
qr: _Several
slogdet: _Several
svd: _Several

_One = Callable[..., ndarray]
angle: _One
arange: _One
argsort: _One
array_equal: _One
as_writable: _One
bincount: _One
borrow: _One
broadcast_view: _One
call_foreign: _One
checked_positions: _One
checked_spread: _One
cholesky: _One
clip: _One
concatenate: _One
conj: _One
converted: _One
cross: _One
cumulate: _One
det: _One
diagonal_view: _One
diff_between: _One
dot: _One
eigvals: _One
eigvalsh: _One
eye: _One
filter: _One
flatnonzero: _One
fourier: _One
frequencies: _One
from_vectors: _One
full: _One
histogram_even: _One
hstack: _One
in_order: _One
inv: _One
isclose: _One
isin: _One
length: _One
linspace: _One
load: _One
make_complex: _One
matmul: _One
matrix_norm: _One
matrix_power: _One
matrix_rank: _One
median: _One
norm: _One
outer: _One
pack: _One
pad: _One
pinv: _One
quantile: _One
random_fractions: _One
random_integers: _One
random_offsets: _One
random_normal: _One
random_standard_normal: _One
random_uniform: _One
rank_above: _One
reduce: _One
reduce_with: _One
repeat: _One
repeat_each: _One
reshape: _One
roll: _One
scan_with: _One
searchsorted: _One
segmented_reduce: _One
segmented_sort: _One
shift_frequencies: _One
solve: _One
sort: _One
stable_partition: _One
stack: _One
streaming: _One
strided_view: _One
svdvals: _One
take: _One
take_along_axis: _One
tensordot: _One
tile: _One
to_device: _One
to_vectors: _One
transpose: _One
tril: _One
triu: _One
unique: _One
upload: _One
vdot: _One
vecdot: _One
vector_norm: _One
vstack: _One
windows_view: _One
zeros: _One

_Action = Callable[..., None]
add_at: _Action
copy_into: _Action
download: _Action
eval: _Action
put: _Action
reset_peak_bytes: _Action
save: _Action
savez: _Action
set_array_class: _Action
set_cache_dir: _Action
set_cache_limit: _Action
set_deferral: _Action
set_device: _Action
set_log: _Action
set_matmul_fused: _Action
set_memory_limit: _Action
set_pool_limit: _Action
set_record: _Action
set_strict: _Action
set_writable: _Action
synchronize: _Action
trim: _Action
