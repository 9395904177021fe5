"""Each elementwise op under each of its names. `_table.pyi` lists them for type checkers."""

from ._registry import ROWS
from ._ufuncs import TABLE

_members = {name: TABLE[row.names[0]] for row in ROWS if row.is_op for name in row.names}
__all__ = list(_members)
globals().update(_members)
