"""Turns the .cl files into one C++ source, so that the library reads nothing from the source tree.

embed_kernels.py OUTPUT.cpp INPUT.cl...
"""

import sys
from pathlib import Path


def main() -> None:
    output, *inputs = map(Path, sys.argv[1:])
    texts = "".join(f'R"embedded({path.read_text(encoding="utf-8")})embedded",\n' for path in inputs)
    output.write_text(
        '#include "codegen/snippets.hpp"\n\n'
        "std::span<const std::string_view> lazy::detail::embedded_kernel_files() {\n"
        f"static constexpr std::string_view files[] = {{\n{texts}}};\n"
        "return files;\n}\n",
        encoding="utf-8",
    )


if __name__ == "__main__":
    main()
