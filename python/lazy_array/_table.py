"""Each ufunc under each of its names. `_table.pyi` lists them for type checkers."""

from ._ufuncs import TABLE, UFUNC_ROWS

_members = {name: TABLE[row.names[0]] for row in UFUNC_ROWS for name in row.names}
__all__ = list(_members)
globals().update(_members)
