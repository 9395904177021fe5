"""Programs outside the checkout build against the library in each documented way.

`--full` builds the whole library as a subproject, and not only its lowest layers.
"""

import shlex
import shutil
import sys

from harness import BUILD, C_COMPILER, COMPILER, SOURCE, Case, main

IS_FULL = "--full" in sys.argv

PROGRAM = """\
#include <iostream>
#include <vector>

#include <lazy_array/lazy_array.hpp>

using lazy::lazy_array, lazy::none, lazy::slice;

int main() {
    const lazy_array<float> m{{1, 2, 3}, {4, 5, 6}};
    const auto v = lazy::from_host(std::vector<float>{3, 2, 1});
    const auto back = v(slice(none, none, -1));
    const auto rmse = sqrt(mean(square(m - back) * 2));
    const auto e = exp(m - max(m, {.axis = 1, .keepdims = true}));
    const auto p = e / sum(e, {.axis = 1, .keepdims = true});

    std::cout << rmse.item() << ' ' << m << '\\n';
    fmt::print("{} {} {}\\n", p.shape(), p.dtype(), v);
}
"""
OUTPUT = "3 [[1. 2. 3.]\n [4. 5. 6.]]\n(2, 3) float32 [3. 2. 1.]\n"

CORE_PROGRAM = """\
#include <iostream>
#include <lazy_array/lazy_array.hpp>

int main() { std::cout << fmt::format("{} ", lazy::shape{2, 3}) << lazy::dtype::of<float>(); }
"""
CORE_OUTPUT = "(2, 3) float32"

BRACED_LISTS = """\
#include <iostream>
#include <lazy_array/lazy_array.hpp>

auto padded() { return pad(lazy::ones<float>({10, 20}), {{4, 4}, {0, 0}}, lazy::pad_mode::reflect).shape(); }
auto vectors() { return lazy::lazy_array<lazy::double4>{lazy::double4{1, 1, 0, 0}}; }
auto edges() { return histogram(lazy::ones(2), {-1.0, -1.0, 0.0, 0.0}).edges; }
auto extents() { return lazy::zeros({4, 4, 0, 0}).shape(); }

int main() { std::cout << padded() << ' ' << vectors() << ' ' << edges() << ' ' << extents(); }
"""

PLUGIN = """\
#include <lazy_array/lazy_array.hpp>

const lazy::lazy_array<int> table{1, 2, 3};
extern "C" int total() { return static_cast<int>(sum(table).item()); }
"""

CMAKE_PROJECT = """
cmake_minimum_required(VERSION 3.16)
project(user CXX)
find_package(lazy_array 0.1 REQUIRED)
add_executable(user main.cpp)
target_link_libraries(user PRIVATE lazy_array::lazy_array)
"""

MESON_PROJECT = """
project('user', 'cpp', default_options: ['cpp_std=c++20'])
executable('user', 'main.cpp', dependencies: dependency('lazy_array'))
"""

WRAP = """
[wrap-git]
url = {url}
revision = HEAD

[provide]
dependency_names = lazy_array
"""

# What the umbrella header costs stands in for compile time, which a test cannot measure steadily.
HEAVY_HEADERS = ["CL/cl.h", "fmt/format.h", "/filesystem", "/regex", "/random", "/ranges", "/future", "/chrono"]


