"""Several MPI ranks on this machine, talking through shared memory."""

import shlex
import shutil
import sys

from harness import BUILD, COMPILER, ONE_MACHINE, SKIPPED_STATUS, Case, import_numpy, main

np = import_numpy()

TESTS = BUILD / "tests/mpi/lazy_array_mpi_tests"
HEAT = BUILD / "samples/mpi/heat"

PROGRAM = """\
#include <iostream>
#include <lazy_array/mpi.hpp>
int main() {
    return lazy::mpi::run([] {
        const auto whole = gather(lazy::mpi::sharded_array(lazy::lazy_array<int>{lazy::mpi::world().rank()}));
        if (whole.size() > 0) std::cout << whole;
        return 0;
    });
}
"""
CMAKE_PROJECT = """
cmake_minimum_required(VERSION 3.16)
project(user CXX)
find_package(lazy_array_mpi 0.1 REQUIRED)
add_executable(user main.cpp)
target_link_libraries(user PRIVATE lazy_array::mpi)
"""


def heat_in_numpy(cells):
    x = np.arange(cells, dtype="f4") / np.float32(cells)
    y = x[:, None]
    u = np.where(abs(np.square(x - 0.4) + np.square(y - 0.5) - 0.1) < 0.03, np.float32(1), x * y)
    for _ in range(200):
        p = np.pad(u, 1, mode="edge")
        u = u + 0.2 * (p[:-2, 1:-1] + p[2:, 1:-1] + p[1:-1, :-2] + p[1:-1, 2:] - 4 * u)
    return u


class Ranks(Case):
    def mpirun(self, ranks, *command, env=None, **options):
        settings = {**ONE_MACHINE, **(env or {})}
        return self.execute("mpirun", "-n", str(ranks), *command, env=settings, timeout=900, **options)

    def test_the_unit_tests_and_numpy_files(self):
        plain = np.arange(77.0).reshape(11, 7)
        records = np.array([(i, i / 3) for i in range(7)], [("id", "u1"), ("mass", "f8")])
        arrays = {
            "plain": plain,
            "fortran": np.asfortranarray(np.arange(60, dtype="i2").reshape(10, 2, 3)),
            "big_endian": plain.astype(">f4"),
            "records": records,
            "short": np.array([True]),
            "no_rows": np.zeros((0, 4)),
            "no_columns": np.zeros((4, 0)),
            "vectors": np.asfortranarray(np.arange(24, dtype="f4").reshape(8, 3)),
        }
        for name, array in {**arrays, "scalar": np.float32(1)}.items():
            np.save(self.folder / name, array)
        np.savez(self.folder / "archive", plain)
        (self.folder / "truncated.npy").write_bytes((self.folder / "plain.npy").read_bytes()[:-1])

        # One rank goes first, so that three do not each compile every kernel.
        for ranks in (1, 3):
            self.assertEqual(self.mpirun(ranks, TESTS).stdout.count("SUCCESS"), ranks)
            for name, array in arrays.items():
                copy = np.load(self.folder / f"{name}_copy.npy")
                self.assertEqual((copy.shape, copy.tolist()), (array.shape, array.tolist()), name)
        self.assertEqual(list(self.folder.glob(".*")), [])

    def test_heat_has_the_same_bits_on_any_number_of_ranks(self):
        for ranks, cells in [(1, 100), (2, 100), (3, 100), (3, 2)]:
            with self.subTest(ranks=ranks, cells=cells):
                self.assertIn(" 0 cells differ from one device's", self.mpirun(ranks, HEAT, str(cells)).stdout)
                self.assertEqual(np.load(self.folder / "heat.npy").tobytes(), heat_in_numpy(cells).tobytes())

    def test_ranks_record_one_manifest_and_share_one_cache(self):
        self.mpirun(3, HEAT, "100", env={"LAZY_ARRAY_RECORD": "heat.manifest"})
        self.lazy_array("prewarm", "heat.manifest", env={"LAZY_ARRAY_CACHE_DIR": "cache"})
        production = {
            "LAZY_ARRAY_STRICT": 1,
            "LAZY_ARRAY_READ_ONLY_CACHE_DIRS": "cache",
            "LAZY_ARRAY_CACHE_DIR": "/dev/null/cache",
            "POCL_CACHE_DIR": self.folder / "driver",
        }
        for cells in ("100", "10", "1000"):
            self.mpirun(3, HEAT, cells, env=production)

    def test_a_fault_on_one_rank_ends_the_job_with_a_message(self):
        for fault, status, message in [
            ("throw", 1, 'rank 2 of 3 ends the job: load: "missing.npy"'),
            ("fail", 7, "rank 2 of 3 ends the job: it returned status 7"),
            ("memory", 1, "ends the job: no room for"),
            ("return", 1, "but rank 2 is at the end of the program"),
            ("diverge", 1, "but rank 2 is at gather to rank 0 of float32 (100,), with 100 rows split at [34, 67]"),
            ("kill", 128 + 9, "signal 9"),
        ]:
            with self.subTest(fault):
                self.assertIn(message, self.mpirun(3, TESTS, "--fault", fault, status=status).stderr)

    def test_ranks_take_turns_over_the_devices(self):
        def devices(selector):
            two_cpus = {"POCL_DEVICES": "pthread pthread", "LAZY_ARRAY_DEVICE": selector}
            lines = sorted(self.mpirun(3, TESTS, "--device", env=two_cpus).stdout.splitlines())
            return [int(line.split()[-1]) for line in lines]

        first, *others = devices("cpu")
        self.assertEqual(others, [first + 1, first])
        self.assertEqual(devices("1"), [1, 1, 1])

    def test_an_installed_copy_by_pkg_config_and_cmake(self):
        if b"__asan_init" in TESTS.read_bytes():
            self.skipTest("an ordinary program cannot link a sanitized library")
        (self.folder / "main.cpp").write_text(PROGRAM)
        (self.folder / "CMakeLists.txt").write_text(CMAKE_PROJECT)
        self.execute("meson", "install", "-C", BUILD, "--no-rebuild", "--destdir", self.folder / "staged")
        (description,) = self.folder.glob("staged/**/pkgconfig/lazy_array_mpi.pc")
        (header,) = self.folder.glob("staged/**/include/lazy_array/mpi.hpp")
        libraries, prefix = description.parents[1], header.parents[2]

        flags = self.execute("pkg-config", f"--with-path={description.parent}", "--cflags", "--libs", "lazy_array_mpi")
        staged = [f"-I{prefix}/include", f"-L{libraries}"]
        self.execute(*COMPILER, "-std=c++20", "main.cpp", "-o", "user", *staged, *shlex.split(flags.stdout))
        self.assertEqual(self.mpirun(2, "./user", env={"LD_LIBRARY_PATH": libraries}).stdout, "[0 1]")

        self.execute("cmake", "-S.", "-Bout", "-GNinja", f"-DCMAKE_PREFIX_PATH={prefix}")
        self.execute("cmake", "--build", "out")
        self.assertEqual(self.mpirun(2, "out/user").stdout, "[0 1]")


if __name__ == "__main__":
    if not TESTS.exists() or not shutil.which("mpirun"):
        print("skipped: MPI is not built; install libopenmpi-dev and openmpi-bin, and configure with -Dmpi=enabled")
        sys.exit(SKIPPED_STATUS)
    main()
