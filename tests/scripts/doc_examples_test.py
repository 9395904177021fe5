"""The C++ examples in the README and the docs compile and run.

A block with `int main(` is a whole program. One after `<!-- example: declarations -->` is at namespace scope. The other
blocks of a page are statements of one function, each in a scope inside the one before.
"""

import os
import re
import shlex
import signal

from harness import BUILD, COMPILER, ONE_MACHINE, SOURCE, Case, import_numpy, main

np = import_numpy()

BLOCK = re.compile(r"^(<!-- example: declarations -->\s*)?^ *```(?:cpp|c\+\+)\n(.*?)^ *```", re.MULTILINE | re.DOTALL)
INCLUDE = re.compile(r"^ *#include.*$", re.MULTILINE)
PREAMBLE = """
#include <complex>
#include <cstdint>
#include <iostream>
#include <span>
#include <string>
#include <vector>
#include <fmt/format.h>
#include <lazy_array/lazy_array.hpp>
using lazy::lazy_array, lazy::any_array, lazy::slice, lazy::none, lazy::newaxis, lazy::ellipsis;
"""
MPI_HEADER = "<lazy_array/mpi.hpp>"
FLAGS = ["-std=c++20", "-Wall", "-Wextra", "-Werror", "-Wno-unused", "-Wno-unused-parameter"]


def programs(name, text):
    whole, includes, declarations, statements = [], [], [], []
    for block in BLOCK.finditer(text):
        line = text.count("\n", 0, block.start(2)) + 1
        code = f'#line {line} "{name}"\n{block[2]}'
        if "int main(" in code:
            whole.append(code)
        else:
            includes += INCLUDE.findall(code)
            (declarations if block[1] else statements).append(INCLUDE.sub("", code))
    if declarations or statements:
        body = "".join("{\n" + code for code in statements) + "}" * len(statements)
        start = "return lazy::mpi::run(examples);" if MPI_HEADER in "".join(includes) else "return examples();"
        function = ["int examples() {", body, "return 0; }", f"int main() {{ {start} }}"]
        whole.append("\n".join([PREAMBLE, *includes, *declarations, *function]))
    return whole


def write_inputs(folder):
    """The files that the examples load."""
    table = np.arange(12, dtype="f4").reshape(4, 3)
    for name in ("a", "b", "points", "samples"):
        np.save(folder / f"{name}.npy", table)
    np.savez(folder / "dem.npz", elevation=table.astype("i2"))
    np.savez(folder / "run.npz", a=table)
    np.savez(folder / "prices.npz", price_data=np.array([("2024-01-01", 1.5)], [("date", "M8[D]"), ("close", "f8")]))


class Examples(Case):
    def compile(self, program, status=0):
        package = "lazy_array_mpi" if MPI_HEADER in program else "lazy_array"
        if not (BUILD / f"meson-uninstalled/{package}-uninstalled.pc").exists():
            self.skipTest(f"{package} is not built")
        flags = self.execute("pkg-config", "--cflags", "--libs", "--with-path", BUILD / "meson-uninstalled", package)
        command = [*COMPILER, *FLAGS, "-xc++", "-", "-xnone", "-o", "example", *shlex.split(flags.stdout)]
        return self.execute(*command, input=program, status=status)

    def run_example(self, program, status=0):
        self.compile(program)
        write_inputs(self.folder)
        libraries = os.pathsep.join([str(BUILD / "lib"), str(BUILD / "lib/mpi"), os.environ.get("LD_LIBRARY_PATH", "")])
        return self.execute(
            "./example", status=status, env={**ONE_MACHINE, "LD_LIBRARY_PATH": libraries.rstrip(os.pathsep)}
        )

    def test_every_example_runs(self):
        count = 0
        for page in [*SOURCE.glob("README.md"), *sorted(SOURCE.glob("docs/*.md"))]:
            for program in programs(page.name, page.read_text()):
                count += 1
                with self.subTest(page.name):
                    self.run_example(program)
        self.assertGreater(count, 0)

    def test_an_example_that_throws_fails(self):
        (program,) = programs("page.md", "```cpp\nlazy::zeros(2) + lazy::zeros(3);\n```\n")
        self.assertIn("do not broadcast", self.run_example(program, status=-signal.SIGABRT).stderr)

    def test_a_broken_example_is_reported_at_its_line(self):
        (program,) = programs("page.md", "```cpp\nint a = 1;\n```\ntext\n```cpp\nlazy::no_such_function(a);\n```\n")
        self.assertIn("page.md:6", self.compile(program, status=1).stderr)

    def test_a_traced_value_in_an_if_is_an_error_that_says_what_to_do(self):
        code = "lazy::transform(lazy::arange(3), [](auto x) { if (x > 1) return x; return x; });"
        (program,) = programs("page.md", f"```cpp\n{code}\n```\n")
        self.assertRegex(self.compile(program, status=1).stderr, "error: .*cannot steer a C.. if.*where")


if __name__ == "__main__":
    main()