class Installed(Case):
    def setUp(self):
        super().setUp()
        (self.folder / "main.cpp").write_text(PROGRAM)
        self.execute("meson", "install", "-C", BUILD, "--no-rebuild", "--destdir", self.folder / "staged")
        (description,) = self.folder.glob("staged/**/pkgconfig/lazy_array.pc")
        (command,) = self.folder.glob("staged/**/bin/lazy-array")
        self.libraries = description.parents[1]
        self.prefix = command.parents[1]

    def flags(self):
        moved = f"--define-variable=prefix={self.prefix}"
        search = f"--with-path={self.libraries}/pkgconfig"
        return shlex.split(self.execute("pkg-config", moved, search, "--cflags", "--libs", "lazy_array").stdout)

    def test_by_pkg_config(self):
        self.execute(*COMPILER, "-std=c++20", "main.cpp", "-o", "user", "-MD", "-MF", "headers", *self.flags())
        self.assertEqual(self.execute("./user", env={"LD_LIBRARY_PATH": self.libraries}).stdout, OUTPUT)
        headers = (self.folder / "headers").read_text().split()
        self.assertIn(str(self.prefix / "include/lazy_array/array.hpp"), headers)
        self.assertEqual([path for path in headers if path.endswith(tuple(HEAVY_HEADERS))], [])

    def test_braced_lists_survive_the_optimiser(self):
        # GCC 12.2 copies such constants wrongly for AVX-512, which this shows on a CPU that has it.
        (self.folder / "lists.cpp").write_text(BRACED_LISTS)
        self.execute(*COMPILER, "-std=c++20", "-O2", "-march=native", "lists.cpp", "-o", "lists", *self.flags())
        output = self.execute("./lists", env={"LD_LIBRARY_PATH": self.libraries}).stdout
        self.assertEqual(output, "(18, 20) [[1. 1. 0. 0.]] [-1. -1.  0.  0.] (4, 4, 0, 0)")

    def test_a_plugin_may_make_an_array_while_it_is_loaded(self):
        (self.folder / "plugin.cpp").write_text(PLUGIN)
        self.execute(*COMPILER, "-std=c++20", "-shared", "-fPIC", "plugin.cpp", "-o", "plugin.so", *self.flags())
        host = [sys.executable, "-c", "import ctypes; print(ctypes.CDLL('./plugin.so').total())"]
        self.assertEqual(self.execute(*host, env={"LD_LIBRARY_PATH": self.libraries}, timeout=120).stdout, "6\n")

    def test_by_cmake(self):
        (self.folder / "CMakeLists.txt").write_text(CMAKE_PROJECT)
        self.execute("cmake", "-S.", "-Bout", "-GNinja", f"-DCMAKE_PREFIX_PATH={self.prefix}")
        self.execute("cmake", "--build", "out")
        self.assertEqual(self.execute("out/user").stdout, OUTPUT)

    def test_the_c_sample(self):
        strict = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Wstrict-prototypes", "-Werror"]
        self.execute(*C_COMPILER, *strict, SOURCE / "samples/line_fit.c", "-o", "line_fit", *self.flags(), "-lm")
        result = self.execute("./line_fit", env={"LD_LIBRARY_PATH": self.libraries, "LAZY_ARRAY_HOST": "auto"})
        self.assertEqual(result.stdout, "slope 3.00, intercept -2.00\n")

    def test_the_tcl_sample(self):
        settings = {"LD_LIBRARY_PATH": "", "LAZY_ARRAY_HOST": "auto"}
        result = self.tclsh(SOURCE / "samples/nearest.tcl", packages=self.prefix / "lib/tcltk", env=settings)
        self.assertRegex(result.stdout, r"^point \d+ is nearest")

    def test_the_command_finds_its_library(self):
        result = self.execute(self.prefix / "bin/lazy-array", "eval", "[1, 2] * ones(2)", env={"LD_LIBRARY_PATH": ""})
        self.assertEqual(result.stdout, "[1. 2.]\n")


def empty_the_upper_layers(tree):
    """Every target is still made and linked, but the sources that the other builds compile anyway take no time."""
    for path in [*tree.glob("lib/**/*.cpp"), *tree.glob("tools/helper/*.cpp")]:
        if path.parent != tree / "lib/core":
            path.write_text("int main() {}" if path.name == "main.cpp" else "")


class Subproject(Case):
    def test_by_a_git_url(self):
        # A copy of the working tree, so that what is tested need not be committed.
        origin = self.folder / "origin"
        shutil.copytree(SOURCE, origin, ignore=shutil.ignore_patterns(".*", "build", "build-*", BUILD.name))
        if not IS_FULL:
            empty_the_upper_layers(origin)
        for words in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "--no-verify", "-m", "Copy"]):
            self.execute("git", "-C", origin, "-c", "user.name=test", "-c", "user.email=test@example.invalid", *words)

        (self.folder / "main.cpp").write_text(PROGRAM if IS_FULL else CORE_PROGRAM)
        (self.folder / "meson.build").write_text(MESON_PROJECT)
        (self.folder / "subprojects").mkdir()
        (self.folder / "subprojects/lazy_array.wrap").write_text(WRAP.format(url=origin.as_uri()))
        options = ["-Doptimization=0", "-Ddebug=false", "--force-fallback-for=lazy_array", "-Dlazy_array:batch=true"]
        self.execute("meson", "setup", "out", *options)
        self.execute("meson", "compile", "-C", "out", "-j", "2")
        self.assertEqual(self.execute("out/user").stdout, OUTPUT if IS_FULL else CORE_OUTPUT)
        self.assertEqual(list(self.folder.glob("out/**/lazy_array_tests")), [])


if __name__ == "__main__":
    if IS_FULL:
        sys.argv.remove("--full")
    main()
