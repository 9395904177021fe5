"""With too little address space or disk for the driver, there is a result or a clear error."""

import os
import resource
import subprocess

from harness import COMMAND, Case, main

MEBIBYTE = 1 << 20


class Scarcity(Case):
    def evaluate(self, kind, limit, *, cache, driver_cache):
        """The result or the error, under a resource limit."""
        settings = {"LAZY_ARRAY_CACHE_DIR": cache, "POCL_CACHE_DIR": driver_cache, "POCL_MAX_PTHREAD_COUNT": "2"}
        result = subprocess.run(
            [COMMAND, "eval", "a * 2", "a=[1,2]"],
            cwd=self.folder,
            env={**os.environ, **settings},
            capture_output=True,
            text=True,
            timeout=300,
            preexec_fn=lambda: resource.setrlimit(kind, (limit, limit)),
        )
        self.assertIn(result.returncode, (0, 1), result.stderr)
        if result.returncode == 0:
            self.assertEqual((result.stdout, result.stderr), ("[2 4]\n", ""))
            return "result"
        self.assertRegex(result.stderr, r"\Alazy-array: .*\n\Z")
        return result.stderr

    def test_a_limit_on_memory_gives_the_result_or_says_so(self):
        for kind, sizes in ((resource.RLIMIT_AS, (200, 390, 490, 585, 700)), (resource.RLIMIT_DATA, (40, 150, 400))):
            outcomes = [
                self.evaluate(kind, size * MEBIBYTE, cache=f"ours{size}", driver_cache=f"driver{size}")
                for size in sizes
            ]
            self.assertIn("ulimit", outcomes[0])
            self.assertEqual(outcomes[-1], "result")
            self.assertEqual([each for each in outcomes if each != "result" and "ulimit" not in each], [])

    def test_a_limit_that_leaves_openblas_no_room_is_an_error(self):
        if "lapacke" in os.environ.get("LAZY_ARRAY_BUILT_WITHOUT", "").lower():
            self.skipTest("built without LAPACKE")

        def limit():
            resource.setrlimit(resource.RLIMIT_AS, (420 * MEBIBYTE, 420 * MEBIBYTE))

        words = "eval", "linalg.inv(a)", "a=[[1.,2],[3,4]]"
        message = self.refusal(*words, env={"POCL_MAX_PTHREAD_COUNT": 2}, preexec_fn=limit, timeout=300)
        self.assertIn("starting OpenBLAS", message)

    def test_no_room_for_the_drivers_files_is_an_error(self):
        def with_files_up_to(size):
            return self.evaluate(resource.RLIMIT_FSIZE, size, cache="ours", driver_cache=f"driver{size}")

        self.assertRegex(with_files_up_to(100_000), "compiling a kernel needs .* in PoCL's cache")
        self.assertEqual(with_files_up_to(1 << 30), "result")
        self.assertRegex(with_files_up_to(1000), "loading a kernel needs .* in PoCL's cache")
        self.assertEqual(with_files_up_to(1_000_000), "result")


if __name__ == "__main__":
    main()
