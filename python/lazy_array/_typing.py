"""The names that annotations use."""

from collections.abc import Callable, Sequence
from typing import Any, SupportsIndex, TypeAlias

import numpy.typing

from ._array_type import ndarray as ndarray
from ._core import Device

ArrayLike: TypeAlias = "ndarray | numpy.typing.ArrayLike | Sequence[ndarray]"
DTypeLike: TypeAlias = "numpy.typing.DTypeLike | None"
DeviceLike: TypeAlias = Device | str | int | None
ShapeLike: TypeAlias = SupportsIndex | Sequence[SupportsIndex]
Axes: TypeAlias = int | Sequence[int] | None
#: A function of single elements, which is traced.
Operator: TypeAlias = Callable[..., Any]
