"""Dependencies between the layers point one way, in what files include and in what their objects link to."""

import json
import re
import subprocess
from pathlib import Path

from harness import BUILD, SOURCE, Case, main

BELOW_PREWARM = {
    "codegen",
    *(f"lib/{name}" for name in ["core", "cache", "runtime", "graph", "trace", "plan"]),
    *(f"lib/{name}" for name in ["host", "algorithms", "linalg", "primitives"]),
}
# What each layer may include, besides itself and the public headers.
ALLOWED = {
    "include": set(),
    "lib/core": set(),
    "lib/pch": set(),
    "codegen": {"lib/core"},
    "lib/cache": {"lib/core"},
    "lib/runtime": {"lib/core", "lib/cache"},
    "lib/graph": {"lib/core"},
    "lib/trace": {"lib/core", "lib/graph"},
    "lib/plan": {"lib/core", "lib/graph", "codegen"},
    "lib/host": {"lib/core", "lib/plan", "codegen"},
    "lib/algorithms": {"lib/core", "lib/graph", "lib/trace"},
    "lib/linalg": {"lib/core", "lib/graph", "lib/trace", "lib/runtime", "lib/algorithms"},
    "lib/primitives": {"lib/core", "lib/graph", "lib/trace", "lib/runtime", "lib/algorithms", "lib/linalg"},
    "lib/prewarm": BELOW_PREWARM,
    "lib/profile": {"lib/core", "lib/runtime"},
    "lib/exec": BELOW_PREWARM | {"lib/prewarm", "lib/profile"},
    "lib/ops": BELOW_PREWARM | {"lib/prewarm", "lib/exec"},
    "lib/numeric": {"lib/core", "lib/ops"},
    "lib/registry": {"lib/core", "lib/ops", "lib/numeric"},
    "lib/expression": {"lib/registry"},
    "lib/c": {"lib/core", "lib/io", "lib/registry", "lib/expression"},
    "lib/io": {"lib/core", "lib/graph", "lib/exec", "lib/ops"},
    "lib/mpi": {"lib/core", "lib/ops", "lib/io"},
}
INTEROP_HEADER = "include/lazy_array/opencl.hpp"
OPENCL_HEADERS = ("CL/", "OpenCL/", "lazy_array/opencl.hpp", "lib/runtime/opencl.hpp")


def layer_of(path):
    return next((layer for layer in ALLOWED if path.startswith(layer + "/")), None)


def violations(path, text):
    layer = layer_of(path)
    if layer is None:
        return [f"{path} is in no layer"]
    found = []
    for bracket, header in re.findall(r'^\s*#\s*include\s*([<"])([^>"]+)', text, re.MULTILINE):
        if header.startswith(OPENCL_HEADERS):
            if layer != "lib/runtime" and path != INTEROP_HEADER:
                found.append(f"{path} includes OpenCL through {header}")
            elif header != "lib/runtime/opencl.hpp" and path.endswith(".hpp") and not path.endswith("/opencl.hpp"):
                found.append(f"{path} would pass {header} on to other layers")
        elif (bracket == '"' or layer_of(header)) and layer_of(header) not in ALLOWED[layer] | {layer}:
            found.append(f"{path} includes {header}")
    return found


def symbols_by_source():
    """For each built source of a layer, the symbols that its object defines, and those that it needs."""
    sources = {}
    for entry in json.loads((BUILD / "compile_commands.json").read_text()):
        source, built = (Path(entry["directory"], entry[key]).resolve() for key in ("file", "output"))
        path = str(source.relative_to(SOURCE)) if source.is_relative_to(SOURCE) else ""
        if layer_of(path) is not None and source.suffix == ".cpp" and built.exists():
            sources[str(built)] = path
    # One call, since nm takes longer to start than to read an object.
    listing = subprocess.run(["nm", "-gCA", *sources], capture_output=True, text=True, check=True).stdout
    symbols = {path: [set(), set()] for path in sources.values()}
    # Inline functions and templates are weak, and the header that holds them is checked.
    for built, kind, name in re.findall(r"^(.+?\.o):[0-9a-f ]{16} ([TDBRU]) (.+)$", listing, re.MULTILINE):
        symbols[sources[built]][kind == "U"].add(name)
    return symbols


def reachable(layer):
    """A layer may link to what it may include, and to what the headers of those may bring with them."""
    return {layer}.union(*map(reachable, ALLOWED[layer]))


def link_violations(symbols):
    homes = {name: path for path, (defined, _) in symbols.items() for name in defined}
    return [
        f"{path} links to {name} in {homes[name]}"
        for path, (_, needed) in symbols.items()
        for name in sorted(needed & homes.keys())
        if layer_of(homes[name]) not in reachable(layer_of(path))
    ]


class Layers(Case):
    def test_no_file_includes_against_the_direction(self):
        files = [path for top in ("include", "lib", "codegen") for path in (SOURCE / top).rglob("*.[ch]pp")]
        self.assertGreater(len(files), 20)
        found = [line for path in files for line in violations(str(path.relative_to(SOURCE)), path.read_text())]
        self.assertEqual(found, [])

    def test_no_object_links_against_the_direction(self):
        symbols = symbols_by_source()
        self.assertIn("lazy::detail::graph_mutex()", symbols["lib/graph/node.cpp"][0])
        self.assertIn("lazy::detail::graph_mutex()", symbols["lib/exec/evaluate.cpp"][1])
        self.assertEqual(link_violations(symbols), [])

    def test_a_wrong_link_is_noticed(self):
        symbols = {"lib/ops/a.cpp": [{"sort()"}, {"scan()"}], "lib/algorithms/b.cpp": [{"scan()"}, {"sort()"}]}
        self.assertEqual(link_violations(symbols), ["lib/algorithms/b.cpp links to sort() in lib/ops/a.cpp"])

    def test_a_wrong_include_is_noticed(self):
        for path, header in [
            ("lib/runtime/a.cpp", '"lib/graph/node.hpp"'),
            ("codegen/a.cpp", "<lib/plan/plan.hpp>"),
            ("lib/core/a.cpp", '"../graph/node.hpp"'),
            ("lib/plan/a.cpp", "<CL/cl.h>"),
            ("lib/runtime/queue.hpp", "<CL/cl.h>"),
            ("include/lazy_array/lazy_array.hpp", "<lazy_array/opencl.hpp>"),
        ]:
            self.assertEqual(len(violations(path, f"#include {header}")), 1, path)


if __name__ == "__main__":
    main()
