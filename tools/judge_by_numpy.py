#!/usr/bin/env python3
"""Runs NumPy's own tests against lazy_array: `tools/dev python tools/judge_by_numpy.py [FILE ...]`.

Copies of the tests that NumPy's wheel ships go to a temporary folder. In each, every public name of NumPy's that it
imports stands for ours. This prints each failure on a line, and then the counts by kind. FILE is a test's file name.
"""

from __future__ import annotations

import ast
import collections
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

TESTS = {
    "lib": "arraypad arraysetops function_base histograms index_tricks nanfunctions packbits polynomial shape_base "
    "stride_tricks twodim_base type_check ufunclike",
    "linalg": "linalg",
    "fft": "helper pocketfft",
    "_core": "einsum indexing",
}
SWAP = """
def _swap(names):
    import lazy_array.testing, numpy.lib.stride_tricks
    pairs = [(numpy, lazy_array), (numpy.linalg, lazy_array.linalg), (numpy.fft, lazy_array.fft),
             (numpy.random, lazy_array.random), (numpy.lib.stride_tricks, lazy_array.lib.stride_tricks),
             (numpy.testing, lazy_array.testing)]
    for name, value in list(names.items()):
        for theirs, ours in pairs:
            if value is theirs:
                names[name] = ours
            elif getattr(theirs, name, theirs) is value and name != "ndarray" and name[0] != "_":
                names[name] = getattr(ours, name, value)
    # Errors are judged by their class, since the words are ours.
    import pytest
    raises = vars(pytest).setdefault("_plain_raises", pytest.raises)
    pytest.raises = lambda *arguments, match=None, **keywords: raises(*arguments, **keywords)
    names["assert_raises_regex"] = lambda kind, _, *rest, **more: numpy.testing.assert_raises(kind, *rest, **more)
_swap(globals())
"""
# The first pattern that a failure's message has tells its kind.
KINDS = {
    "another value": r"Mismatched elements|ACTUAL|[Aa]rrays are not|Not equal to tol|Items are not equal",
    "no warning": r"DID NOT WARN|No warning raised|no warning|Warning not raised",
    "no error, or another": r"DID NOT RAISE|not raised",
    "subclasses and internals": r"subclassed|has no attribute",
    "another assertion": r"^(AssertionError|assert)",
    "refused": "",
}


def copy_test(source: Path, target: Path) -> None:
    lines = source.read_text().splitlines()
    imports = [each for each in ast.parse("\n".join(lines)).body if isinstance(each, (ast.Import, ast.ImportFrom))]
    # On one line, so that a failure has NumPy's line number.
    lines[(imports[-1].end_lineno or 0) - 1] += f"; exec({SWAP!r})"
    # A class can derive from NumPy's array, and not from ours. Private names stay NumPy's too.
    target.write_text(
        re.sub(r"(class \w+\()np(?=\.ndarray)|\bnp(?=\._[a-z])", r"\1__import__('numpy')", "\n".join(lines))
    )


def main(chosen: list[str]) -> None:
    counts: collections.Counter[str] = collections.Counter()
    with tempfile.TemporaryDirectory() as folder:
        for package, names in TESTS.items():
            for name in (f"test_{each}.py" for each in names.split()):
                if name in chosen or not chosen:
                    copy_test(Path(np.__path__[0], package, "tests", name), Path(folder, name))
        command = "-m pytest -q --tb=line --junitxml=results.xml --continue-on-collection-errors".split()  # noqa: SIM905
        subprocess.run([sys.executable, *command, "-m", "not slow"], cwd=folder, stdout=subprocess.DEVNULL, check=False)
        for case in ElementTree.parse(Path(folder, "results.xml")).iter("testcase"):
            failure = next((each for each in case if each.tag in ("failure", "error")), None)
            if failure is None:
                counts["skipped" if case.find("skipped") is not None else "passed"] += 1
                continue
            message = " ".join(failure.get("message", "").split())
            kind = next(kind for kind, pattern in KINDS.items() if re.search(pattern, message))
            counts[f"failed: {kind}"] += 1
            print(f"{kind}: {case.get('classname')}.{case.get('name')}: {message[:400]}")
    for outcome, count in counts.most_common():
        print(f"{count:6} {outcome}")


if __name__ == "__main__":
    main(sys.argv[1:])
