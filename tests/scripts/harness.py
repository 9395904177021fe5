"""What the tests written in Python share. meson gives the paths in the environment."""

import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("LAZY_ARRAY_BUILD_DIR", SOURCE / "build"))
COMMAND = BUILD / "tools/cli/lazy-array"
COMPILER = os.environ.get("CXX", "c++").split()
C_COMPILER = os.environ.get("CC", "cc").split()
SKIPPED_STATUS = 77
# Open MPI's settings: any user, more ranks than cores, and no network. Other MPIs pass over them.
ONE_MACHINE = {
    "OMPI_ALLOW_RUN_AS_ROOT": 1,
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": 1,
    "OMPI_MCA_rmaps_base_oversubscribe": 1,
    "OMPI_MCA_hwloc_base_binding_policy": "none",
    "OMPI_MCA_mpi_yield_when_idle": 1,
    "OMPI_MCA_plm": "isolated",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_btl_vader_single_copy_mechanism": "none",
    "OMPI_MCA_oob_tcp_if_include": "lo",
    "OMPI_MCA_odls_base_sigkill_timeout": 0,
    # What Open MPI's unloaded modules leak has no name to suppress it by.
    "LSAN_OPTIONS": "detect_leaks=0",
}

os.environ.setdefault("LAZY_ARRAY_DEVICE", "cpu")
os.umask(0o022)


def import_numpy():
    try:
        import numpy
    except ImportError:
        print("skipped: NumPy is not installed")
        sys.exit(SKIPPED_STATUS)
    return numpy


class Case(unittest.TestCase):
    """Each test has an empty folder, in which its programs run."""

    maxDiff = None

    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix="lazy_array_test_")
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def outside_data(self, name):
        if not os.environ.get("LAZY_ARRAY_TEST_DATA"):
            self.skipTest(f"{name} needs -Dtest_data=FOLDER or LAZY_ARRAY_TEST_DATA")
        return Path(os.environ["LAZY_ARRAY_TEST_DATA"], name)

    def execute(self, *command, status=0, env=None, **options):
        settings = {**os.environ, **{name: str(value) for name, value in (env or {}).items()}}
        result = subprocess.run(
            command, cwd=self.folder, env=settings, capture_output=True, text=True, errors="replace", **options
        )
        self.assertEqual(result.returncode, status, f"{str(command)[:500]}\n{result.stdout}\n{result.stderr}")
        return result

    def lazy_array(self, *words, **options):
        return self.execute(COMMAND, *words, **options).stdout

    def tclsh(self, script, packages=BUILD / "tcl", env=None):
        shell = shutil.which("tclsh8.6")
        if shell is None or not (BUILD / "tcl/pkgIndex.tcl").exists():
            self.skipTest("the Tcl package is not built")
        return self.execute(shell, script, env={"TCLLIBPATH": f"{{{packages}}}", **(env or {})})

    def refusal(self, *words, status=1, **options):
        result = self.execute(COMMAND, *words, status=status, **options)
        self.assertEqual(result.stdout, "")
        return result.stderr


def main():
    result = unittest.main(exit=False, verbosity=2).result
    if not result.wasSuccessful() or result.testsRun == 0:
        sys.exit(1)
    sys.exit(SKIPPED_STATUS if result.skipped else 0)
