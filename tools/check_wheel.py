"""Tries a wheel as a new user would, with the Python that runs this: check_wheel.py WHEEL

It installs the wheel in a new virtual environment outside the checkout, and runs it with PoCL and with no driver.
"""

import math
import os
import re
import subprocess
import sys
import tempfile
import time
import venv
from pathlib import Path

README = Path(__file__).resolve().parents[1] / "README.md"
MOST_SECONDS_TO_INSTALL = 30
MOST_SECONDS_TO_COMPILE = 120
# What the wheel takes from the system. manylinux promises all of these.
SYSTEM_LIBRARIES = {"ld", "libc", "libdl", "libgcc_s", "libm", "libpthread", "librt", "libstdc++", "libz"}

# Uses each library in the wheel, and prints the files that this has loaded.
LIBRARY_USER = """
import hashlib, uuid, zipfile  # The system's libraries that these load are Python's business.
from pathlib import Path
import numpy

def mapped():
    return {line.split(maxsplit=5)[-1] for line in Path("/proc/self/maps").read_text().splitlines() if ".so" in line}

before = mapped()
import lazy_array as xp

def agrees(ours, theirs):
    numpy.testing.assert_allclose(numpy.asarray(ours), theirs, rtol=1e-8, atol=1e-8)

host = numpy.random.default_rng(0).random((600, 600)) + 20 * numpy.eye(600)
a = xp.asarray(host)
agrees(a @ a, host @ host)
agrees(xp.linalg.solve(a, a[0]), numpy.linalg.solve(host, host[0]))
agrees(xp.fft.fft(a[0]), numpy.fft.fft(host[0]))
xp.savez_compressed("saved.npz", a=a)
agrees(numpy.load("saved.npz")["a"], host)
agrees(xp.load("saved.npz")["a"], host)
print(*mapped() - before, sep="\\n")
"""


def require(holds: object, complaint: str) -> None:
    if not holds:
        sys.exit(f"check_wheel: {complaint}")


def stem_of(library: Path) -> str:
    """Its name without version or hash."""
    return re.split(r"[-.]", library.name)[0]


class Installation:
    """A virtual environment, with a home folder of its own and none of the caller's settings."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.python = folder / "environment/bin/python"
        venv.create(folder / "environment", with_pip=True, symlinks=True)

    def install(self, wheel: Path) -> float:
        """Gives the seconds that it took, NumPy included."""
        settings = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
        options = ["--quiet", "--disable-pip-version-check", "--no-cache-dir"]
        start = time.monotonic()
        subprocess.run([self.python, "-m", "pip", "install", *options, wheel], env=settings, check=True)
        return time.monotonic() - start

    def run(self, program: str, **settings: str) -> subprocess.CompletedProcess[str]:
        settings = {"HOME": str(self.folder), "PATH": os.defpath} | settings
        result = subprocess.run(
            [self.python, "-c", program], cwd=self.folder, env=settings, capture_output=True, text=True, timeout=600
        )
        require(result.returncode == 0, f"with {settings}, this failed:\n{program}\n{result.stderr}")
        return result

    def files(self, pattern: str) -> set[Path]:
        return set(self.folder.glob(f"environment/lib/*/site-packages/{pattern}"))


def check_example(installed: Installation, no_driver: dict[str, str]) -> None:
    example = README.read_text(encoding="utf-8").split("```python\n")[1].partition("```")[0]
    on_host = installed.run(example, **no_driver)
    require("install pocl-opencl-icd" in on_host.stderr, f"with no driver, it does not say how to get one: {on_host}")
    for host in ("auto", "never"):
        on_pocl = installed.run(example, LAZY_ARRAY_DEVICE="portable", LAZY_ARRAY_HOST=host)
        require(on_pocl.stderr == "", f"with PoCL, it complains: {on_pocl.stderr}")
        ours, theirs = (list(map(float, re.findall(r"\d+\.\d+", each.stdout))) for each in (on_pocl, on_host))
        agree = all(math.isclose(a, b, rel_tol=1e-4) for a, b in zip(ours, theirs, strict=True))
        require(ours and agree, f"the example prints {on_pocl.stdout!r} with PoCL, and {on_host.stdout!r} without")


def check_helper(installed: Installation) -> None:
    """The host does this work, so only the helper can put its kernel in the cache."""
    cache = installed.folder / "helper-cache"
    program = "import lazy_array as xp; print(xp.sin(xp.arange(2e6)).sum())"
    installed.run(program, LAZY_ARRAY_DEVICE="portable", LAZY_ARRAY_CACHE_DIR=str(cache))
    deadline = time.monotonic() + MOST_SECONDS_TO_COMPILE
    while not any(cache.rglob("*.kernel")):
        require(time.monotonic() < deadline, "lazy-array-helper compiled no kernel")
        time.sleep(0.2)


def check_libraries(installed: Installation, no_driver: dict[str, str]) -> None:
    bundled = installed.files("lazy_array.libs/*")
    require(bundled, "the wheel holds no libraries")
    for settings in (no_driver, {"LAZY_ARRAY_DEVICE": "portable", "LAZY_ARRAY_HOST": "never"}):
        loaded = set(map(Path, installed.run(LIBRARY_USER, **settings).stdout.splitlines()))
        require(bundled <= loaded, f"with {settings}, these are not used: {bundled - loaded}")
        outside = {each for each in loaded if not each.is_relative_to(installed.folder) and ".cpython" not in each.name}
        if settings is no_driver:
            unwanted = {each for each in outside if stem_of(each) not in SYSTEM_LIBRARIES}
        else:
            # A driver may load whatever else it needs.
            unwanted = {each for each in outside if stem_of(each) in map(stem_of, bundled)}
        require(not unwanted, f"with {settings}, these come from the system: {unwanted}")


def main(wheel: Path) -> None:
    # The helper may still be writing to a cache in there.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        installed = Installation(Path(name).resolve())
        seconds = installed.install(wheel)
        require(seconds < MOST_SECONDS_TO_INSTALL, f"installing took {seconds:.0f} s")
        no_driver = {"OCL_ICD_VENDORS": tempfile.mkdtemp(dir=name)}
        check_example(installed, no_driver)
        check_helper(installed)
        check_libraries(installed, no_driver)
        require(installed.files("lazy_array-*.dist-info/licenses/libopenblas*"), "the libraries' licences are missing")
    print(f"{wheel.name}: {wheel.stat().st_size / 1e6:.0f} MB, installs in {seconds:.1f} s, runs with PoCL and without")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]).resolve())
