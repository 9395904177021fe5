"""Dependencies between the layers point one way."""

import re

from harness import SOURCE, Case, main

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
    "lib/prewarm": {"lib/core", "lib/graph", "codegen", "lib/plan", "lib/cache", "lib/runtime"},
    "lib/exec": {"lib/prewarm", "lib/core", "lib/graph", "codegen", "lib/plan", "lib/cache", "lib/runtime"},
    "lib/ops": {
        "lib/core",
        "lib/graph",
        "lib/trace",
        "codegen",
        "lib/plan",
        "lib/cache",
        "lib/runtime",
        "lib/exec",
        "lib/prewarm",
    },
    "lib/algorithms": {"lib/core", "lib/graph", "lib/runtime", "lib/exec", "lib/prewarm", "lib/ops"},
    "lib/linalg": {"lib/core", "lib/graph", "lib/runtime", "lib/exec", "lib/prewarm", "lib/ops"},
    "lib/numeric": {"lib/core", "lib/ops"},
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


class Layers(Case):
    def test_no_file_includes_against_the_direction(self):
        files = [path for top in ("include", "lib", "codegen") for path in (SOURCE / top).rglob("*.[ch]pp")]
        self.assertGreater(len(files), 20)
        found = [line for path in files for line in violations(str(path.relative_to(SOURCE)), path.read_text())]
        self.assertEqual(found, [])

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
