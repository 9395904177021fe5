"""The modules of the package import each other in one direction."""

import ast
import graphlib
from pathlib import Path

import lazy_array
import pytest


def imported_by(text, modules):
    """The modules that any statement imports, in a function or for a type checker too. The package is `__init__`."""
    found = set()
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.Import):
            names = [each.name for each in node.names]
        elif isinstance(node, ast.ImportFrom):
            source = ".".join(filter(None, ["lazy_array" * node.level, node.module]))
            names = [f"{source}.{each.name}" for each in node.names]
        else:
            continue
        for package, *rest in (name.split(".") for name in names):
            if package == "lazy_array":
                found.add(rest[0] if rest and rest[0] in modules else "__init__")
    return found


def order_of(sources):
    modules = {*sources, "_core"}
    graph = {name: imported_by(text, modules) for name, text in sources.items()}
    return list(graphlib.TopologicalSorter(graph).static_order())


def test_the_package_has_no_import_circle():
    order = order_of({path.stem: path.read_text() for path in Path(lazy_array.__file__).parent.glob("*.py")})
    assert len(order) > 20 and order[-1] == "__init__"


@pytest.mark.parametrize(
    "line",
    [
        "import lazy_array as xp",
        "from . import zeros",
        "from lazy_array import _high",
        "def f():\n    from ._high import name",
        "if TYPE_CHECKING:\n    import lazy_array._high",
    ],
)
def test_a_circle_is_noticed(line):
    with pytest.raises(graphlib.CycleError):
        order_of({"__init__": "from ._high import *", "_high": "from . import _low", "_low": line})
