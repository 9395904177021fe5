"""The prewarm command, from the outside."""

import hashlib
import os
import re
import shutil
import signal
import subprocess
import time
from pathlib import Path

from harness import COMMAND, SOURCE, Case, main

FIXTURE = SOURCE / "tests/fixtures/v1.manifest"


class Prewarm(Case):
    def setUp(self):
        super().setUp()
        self.cache = self.folder / "cache"

    def prewarm(self, *words, status=0, **settings):
        return self.execute(
            COMMAND, "prewarm", *words, status=status, env={"LAZY_ARRAY_CACHE_DIR": self.cache, **settings}
        )

    def strictly(self, *words, status=0):
        return self.execute(
            COMMAND, "eval", *words, status=status, env={"LAZY_ARRAY_CACHE_DIR": self.cache, "LAZY_ARRAY_STRICT": 1}
        )

    def counts(self, result):
        return [int(number) for number in re.findall(r"\d+", result.stdout)]

    def test_an_expression_is_compiled_once_and_serves_other_sizes(self):
        # Two such arrays would take 8 TB.
        words = ["-e", "sum(a * b)", "a=float64[500000000000]", "b=float64[500000000000]"]
        checked = self.prewarm("--check", *words, status=1)
        self.assertIn("missing on", checked.stderr)
        self.assertFalse(self.cache.exists())
        wanted = self.counts(checked)[0]
        first = self.prewarm("-j", "3", *words)
        self.assertEqual(self.counts(first), [wanted, 0, 0])
        self.assertEqual(first.stderr.count("[1/1] compiled"), wanted)
        self.assertEqual(self.counts(self.prewarm(*words)), [0, wanted, 0])
        self.prewarm("--check", *words)
        for size in (1, 2, 3, 17, 1000):
            values = str([float(i + 1) for i in range(size)])
            result = self.strictly("sum(a * b)", f"a={values}", f"b={values}")
            self.assertEqual(float(result.stdout), size * (size + 1) * (2 * size + 1) / 6)
        refusal = self.strictly("sum(a - b)", "a=[1.0,2.0]", "b=[1.0,2.0]", status=1).stderr
        self.assertRegex(refusal, r"sum\(a - b\) with a=float64\[2\] b=float64\[2\]\n.*no subtract of float64")
        self.assertRegex(first.stderr, r"compiled \w+ for other sizes of sum\(a \* b\)")
        self.assertRegex(first.stderr, r"compiled map_multiply_\w+ for any multiply of float64")

    def test_the_bits_of_a_sum_do_not_depend_on_the_writable_cache(self):
        self.lazy_array("eval", "sin(arange(180000.0)).astype(float32).reshape(45000, 4)", "-o", "x.npy")

        def sums(cache, **settings):
            words = ["eval", "sum(x, axis=1)", "x=x.npy", "-o", "sums.npy"]
            self.lazy_array(*words, env={"LAZY_ARRAY_CACHE_DIR": cache, "LAZY_ARRAY_SCHEDULE": "cpu", **settings})
            return hashlib.sha256((self.folder / "sums.npy").read_bytes()).hexdigest()

        self.prewarm("-e", "sum(x, axis=1)", "x=float32[8,4000]", LAZY_ARRAY_SCHEDULE="cpu")
        general = sums(self.cache, LAZY_ARRAY_STRICT=1)
        shutil.copytree(self.cache, self.folder / "shipped")
        own = sums("other")
        self.assertNotEqual(own, general, "these sizes no longer tell the kernels apart")
        self.assertEqual(sums(self.cache), own)
        for writable in ("empty", "other"):
            self.assertEqual(sums(writable, LAZY_ARRAY_READ_ONLY_CACHE_DIRS=self.folder / "shipped"), general)

    def test_each_bad_line_is_reported_and_the_rest_is_done(self):
        lines = [
            "# kernels",
            "a +* 1 a=int8[4]",
            '{"version":1,"nodes":[',
            '{"version":7}',
            "",
            "-a\ta=int8[1]  # fine",
        ]
        lines += ['{"version":1,"kernel":"k","source":"not OpenCL"}', "a + b a=int8[4] b=int8[5]"]
        (self.folder / "list").write_bytes(b"\xef\xbb\xbf" + "\r\n".join(lines).encode())
        result = self.prewarm("absent", "list", status=1)
        for expected in [
            "absent: No such file",
            "list:2: ",
            "list:3: the line ends too early",
            "list:4: it is in format 7",
            "list:7: kernel k does not compile",
            "list:8: add: shapes (4,) and (5,)",
        ]:
            self.assertEqual(result.stderr.count(expected), 1, expected + "\n" + result.stderr)
        self.assertEqual(self.counts(result)[2], 6)
        self.assertEqual(self.strictly("-a", "a=" + self.one_byte()).stdout, "[-5]\n")

    def one_byte(self):
        self.lazy_array("eval", "a.astype(int8)", "a=[5]", "-o", "byte.npy")
        return "byte.npy"

    def test_check_says_when_the_entries_are_for_another_driver(self):
        self.cache.mkdir()
        for entry in (SOURCE / "tests/fixtures/cache_v1").iterdir():
            (self.cache / entry.name).write_bytes(entry.read_bytes())
        self.assertIn("for another device, CPU model or driver", self.prewarm("--check", FIXTURE, status=1).stderr)
        self.assertIn("for another device, CPU model or driver", self.strictly("a + 1", "a=[1,2]", status=1).stderr)

    def test_every_kind_of_line_in_format_1_still_compiles(self):
        lines = (SOURCE / "tests/fixtures/v1_kinds.manifest").read_text().splitlines(keepends=True)
        has_transforms = "fft" not in os.environ.get("LAZY_ARRAY_BUILT_WITHOUT", "")
        manifest = self.folder / "kinds.manifest"
        manifest.write_text("".join(line for line in lines if has_transforms or '"fft":' not in line))
        result = self.prewarm(manifest, LAZY_ARRAY_SCHEDULE="cpu")
        for kernel in ("map", "compact", "scan", "count_slots", "radix_pass", "sort_network"):
            self.assertIn(f"compiled {kernel}_", result.stdout + result.stderr)

    def test_every_algorithm_kernel_in_format_1_still_compiles(self):
        shared = {"compact", "count_slots", "fold_segments", "merge_pass", "scan", "scan_columns", "scatter"}
        shared |= {"select_digit", "select_pass"}
        own = {"cpu": {"radix_pass", "sort_network"}, "gpu": {"radix_count", "radix_move", "scatter_each_run"}}
        manifests = [SOURCE / f"tests/fixtures/v1_{name}.manifest" for name in ("algorithms", "ordered_sums")]
        for schedule, kernels in own.items():
            result = self.prewarm(*manifests, LAZY_ARRAY_SCHEDULE=schedule)
            # A name starts with its skeleton's, which may itself start with another's.
            skeletons = "|".join(sorted(shared | own["cpu"] | own["gpu"], key=len, reverse=True))
            compiled = set(re.findall(rf"compiled ({skeletons}|map|\w+)_\w+ for", result.stderr))
            self.assertEqual(compiled - {"map"}, shared | kernels)

    def test_a_cache_that_cannot_be_written_fails_prewarming(self):
        result = self.prewarm("-e", "-a", "a=int8[1]", status=1, LAZY_ARRAY_CACHE_DIR="/dev/null/cache")
        self.assertIn("cannot be kept in the cache", result.stderr)

    def test_kernels_that_evict_each_other_fail_prewarming(self):
        words = ["-j1", "-e", "-a", "-e", "~a", "a=int8[1]"]
        self.prewarm(*words)
        sizes = [entry.stat().st_size for entry in self.cache.iterdir()]
        self.lazy_array("cache", "clear", "--dir", self.cache)
        result = self.prewarm(*words, status=1, LAZY_ARRAY_CACHE_LIMIT=sum(sizes) - min(sizes) // 2)
        self.assertIn("do not all fit the cache's limit", result.stderr)

    def test_files_past_the_limits_are_refused_in_little_memory(self):
        (self.folder / "many").write_text("a\n" * 20_000_000)
        (self.folder / "deep").write_text("(" * 4_000_000 + '\n{"nodes":' + "[" * 4_000_000 + "\n" + "a" * 9_000_000)
        command = [COMMAND, "prewarm", "-j1", "many", "deep", "/dev/zero"]
        with subprocess.Popen(command, cwd=self.folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as parent:
            errors = parent.stderr.read().decode()
            _, status, usage = os.wait4(parent.pid, 0)
        self.assertEqual(os.waitstatus_to_exitcode(status), 1)
        self.assertLess(usage.ru_maxrss, 1 << 20, "KiB")
        for expected in [
            "many: it has over 1000000 lines",
            "deep:1: longer than the limit of 65536 bytes",
            "deep:2: it is nested more than 100 deep",
            "deep:3: the line is longer than 8 MiB",
            "/dev/zero: it is larger than 256 MiB",
        ]:
            self.assertIn(expected, errors)

    def test_an_algorithm_recorded_under_one_schedule_serves_the_other(self):
        words = ["a[a > 2]", "a=[1,5,2,7]"]
        self.lazy_array("eval", *words, env={"LAZY_ARRAY_RECORD": "app.manifest"})
        self.prewarm("app.manifest", LAZY_ARRAY_SCHEDULE="gpu")
        settings = {"LAZY_ARRAY_CACHE_DIR": self.cache, "LAZY_ARRAY_STRICT": 1, "LAZY_ARRAY_SCHEDULE": "gpu"}
        self.assertEqual(self.lazy_array("eval", *words, env=settings), "[5 7]\n")

    def test_a_process_that_dies_is_reported_and_replaced(self):
        (self.folder / "list").write_text("".join(f"{name}(a) a=float32[1]\n" for name in ("sin", "cos", "tan")))
        settings = {
            **os.environ,
            "LAZY_ARRAY_CACHE_DIR": str(self.cache),
            "POCL_CACHE_DIR": str(self.folder / "driver"),
        }
        command = [COMMAND, "prewarm", "-j1", "list"]
        with subprocess.Popen(
            command, cwd=self.folder, env=settings, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
        ) as parent:
            while parent.poll() is None and not list(self.cache.glob("*.kernel")):
                time.sleep(0.005)
            os.kill(int(Path(f"/proc/{parent.pid}/task/{parent.pid}/children").read_text()), signal.SIGKILL)
            errors = parent.stderr.read()
        self.assertEqual(parent.returncode, 1)
        self.assertRegex(errors, r"(?s)list:[12]: the compiling process died: Killed.*\[3/3\] compiled")

    def test_device_errors(self):
        self.assertIn('no OpenCL device matches "abacus"', self.prewarm("--device", "abacus", FIXTURE, status=1).stderr)
        result = self.prewarm(FIXTURE, status=1, OCL_ICD_VENDORS=self.folder, OCL_ICD_FILENAMES="")
        self.assertEqual(result.stderr.count("no OpenCL device found"), 1)


if __name__ == "__main__":
    main()
