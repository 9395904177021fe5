"""Adds to an unpacked wheel the licences of what it holds: collect_licences.py FOLDER

They are the copyright files of the Debian packages that the wheel was built from, and nanobind's.
"""

import re
import shutil
import subprocess
import sys
from importlib import metadata
from pathlib import Path

# One header of each library that is compiled in, and so has no file of its own in the wheel.
HEADERS = ["CL/cl.h", "CL/opencl.hpp", "kissfft/kissfft.hh", "nlohmann/json.hpp", "vkFFT.h"]
COMMON_LICENCES = Path("/usr/share/common-licenses")


def packages_with(name: str) -> set[str]:
    """The installed packages that have a file whose path ends in this."""
    search = subprocess.run(["dpkg-query", "--search", f"*/{name}"], capture_output=True, text=True)
    if search.returncode != 0:
        sys.exit(f"collect_licences: no Debian package has {name}, so its licence is unknown")
    owners = [line.partition(": ")[0] for line in search.stdout.splitlines() if not line.startswith("diversion")]
    return {package.partition(":")[0] for each in owners for package in each.split(", ")}


def debian_licences(names: list[str]) -> dict[str, str]:
    """By file name: each package's copyright file, and the full texts that those refer to."""
    texts = {}
    for package in set().union(*map(packages_with, names)):
        text = texts[f"{package}.txt"] = Path("/usr/share/doc", package, "copyright").read_text(encoding="utf-8")
        for licence in re.findall(r"common-licenses/([\w.-]*\w)", text):
            texts[f"common-licenses/{licence}"] = (COMMON_LICENCES / licence).read_text(encoding="utf-8")
    return texts


def nanobind_licences() -> dict[str, str]:
    """Its own, and that of its hash table, which is the comment at the top of the header."""
    files = {file.name: file for file in metadata.files("nanobind") or []}
    comment, end, _ = files["robin_map.h"].read_text().partition("*/")
    return {"nanobind.txt": files["LICENSE"].read_text(), "robin-map.txt": f"{comment}{end}\n"}


def main(wheel: Path) -> None:
    if shutil.which("dpkg-query") is None:
        sys.exit("collect_licences: the licences come from Debian's packages; build the wheel on Debian or Ubuntu")
    # auditwheel puts a hash before the first dot of each name.
    libraries = [re.sub(r"-[0-9a-f]{8}\.", ".", file.name) for file in (wheel / "lazy_array.libs").iterdir()]
    (description,) = wheel.glob("*.dist-info")
    for name, text in (debian_licences(libraries + HEADERS) | nanobind_licences()).items():
        target = description / "licenses" / name
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
