"""The C++, C and Tcl examples in the README and the docs compile and run.

A block with `int main(` is a whole program. One after `<!-- example: declarations -->` is at namespace scope. The other
blocks of a page are statements of one function, each in a scope inside the one before. A block of C is a whole program.
A page's blocks of Tcl are one script, in which a line that ends in `;# => text` must give that text.
"""

import os
import re
import shlex
import signal
import subprocess

from harness import BUILD, C_COMPILER, COMPILER, ONE_MACHINE, SOURCE, Case, import_numpy, main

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
WARNINGS = ["-Wall", "-Wextra", "-Werror", "-Wno-unused", "-Wno-unused-parameter"]
CPP = [*COMPILER, "-std=c++20", *WARNINGS, "-xc++"]
C = [*C_COMPILER, "-std=c99", "-pedantic", *WARNINGS, "-xc"]
PAGES = [*SOURCE.glob("README.md"), *sorted(SOURCE.glob("docs/*.md"))]
TCL_CLAIM = re.compile(r"^(.*?) *;# => (.*)$", re.MULTILINE)


def blocks(language, page):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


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
    def flags_of_other_libraries(self, program):
        flags = ""
        if "<lazy_array/eigen.hpp>" in program:
            if subprocess.run(["pkg-config", "--exists", "eigen3"]).returncode != 0:
                self.skipTest("Eigen is not installed")
            flags += self.execute("pkg-config", "--cflags", "eigen3").stdout.replace("-I", "-isystem")
        if "<lazy_array/opencv.hpp>" in program:
            flags += os.environ.get("LAZY_ARRAY_OPENCV_FLAGS") or self.skipTest("OpenCV is not installed")
        return shlex.split(flags)

    def compile(self, program, status=0, compiler=CPP):
        package = "lazy_array_mpi" if MPI_HEADER in program else "lazy_array"
        if not (BUILD / f"meson-uninstalled/{package}-uninstalled.pc").exists():
            self.skipTest(f"{package} is not built")
        flags = self.execute("pkg-config", "--cflags", "--libs", "--with-path", BUILD / "meson-uninstalled", package)
        command = [*compiler, "-", "-xnone", "-o", "example", *shlex.split(flags.stdout)]
        return self.execute(*command, *self.flags_of_other_libraries(program), input=program, status=status)

    def run_example(self, program, status=0, compiler=CPP):
        self.compile(program, compiler=compiler)
        write_inputs(self.folder)
        libraries = os.pathsep.join([str(BUILD / "lib"), str(BUILD / "lib/mpi"), os.environ.get("LD_LIBRARY_PATH", "")])
        return self.execute(
            "./example", status=status, env={**ONE_MACHINE, "LD_LIBRARY_PATH": libraries.rstrip(os.pathsep)}
        )

    def test_every_example_runs(self):
        count = 0
        for page in PAGES:
            for program in programs(page.name, page.read_text()):
                count += 1
                with self.subTest(page.name):
                    self.run_example(program)
        self.assertGreater(count, 0)

    def test_every_c_example_runs(self):
        found = [(page.name, program) for page in PAGES for program in blocks("c", page)]
        self.assertGreater(len(found), 0)
        for name, program in found:
            with self.subTest(name):
                self.run_example(program, compiler=C)

    def test_every_tcl_example_gives_what_it_says(self):
        found = {page.name: script for page in PAGES if (script := "".join(blocks("tcl", page)))}
        self.assertGreater(len(found), 0)
        write_inputs(self.folder)
        for name, script in found.items():
            with self.subTest(name):
                (self.folder / "example.tcl").write_text(TCL_CLAIM.sub(r'puts "=> [\1]"', script))
                given = re.findall("^=> (.*)", self.tclsh("example.tcl").stdout, re.MULTILINE)
                self.assertEqual(given, [claim for _, claim in TCL_CLAIM.findall(script)])

    def test_an_example_that_throws_fails(self):
        (program,) = programs("page.md", "```cpp\nlazy::zeros(2) + lazy::zeros(3);\n```\n")
        self.assertIn("do not broadcast", self.run_example(program, status=-signal.SIGABRT).stderr)

    def test_a_broken_example_is_reported_at_its_line(self):
        (program,) = programs("page.md", "```cpp\nint a = 1;\n```\ntext\n```cpp\nlazy::no_such_function(a);\n```\n")
        self.assertIn("page.md:6", self.compile(program, status=1).stderr)


if __name__ == "__main__":
    main()
