#!/usr/bin/env python3
"""Writes the type stubs and docs/reference.md from the registry: `tools/dev python tools/write_reference.py`."""

from __future__ import annotations

import inspect
import re
import textwrap
from collections.abc import Iterable, Iterator
from pathlib import Path

import lazy_array
from lazy_array import _core, _functions, _table
from lazy_array._registry import RESULT_TYPES, ROWS, Parameter, Row, members_of
from lazy_array._ufuncs import UFUNC_ROWS

SOURCE = Path(__file__).resolve().parent.parent
WIDTH = 120
NOTICE = "Written by tools/write_reference.py from the rows of lib/registry. Edit those, and run it again."
# Where a stub gets each name that it may use.
IMPORTS = [
    {"collections.abc": "Iterable", "typing": "Any Literal NamedTuple SupportsFloat SupportsIndex overload"},
    {"numpy.linalg": "LinAlgError"},
    {"._array": "ndarray", "._typing": "ArrayLike DeviceLike DTypeLike Operator ShapeLike", "._ufuncs": "ufunc"},
]
INTRODUCTION = """\
# Function reference

<!-- {notice} -->

These are the functions of the [Python module](python.md), of [C](c.md) and [Tcl](tcl.md), and of the
[command's expressions](command-line.md). C++ has them under the same names, with
[its own way to pass options](numpy.md).

A signature reads as in Python: the parameters before `/` are given by position, and those after `*` by name. Each has
a kind from this table, and one whose kind ends in `?` or whose default is None also takes None.

| Kind | What to give |
|---|---|
{kinds}

Python adds what only it has: `order`, `copy`, `casting` and `device` where arrays are made or viewed, the options and
methods of ufuncs, and the functions for [writes, operators, files and devices](python.md).
"""


def wrapped(items: Iterable[str], indent: str = "    ") -> str:
    """Items with commas, on as few lines as they fit; no item is broken."""
    text = " ".join(each.replace(" ", "\0") + "," for each in items)
    lines = textwrap.wrap(text, WIDTH, initial_indent=indent, subsequent_indent=indent, break_on_hyphens=False)
    return "\n".join(lines).replace("\0", " ")


def with_marks(row: Row, parameters: Iterable[str]) -> Iterator[str]:
    """The texts of the parameters, with Python's `/` and `*` among them."""
    kinds = [each.for_inspect().kind for each in row.parameters]
    for before, kind, after, text in zip([None, *kinds], kinds, [*kinds[1:], None], parameters, strict=False):
        if kind == inspect.Parameter.KEYWORD_ONLY and before not in (kind, inspect.Parameter.VAR_POSITIONAL):
            yield "*"
        yield "*" * (kind == inspect.Parameter.VAR_POSITIONAL) + text
        if kind == inspect.Parameter.POSITIONAL_ONLY and after != kind:
            yield "/"


def call_text(start: str, parameters: Iterable[str], end: str) -> str:
    items = list(parameters)
    line = f"{start}({', '.join(items)}){end}"
    return line if len(line) <= WIDTH else f"{start}(\n{wrapped(items)}\n){end}"


def declaration(parameter: Parameter, annotation: str) -> str:
    return f"{parameter.name}: {annotation}" + f" = {parameter.default!r}" * parameter.has_default


def definitions(row: Row, name: str) -> Iterator[str]:
    """A function whose result depends on some parameters has one overload with these at their defaults."""

    def define(result: str, pinned: tuple[str, ...]) -> str:
        def annotation(each: Parameter) -> str:
            if each.name not in pinned:
                return str(each.for_inspect().annotation)
            return "None" if each.default is None else f"Literal[{each.default!r}]"

        parameters = with_marks(row, (declaration(each, annotation(each)) for each in row.parameters))
        text = textwrap.fill(f'"""{row.documentation}"""', WIDTH, initial_indent="    ", subsequent_indent="    ")
        return (
            "@overload\n" * bool(row.deciding) + call_text(f"def {name}", parameters, f" -> {result}:") + f"\n{text}\n"
        )

    yield define(row.usual_result, row.deciding)
    if row.deciding:
        yield define(RESULT_TYPES[row.gives_instead], ())


