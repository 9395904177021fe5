"""The rows of the engine's registry, as functions with the names, signatures and documentation that Python expects."""

from __future__ import annotations

import collections
import inspect
from collections.abc import Callable
from typing import Any, NamedTuple

from . import _core, _memory_order

# For each kind of parameter and of result, its annotation. `_typing` has the names.
PARAMETER_TYPES = {
    "array": "ArrayLike", "operand": "ArrayLike", "comparand": "ArrayLike", "inexact": "ArrayLike",
    "indices": "ArrayLike | slice", "bounds": "Iterable[ArrayLike]",
    "arrays": "Iterable[ArrayLike]", "operands": "Iterable[ArrayLike]", "numbers": "ArrayLike", "number": "ArrayLike",
    "float": "SupportsFloat", "int": "SupportsIndex", "bool": "bool", "str": "str", "shape": "ShapeLike",
    "axes": "ShapeLike", "dtype": "DTypeLike", "function": "Operator | str", "predicate": "Operator | ArrayLike",
    "any": "object", "out": "ndarray", "broadcast_out": "ndarray", "device": "DeviceLike",
}  # fmt: skip
RESULT_TYPES = {
    "array": "ndarray", "ndarray": "ndarray", "arrays": "tuple[ndarray, ...]", "ndarrays": "tuple[ndarray, ...]",
    "bool": "bool", "shape": "tuple[int, ...]", "any": "Any",
}  # fmt: skip
_ARRAY_KINDS = ("array", "operand", "comparand", "inexact", "arrays", "operands")
_TAKE_NONE = ("DTypeLike", "DeviceLike", "object")
_PASSINGS = (
    inspect.Parameter.POSITIONAL_ONLY,
    inspect.Parameter.POSITIONAL_OR_KEYWORD,
    inspect.Parameter.VAR_POSITIONAL,
    inspect.Parameter.KEYWORD_ONLY,
)


class Parameter(NamedTuple):
    """A `parameter` of lib/registry/signature.hpp."""

    name: str
    other_name: str
    passing: int
    kind: str
    takes_none: bool
    choices: tuple[str, ...]
    has_default: bool
    default: object

    def for_inspect(self) -> inspect.Parameter:
        annotation = PARAMETER_TYPES[self.kind]
        if self.takes_none and annotation not in _TAKE_NONE:
            annotation += " | None"
        default = self.default if self.has_default else inspect.Parameter.empty
        return inspect.Parameter(self.name, _PASSINGS[self.passing], default=default, annotation=annotation)


class Row(NamedTuple):
    """A `function` of lib/registry/registry.hpp."""

    names: tuple[str, ...]
    subject: str
    documentation: str
    gives: str
    result_names: tuple[str, ...]
    gives_instead: str
    deciding: tuple[str, ...]
    is_op: bool
    parameters: tuple[Parameter, ...]

    @property
    def usual_result(self) -> str:
        return self.result_names[0] if self.result_names else RESULT_TYPES[self.gives]

    def names_in(self, module: str) -> list[str]:
        """Its names in "linalg" or "fft", or with "" in the package itself."""
        return [name for place, _, name in (each.rpartition(".") for each in self.names) if place == module]

    def signature(self) -> inspect.Signature:
        result = " | ".join([self.usual_result] + [RESULT_TYPES[self.gives_instead]] * bool(self.deciding))
        return inspect.Signature([each.for_inspect() for each in self.parameters], return_annotation=result)


ROWS = [Row._make((*row, tuple(map(Parameter._make, parameters)))) for *row, parameters in _core.registry_rows()]

_result_classes: dict[str, type] = {}


def _result_class(row: Row, module: str) -> type | None:
    if not row.result_names:
        return None
    name, *fields = row.result_names
    if name not in _result_classes:
        _result_classes[name] = collections.namedtuple(name, fields, module=module)
    return _result_classes[name]


def _ordering(row: Row) -> Callable[..., _memory_order.Order] | None:
    """What gives the memory order of a call's result, from the same arguments."""
    rule = _memory_order.rule_for(row.names[0], row.subject, [each.name for each in row.parameters])

    def order(*arguments: Any, **keywords: Any) -> _memory_order.Order:
        given: dict[str, Any] = {}
        operands: list[Any] = []
        for place, each in enumerate(row.parameters):
            is_rest = _PASSINGS[each.passing] == inspect.Parameter.VAR_POSITIONAL
            if is_rest:
                value, arguments = arguments[place:], ()
            elif place < len(arguments):
                value = arguments[place]
            else:
                value = keywords.get(each.name, keywords.get(each.other_name, each.default))
            given[each.name] = value
            if each.kind in _ARRAY_KINDS and value is not None:
                operands += value if is_rest or each.kind in ("arrays", "operands") else [value]
        return rule([_memory_order.with_strides(each) for each in operands], given)  # type: ignore[misc]

    return None if rule is None else order


def _function(row: Row) -> _core.registry_function:
    module, _, name = f"lazy_array.{row.names[0]}".rpartition(".")
    function = _core.make_function(
        row.names[0], _result_class(row, module), _ordering(row), row.names[0] in _memory_order.ALWAYS_ASKED
    )
    vars(function).update(
        __name__=name, __qualname__=name, __module__=module, __doc__=row.documentation, __signature__=row.signature()
    )
    return function


_FUNCTIONS = [(row, _function(row)) for row in ROWS if not row.is_op]


def members_of(module: str) -> dict[str, Any]:
    """The functions that are no plain ops, and the classes of their results, by their names in a module."""
    members: dict[str, Any] = {}
    for row, function in _FUNCTIONS:
        members.update(dict.fromkeys(row.names_in(module), function))
        if row.result_names and row.names_in(module):
            members[row.result_names[0]] = _result_classes[row.result_names[0]]
    return members
