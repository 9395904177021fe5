"""The registry's functions in the main namespace. `_functions.pyi` lists them for type checkers."""

from . import _registry

_members = _registry.members_of("")
__all__ = list(_members)
globals().update(_members)
