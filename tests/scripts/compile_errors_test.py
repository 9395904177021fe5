"""A common mistake in C++ gives one error, which says what to write, and no list of candidates."""

import re
import shlex

from harness import BUILD, COMPILER, Case, main

NO_NUMBER = "parameters as auto, and call exp.* without std::"
# An error is reported once for each element type, so the lines that share a message differ in theirs.
MISTAKES = {
    "transform(array<float>(), [](float v) { return v * 2; })": NO_NUMBER,
    "transform(array<double>(), [](auto v) { return std::exp(v); })": NO_NUMBER,
    "transform(array<int>(), [](auto v) { if (v > 1) return v; return v; })": "cannot steer a C.. if.*where",
    "array<float>()[0]": "round brackets",
    "array<float>()[lazy::slice(2)]": "round brackets",
    "lazy::generate(3, [](auto i) { return array<float>()[i]; })": "round brackets",
    "max(array<float>(), 0.0f)": r"use maximum\(a, x\)",
    "min(array<float>(), 1.0)": r"use minimum\(a, x\)",
    "max(0, array<float>())": r"use maximum\(x, a\)",
    "min(1.0f, array<float>())": r"use minimum\(x, a\)",
}
PREAMBLE = """
#include <cmath>
#include <lazy_array/lazy_array.hpp>
template <class T> lazy::lazy_array<T> array() { return {}; }
"""


class Mistakes(Case):
    def test_each_has_one_error_that_gives_the_way_out(self):
        lines = [f"void mistake{i}() {{ {code}; }}\n" for i, code in enumerate(MISTAKES)]
        flags = self.execute("pkg-config", "--cflags", "--with-path", BUILD / "meson-uninstalled", "lazy_array").stdout
        command = [*COMPILER, "-std=c++20", "-fsyntax-only", "-xc++", "-", *shlex.split(flags)]
        output = self.execute(*command, input=PREAMBLE + "".join(lines), status=1, env={"LC_ALL": "C"}).stderr
        self.assertNotIn("candidate", output)
        errors = re.findall("error: (.*)", output)
        advice = [next((each for each in MISTAKES.values() if re.search(each, error)), error) for error in errors]
        self.assertCountEqual(advice, MISTAKES.values())


if __name__ == "__main__":
    main()