def stub(exported: Iterable[str], parts: Iterable[str]) -> str:
    body = f"__all__ = [\n{wrapped(map(repr, sorted(exported)))}\n]\n\n" + "\n".join(parts)
    code = re.sub(r'""".*?"""', "", body, flags=re.DOTALL)
    groups = (
        "".join(
            f"from {module} import {', '.join(used)}\n"
            for module, names in group.items()
            if (used := [name for name in names.split() if re.search(rf"\b{name}\b", code)])
        )
        for group in IMPORTS
    )
    return "\n".join([f'# {NOTICE}\n# mypy: disable-error-code="overload-overlap"\n', *filter(None, groups), body])


def functions_stub(module: str, exported: Iterable[str]) -> str:
    rows = [row for row in ROWS if not row.is_op and row.names_in(module)]
    results = {row.result_names[0]: row.result_names[1:] for row in rows if row.result_names}
    # A field may hide a method of the tuple.
    classes = [
        f"class {name}(NamedTuple):\n"
        + "".join(f"    {each}: ndarray{'  # type: ignore[assignment]' * hasattr(tuple, each)}\n" for each in fields)
        for name, fields in results.items()
    ]
    functions = [text for row in rows for name in row.names_in(module) for text in definitions(row, name)]
    return stub(exported, classes + functions)


def unwrapped(module: object, names: Iterable[str]) -> list[str]:
    """The names that the package exports as they are. For the others, a type checker must see the wrapper."""
    return [name for name in names if getattr(lazy_array, name) is getattr(module, name)]


def kind_text(parameter: Parameter) -> str:
    is_implied = parameter.kind == "axes" or (parameter.has_default and parameter.default is None)
    return ("|".join(map(repr, parameter.choices)) or parameter.kind) + "?" * (parameter.takes_none and not is_implied)


def entry(row: Row) -> str:
    parameters = with_marks(row, (declaration(each, kind_text(each)) for each in row.parameters))
    result = f" -> {row.result_names[0]}({', '.join(row.result_names[1:])})" if row.result_names else ""
    renamed = [each for each in row.parameters if each.other_name not in ("", each.name)]
    notes = [f"`{each.name}` can be given as `{each.other_name}=`." for each in renamed]
    if len(row.names) > 1:
        notes.append(f"It is also called {', '.join(f'`{each}`' for each in row.names[1:])}.")
    text = textwrap.fill(" ".join([row.documentation, *notes]), WIDTH, break_on_hyphens=False)
    return f"### {row.names[0]}\n\n```text\n{call_text(row.names[0], parameters, result)}\n```\n\n{text}\n"


def ops_table(rows: list[Row]) -> str:
    lines = [
        "Each works on every element, with NumPy 2's broadcasting and types, and fuses with the work around it.\n",
        "| Operands | Ops, and their other names |\n|---|---|",
    ]
    for count in sorted({len(row.parameters) for row in rows}):
        alike = [row for row in rows if len(row.parameters) == count]
        names = ", ".join(" = ".join(f"`{name}`" for name in row.names) for row in alike)
        lines.append(f"| `{', '.join(each.name for each in alike[0].parameters)}` | {names} |")
    return "\n".join(lines) + "\n"


def reference() -> str:
    kinds = "\n".join(f"| `{word}` | {meaning} |" for word, meaning in _core.parameter_kinds.items())
    parts = [INTRODUCTION.format(notice=NOTICE, kinds=kinds)]
    for subject in dict.fromkeys(row.subject for row in ROWS):
        rows = [row for row in ROWS if row.subject == subject]
        parts += [f"## {subject}\n", *([ops_table(rows)] if rows[0].is_op else map(entry, rows))]
    return "\n".join(parts)


def files() -> dict[Path, str]:
    """What each file should hold."""
    package = SOURCE / "python/lazy_array"
    ops = [name for row in UFUNC_ROWS for name in row.names]
    return {
        package / "_functions.pyi": functions_stub("", unwrapped(_functions, members_of(""))),
        package / "_table.pyi": stub(unwrapped(_table, ops), ["".join(f"{name}: ufunc\n" for name in ops)]),
        package / "linalg.pyi": functions_stub("linalg", lazy_array.linalg.__all__),
        package / "fft.pyi": functions_stub("fft", lazy_array.fft.__all__),
        SOURCE / "docs/reference.md": reference(),
    }


if __name__ == "__main__":
    for path, content in files().items():
        path.write_text(content)
