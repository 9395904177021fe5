"""A plan as a picture."""

from __future__ import annotations

import shutil
import subprocess


class Drawing(str):
    """Text in Graphviz's DOT language, which Jupyter shows as a picture if the program `dot` is installed."""

    __slots__ = ()

    def _repr_svg_(self) -> str | None:
        program = shutil.which("dot")
        if program is None:
            return None
        source = self.encode(errors="replace")
        return subprocess.run([program, "-Tsvg"], input=source, capture_output=True, check=True).stdout.decode()
