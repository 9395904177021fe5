#!/usr/bin/env python3
"""Writes docs/coverage.md from NumPy and the module: `tools/dev python tools/write_coverage.py`."""

from __future__ import annotations

import collections
import re
from collections.abc import Iterator
from pathlib import Path

import lazy_array
import numpy as np
from lazy_array._fallback import OnHost
from lazy_array._registry import ROWS

SOURCE = Path(__file__).resolve().parent.parent
PAGE = """\
# NumPy's functions

<!-- Written by tools/write_coverage.py. Edit that, and run it again. -->

NumPy {version} has {total} public callables at its top level, in `linalg` and `fft`, and as methods of `Generator`. In
Python, {answering} of them answer. "All" languages are C++, Python, [C](c.md), [Tcl](tcl.md) and
[the command](command-line.md). The last three draw random numbers with `random.draw`.

| Count | Where it runs, and why if not on the device | Languages | Names |
|---:|---|---|---|
{rows}
"""
ON_DEVICE = "On the device"
THROUGH_NUMPY = "[Through NumPy](python.md#what-we-lack): "
# Why each function that is not on the device is not. One that goes through NumPy must be listed.
REASONS = {
    "On the device, but for complex matrices and a CPU's larger ones: see [solvers](linear-algebra.md#solvers)": """
        linalg.cholesky linalg.det linalg.inv linalg.slogdet linalg.solve linalg.tensorinv linalg.tensorsolve""",
    "On the host: [LAPACK](linear-algebra.md) chooses its steps by the values": """linalg.cond linalg.eig linalg.eigh
        linalg.eigvals linalg.eigvalsh linalg.lstsq linalg.matrix_rank linalg.pinv linalg.qr linalg.svd
        linalg.svdvals""",
    "On the host: files and printing": "array_repr array_str load save savez savez_compressed Generator.bytes",
    "Reads no elements: types, shapes and settings": """broadcast_shapes can_cast errstate finfo iinfo iscomplexobj
        isdtype isfortran isrealobj isscalar may_share_memory ndarray ndim result_type seterr shape shares_memory size
        ufunc Generator.spawn""",
    THROUGH_NUMPY + "text": """array2string base_repr binary_repr datetime_as_string format_float_positional
        format_float_scientific fromfile fromregex fromstring genfromtxt loadtxt savetxt""",
    THROUGH_NUMPY + "calls Python for each element or line": "apply_along_axis fromiter frompyfunc nested_iters",
    THROUGH_NUMPY + "a few coefficients, from a solver or one after another": "poly polyfit roots",
    THROUGH_NUMPY + "takes a calendar of holidays": "busday_count busday_offset is_busday",
    THROUGH_NUMPY + "gives a `matrix`, which NumPy discourages": "asmatrix bmat",
    THROUGH_NUMPY + "types, shapes and settings": """common_type datetime_data einsum_path getbufsize geterr geterrcall
        info iterable min_scalar_type mintypecode setbufsize seterrcall typename""",
}


def callables() -> Iterator[tuple[str, object, object]]:
    """Each name, with NumPy's object, and ours or None."""
    for prefix, theirs, ours in [
        ("", np, lazy_array),
        ("linalg.", np.linalg, lazy_array.linalg),
        ("fft.", np.fft, lazy_array.fft),
        ("Generator.", np.random.Generator, lazy_array.random.Generator),
    ]:
        for name in dir(theirs):
            if not name.startswith("_") and callable(member := getattr(theirs, name)):
                yield prefix + name, member, getattr(ours, name, None)


def page() -> str:
    in_registry = {name for row in ROWS for name in row.names}
    headers = "".join(path.read_text() for path in (SOURCE / "include").rglob("*.hpp"))
    in_cpp = {name for pair in re.findall(r"(\w+)\(|X\((\w+),", re.sub("//.*", "", headers)) for name in pair}
    reasons = {name: reason for reason, names in REASONS.items() for name in names.split()}

    def place(name: str, theirs: object, ours: object) -> tuple[str, str]:
        if ours is None:
            return "Missing: it is about NumPy itself", "None"
        if ours is theirs:
            return "NumPy's own: types, iterators and settings", "Python"
        if isinstance(ours, OnHost):
            return reasons[name], "Python"
        languages = "All" if name in in_registry else "C++, Python" if name.split(".")[-1] in in_cpp else "Python"
        return reasons.get(name, ON_DEVICE), languages

    groups = collections.defaultdict(list)
    for name, theirs, ours in callables():
        groups[place(name, theirs, ours)].append(name)
    rows = [
        f"| {len(names)} | {where} | {languages} | {', '.join(f'`{each}`' for each in names)} |"
        for (where, languages), names in sorted(groups.items(), key=lambda item: (item[0][0] != ON_DEVICE, item[0]))
    ]
    return PAGE.format(
        version=".".join(np.__version__.split(".")[:2]),
        total=sum(map(len, groups.values())),
        answering=sum(ours is not None for _, _, ours in callables()),
        rows="\n".join(rows),
    )


if __name__ == "__main__":
    (SOURCE / "docs/coverage.md").write_text(page())
