"""The array type, for the modules that `_array` imports. Every array is an instance of this base of its class."""

from ._core import array_base

ndarray = array_base
